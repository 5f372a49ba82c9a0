import type { Reporter } from 'vitest/node';

/** In CI a missing service fails the run. Elsewhere the suites that need it are named. */
export const servicesReporter: Reporter = {
  onTestRunEnd(modules) {
    if (process.env.DOCKET_TEST_POSTGRES_URL) return;
    const suites = modules.flatMap((module) => [...module.children.allSuites()]);
    const skipped = suites.filter(({ name }) => name.includes('PostgreSQL')).map(({ name }) => `  ${name}`);
    if (skipped.length === 0) return;
    console.log(`Skipped, because DOCKET_TEST_POSTGRES_URL is not set (bash .ci/run sets it):\n${skipped.join('\n')}`);
    if (process.env.CI) process.exitCode = 1;
  },
};
