import type { Reporter } from 'vitest/node';

/** In CI a missing service or program fails the run. Elsewhere the suites that need it are named. */
export const servicesReporter: Reporter = {
  onTestRunEnd(modules) {
    const suites = modules.flatMap((module) => [...module.children.allSuites()]);
    const skipped = suites.filter(({ options }) => options.mode === 'skip').map(({ name }) => `  ${name}`);
    if (skipped.length === 0) return;
    console.log(`Skipped, for want of what bash .ci/run sets up:\n${skipped.join('\n')}`);
    if (process.env.CI) process.exitCode = 1;
  },
};
