// Reads a fixture store of format 10. It has four profiles, each of which has "quinsy" in its texts.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

const read = (name) => readFileSync(new URL(`../fixtures/formats/profiles-10/${name}`, import.meta.url));

export const oldStoreFile = () => gunzipSync(read('store.db.gz'));

export const oldStoreDump = () => gunzipSync(read('dump.sql.gz')).toString();

/** Lists the records that differ from what the release wrote. */
export async function lossesIn(docket) {
  const losses = [];
  for (const { profile, packet, pack, checkpoint } of JSON.parse(read('profiles.json'))) {
    const { context, packs, memory, ledger, jobs } = docket.as({ profile, role: 'owner' });
    const isKept = {
      packet: (await context.get(packet[0])).hash === packet[1],
      pack: (await packs.get(pack[0])).hash === pack[1],
      item: (await memory.search('quinsy'))[0]?.content === `${profile} has quinsy`,
      draft: (await memory.drafts())[0]?.edits === 1,
      metadata: (await ledger.list({ type: 'grant.created' })).items[0].caller.metadata.note === `quinsy ${profile}`,
      ledger: (await ledger.verify({ checkpoint })).ok,
      audit: (await jobs.run('audit')).problems.length === 0,
    };
    for (const [what, kept] of Object.entries(isKept)) if (!kept) losses.push(`the ${what} of ${profile}`);
  }
  return losses;
}
