import fc from 'fast-check';
import { expect, it } from 'vitest';
import { WRITES } from './support/crash-writes.mjs';
import { faultsAfter, killWriter } from './support/crashes.mjs';
import { describeOnBoth } from './support/databases.ts';
import { scratch } from './support/scratch.ts';

describeOnBoth('a writer that is killed', (on) => {
  it('loses nothing that was acknowledged, and leaves nothing half done', async () => {
    const home = scratch();
    const place = { home, database: (await on.create(home)).database };
    const said = [];
    for (const [round, delay] of fc.sample(fc.nat(100), { seed: 12, numRuns: 5 }).entries()) {
      const isMark = (_, count) => count === 1 + 6 * round;
      said.push(...(await killWriter(place, { round, isMark, delay })));
    }
    expect(new Set(said.flatMap(({ done }) => done ?? []))).toEqual(new Set(Object.keys(WRITES)));
    expect(await faultsAfter(place, said)).toEqual([]);
    expect(await faultsAfter(place, [{ done: 'commit', result: 'abcd' }])).toEqual(['commit "abcd" is lost']);
  });
});
