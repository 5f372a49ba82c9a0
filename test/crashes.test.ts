import fc from 'fast-check';
import { expect, it } from 'vitest';
import { WRITES } from './support/crash-writes.mjs';
import { faultsAfter, killWriter } from './support/crashes.mjs';
import { describeOnBoth } from './support/databases.ts';
import { scratch } from './support/scratch.ts';

describeOnBoth('a writer that is killed', (on) => {
  it('loses nothing that was acknowledged, and leaves nothing half done', async () => {
    const home = scratch();
    const storeOptions = { home, database: (await on.create(home)).database };
    const printed = [];
    for (const [round, delay] of fc.sample(fc.nat(100), { seed: 12, numRuns: 5 }).entries()) {
      const isMark = (_, count) => count === 1 + 6 * round;
      printed.push(...(await killWriter(storeOptions, { round, isMark, delay })));
    }
    expect(new Set(printed.flatMap(({ done }) => done ?? []))).toEqual(new Set(Object.keys(WRITES)));
    expect(await faultsAfter(storeOptions, printed)).toEqual([]);
    expect(await faultsAfter(storeOptions, [{ done: 'commit', result: 'abcd' }])).toEqual(['commit "abcd" is lost']);
  });
});
