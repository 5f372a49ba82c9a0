import { createHash } from 'node:crypto';

const madeUp = (name) => createHash('sha256').update(`fixture ${name}`).digest('base64');

/** The keys and the clock with which the stores in test/fixtures/formats were created. */
export const FIXTURE_SETTINGS = {
  keys: JSON.stringify({ version: 1, signing: madeUp('signing'), root: madeUp('root') }),
  clock: () => Date.parse('2030-01-01T00:00:00Z'),
};

/** Reads everything in a profile that a user can read. */
export async function contentsOf({ context, memory, documents, sessions, packs, history, guard, keys, ledger }) {
  const each = async (list, read) => Promise.all((await list).items.map(({ id }) => read(id)));
  return {
    packets: await each(context.list(), async (id) => ({ ...(await context.get(id)), calls: await context.calls(id) })),
    blocks: await memory.blocks(),
    items: (await memory.items()).items,
    commits: await each(memory.log(), memory.show),
    quarantined: await each(memory.log({ status: 'quarantined' }), memory.show),
    found: [(await memory.search('pnpm')).map(({ id }) => id), (await sessions.search('ship')).map(({ id }) => id)],
    sessions: await each(sessions.list(), async (id) => ({
      ...(await sessions.get(id)),
      items: (await sessions.messages(id)).items,
    })),
    documents: await each(documents.list(), async (id) => (await documents.passages(id)).items),
    packs: await each(packs.list(), async (id) => (await packs.get(id)).hash),
    runs: await each(history.list(), history.get),
    grants: (await guard.grants()).items,
    approvals: (await guard.approvals()).items,
    keys: (await keys.list()).items,
    checkpoint: await ledger.checkpoint(),
  };
}
