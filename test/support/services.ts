import type { Reporter } from 'vitest/node';

/** Lists the suites that were skipped because a service or program is missing. In CI, a skipped suite fails the run. */
export const servicesReporter: Reporter = {
  onTestRunEnd(modules) {
    const suites = modules.flatMap((module) => [...module.children.allSuites()]);
    const skipped = suites.filter(({ options }) => options.mode === 'skip').map(({ name }) => `  ${name}`);
    if (skipped.length === 0) return;
    console.log(`These suites were skipped, because they need what bash .ci/run sets up:\n${skipped.join('\n')}`);
    if (process.env.CI) process.exitCode = 1;
  },
};
