import { defineConfig } from 'vitest/config';
import { servicesReporter } from './test/support/services.ts';

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
    reporters: ['default', servicesReporter],
    // The git settings of whoever runs the tests must not decide what is ignored.
    env: { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', XDG_CONFIG_HOME: '/nonexistent' },
    // Most tests wait for other processes, so no core is kept free.
    maxWorkers: '100%',
    // Loading the sources anew for each file would take a fifth of the run.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 60_000,
  },
});
