import fc from 'fast-check';
import { expect, it } from 'vitest';
import { faultsAfter, killWriter } from './support/crashes.mjs';
import { describeOnBoth } from './support/databases.ts';
import { scratch } from './support/scratch.ts';

describeOnBoth('a writer that is killed', (on) => {
  it('loses nothing that was acknowledged, and leaves nothing half done', async () => {
    const home = scratch();
    const place = { home, database: (await on.create(home)).database };
    const said = [];
    for (const [round, delay] of fc.sample(fc.nat(150), { seed: 12, numRuns: 8 }).entries()) {
      said.push(...(await killWriter(place, round, ['opening', 'opened', 'erasing', 'erased'][round % 4], delay)));
    }
    expect(said.filter(({ erased }) => erased).length).toBeGreaterThan(1);
    expect(await faultsAfter(place, said)).toEqual([]);
    expect(await faultsAfter(place, [{ committed: 'never' }])).toEqual(['commit never is lost']);
  });
});
