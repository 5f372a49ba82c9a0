import { defineConfig } from 'vitest/config';
import { servicesReporter } from './test/support/services.ts';

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
    reporters: ['default', servicesReporter],
    // The developer's own git settings must not affect which files are ignored.
    env: { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', XDG_CONFIG_HOME: '/nonexistent' },
    // Most tests wait for other processes, so no core is kept free.
    maxWorkers: '100%',
    // Reloading the sources for each test file would take a fifth of the run time.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 60_000,
  },
});
