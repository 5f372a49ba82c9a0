import * as z from 'zod';
import { DocketError, groupBy, HOUR, normalisePath, toPage } from '../base/index.ts';
import { callSchema, packetSummarySchema, packetsHolding, readCalls, summariesOf } from '../context/index.ts';
import { documentNamed, documentReference, findDocument } from '../documents/index.ts';
import type { View } from '../ledger/index.ts';
import { type CommitRow, commitSummaries, commitSummarySchema, commitsOf, resolveItem } from '../memory/index.ts';
import { findSession, messageId } from '../sessions/index.ts';
import { resolveId, selectIn, type Tables } from '../store/index.ts';

export const impactSchema = z.object({
  target: z.string().describe('As KIND:NAME'),
  total: z.int().describe('How many packets held it'),
  packets: z.array(packetSummarySchema).describe('Those that held it, newest first'),
  calls: z
    .array(callSchema.omit({ text: true, toolCalls: true, problem: true }))
    .describe('Those that sent the packets'),
  commits: z.array(commitSummarySchema).describe('What the agents that were served those packets wrote afterwards'),
  nextCursor: z
    .string()
    .nullable()
    .describe('With a limit, the calls and commits are those of the packets on this page'),
});
export type Impact = z.infer<typeof impactSchema>;

type PacketRow = Tables['packets'];

interface Extent {
  limit?: number | undefined;
  cursor?: number | null | undefined;
}

export async function impactOf(view: View, given: string, { limit = Infinity, cursor }: Extent): Promise<Impact> {
  const target = await referenceFor(view, given);
  const all = await packetRows(view, [target]);
  const { items: packets, nextCursor } = toPage(cursor ? all.filter(({ seq }) => seq < cursor) : all, limit);
  return {
    target,
    total: all.length,
    nextCursor,
    packets: await summariesOf(view, packets),
    calls: (
      await readCalls(
        view,
        packets.map(({ id }) => id),
      )
    )
      .map(({ text: _, toolCalls: __, problem: ___, ...call }) => call)
      .reverse(),
    commits: await commitSummaries(view, await commitsAfter(view, packets)),
  };
}

export async function packetRows(view: View, references: readonly string[]): Promise<PacketRow[]> {
  const all = view.db.selectFrom('packets').selectAll().where('profile', '=', view.profile);
  const rows = new Map<number, PacketRow>();
  // A packet that continues another, or holds what a model made of it, has been touched by it too.
  for (let sought = references; sought.length > 0; ) {
    const fresh = [...(await packetsHolding(view, sought))].filter((seq) => !rows.has(seq));
    const found = await selectIn(fresh, (batch) => all.where('seq', 'in', batch).execute());
    for (const row of found) rows.set(row.seq, row);
    sought = found.map(({ id }) => `packet:${id}`);
  }
  return [...rows.values()].sort((a, b) => b.seq - a.seq);
}

/** By the rule that trust follows: the same actor's commits in that session or, without a session, within the hour. */
export async function commitsAfter(view: View, packets: readonly PacketRow[]): Promise<CommitRow[]> {
  const commits: CommitRow[] = [];
  for (const [actor, served] of groupBy(packets, (packet) => packet.actor)) {
    const own = await commitsOf(view)
      .where('actor', '=', actor)
      .where('role', '=', 'agent')
      .where('seq', '>', served.at(-1)?.seq ?? 0)
      .execute();
    const follows = (commit: CommitRow, packet: PacketRow) =>
      packet.seq < commit.seq &&
      (commit.session_id ? commit.session_id === packet.session_id : commit.created_at - packet.created_at < HOUR);
    for (const commit of own) if (served.some((packet) => follows(commit, packet))) commits.push(commit);
  }
  return commits.sort((a, b) => b.seq - a.seq);
}

export async function resolveMessage(view: View, id: string): Promise<string> {
  const [, prefix, seq] = /^(.+):(\d{1,9})$/.exec(id) ?? [];
  if (!prefix) throw new DocketError('invalid_input', "A message's id is SESSION:SEQ, such as 3f9a1c:7");
  const session = await findSession(view, prefix);
  if (Number(seq) >= 1 && Number(seq) <= session.messages) return messageId(session.id, Number(seq));
  throw new DocketError('not_found', `There is no message ${id}: the session has ${session.messages}`);
}

/** Takes a document's name or id, and after it `@` and a number for one version. */
async function documentReferenceFor(view: View, given: string): Promise<string> {
  const [, name = given, version] = (await documentNamed(view, given)) ? [] : (/^(.+)@(\d{1,9})$/.exec(given) ?? []);
  return documentReference((await findDocument(view, name)).id, version ? Number(version) : undefined);
}

/** A bare target is told by its shape. `file:`, `item:`, `commit:`, `block:`, `message:`, `document:` or `secret:` says which is meant. */
async function referenceFor(view: View, given: string): Promise<string> {
  const kinds = {
    file: async (path: string) => `file:${normalisePath(path)}`,
    item: async (id: string) => `memory:${await resolveItem(view, id)}`,
    commit: async (id: string) => `commit:${await resolveId(view, 'memory_commits', id, 'commit')}`,
    block: async (name: string) => `memory:block:${name}`,
    message: async (id: string) => `message:${await resolveMessage(view, id)}`,
    document: (name: string) => documentReferenceFor(view, name),
    secret: async (fingerprint: string) => `secret:${fingerprint}`,
  };
  const isHeld = async (reference: string) => (await packetsHolding(view, [reference])).size > 0;
  // An inherited document is not among the profile's own, and a user's source can have kinds of its own.
  if (/^[a-z][a-z-]*:/.test(given) && (await isHeld(given))) return given;
  const [, stated] = Object.entries(kinds).find(([kind]) => given.startsWith(`${kind}:`)) ?? [];
  if (stated) return stated(given.slice(given.indexOf(':') + 1));
  const fingerprint = /^\[REDACTED:.*:([0-9a-f]{12})\]$/.exec(given)?.[1];
  if (fingerprint) return kinds.secret(fingerprint);
  if (/^[0-9a-f]{4,24}:\d+$/.test(given)) return kinds.message(given);
  if (!/^[0-9a-f]{4,24}$/.test(given)) {
    const [file, document] = [await kinds.file(given), await documentNamed(view, given)];
    return document && !(await isHeld(file)) ? documentReference(document.id) : file;
  }
  // An inherited item is not among the profile's own.
  for (const reference of [`memory:${given}`, documentReference(given)]) if (await isHeld(reference)) return reference;
  for (const resolve of [kinds.item, kinds.commit, kinds.document]) {
    const found = await resolve(given).catch((error) =>
      error.code === 'not_found' ? undefined : Promise.reject(error),
    );
    if (found) return found;
  }
  if (given.length === 12) return kinds.secret(given);
  throw new DocketError('not_found', `There is no item or commit ${given} in this profile`, {
    hint: `For a file of that name, write file:${given}`,
  });
}
