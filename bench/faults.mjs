// Is anything lost or half done when writers are killed at random moments?
import { faultsAfter, killWriter } from '../test/support/crashes.mjs';
import { scratch, seededRandom } from './support.mjs';

const KILLS_PER_STORE = 10;

export async function run([kills = 500]) {
  const random = seededRandom('faults');
  const during = { migration: 0, commit: 0, append: 0, export: 0, erasure: 0 };
  const NEXT = { opening: 'migration', committed: 'append', appended: 'export', erasing: 'erasure' };
  const faults = [];
  let acknowledged = 0;
  for (let done = 0; done < Number(kills); done += KILLS_PER_STORE) {
    const place = { home: scratch() };
    const said = [];
    for (let round = 0; round < KILLS_PER_STORE; round++) {
      // The first kill of each store is aimed at its migrations.
      said.push(
        ...(await (round === 0
          ? killWriter(place, round, 'opening', random() * 100)
          : killWriter(place, round, 'opened', random() * 400))),
      );
      during[NEXT[Object.keys(said.at(-1))[0]] ?? 'commit']++;
    }
    acknowledged += said.filter(
      ({ committed, appended, exported, erased }) => committed || appended || exported || erased,
    ).length;
    faults.push(...(await faultsAfter(place, said)));
  }
  console.log(`${kills} kills, during`, during);
  console.log(`${acknowledged} acknowledged writes, ${faults.length} faults`, ...faults);
  process.exitCode = faults.length > 0 ? 1 : 0;
}
