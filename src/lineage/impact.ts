import * as z from 'zod';
import { DocketError, groupBy, HOUR, normalisePath, toPage } from '../base/index.ts';
import {
  callSchema,
  type PacketRow,
  packetRowsAt,
  packetSummarySchema,
  packetsHolding,
  readCalls,
  summariesOf,
} from '../context/index.ts';
import { documentNamed, documentReference, findDocument } from '../documents/index.ts';
import type { View } from '../ledger/index.ts';
import {
  agentCommitsAfter,
  type CommitRow,
  commitSummaries,
  commitSummarySchema,
  resolveCommit,
  resolveItem,
} from '../memory/index.ts';
import { findSession, messageId } from '../sessions/index.ts';

export const impactSchema = z.object({
  target: z.string().describe('The target that was looked up, as KIND:NAME'),
  total: z.int().describe('The number of packets that contained the target'),
  packets: z.array(packetSummarySchema).describe('The packets that contained the target, newest first'),
  calls: z
    .array(callSchema.omit({ text: true, toolCalls: true, problem: true }))
    .describe('The model calls that sent those packets'),
  commits: z.array(commitSummarySchema).describe('The commits that agents made after receiving those packets'),
  nextCursor: z
    .string()
    .nullable()
    .describe('The cursor of the next page. Calls and commits cover only the packets on this page'),
});
export type Impact = z.infer<typeof impactSchema>;

interface PageRequest {
  limit?: number | undefined;
  cursor?: number | null | undefined;
}

/** Finds the packets that contained a target, the calls that sent them, and the commits that followed. */
export async function impactOf(view: View, given: string, { limit = Infinity, cursor }: PageRequest): Promise<Impact> {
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

/** Finds the packets that contain any of the references, directly or through an earlier packet, newest first. */
export async function packetRows(view: View, references: readonly string[]): Promise<PacketRow[]> {
  const rows = new Map<number, PacketRow>();
  // A packet is also affected if it continues an affected packet, or contains a model's reply to one.
  for (let sought = references; sought.length > 0; ) {
    const unseen = [...(await packetsHolding(view, sought))].filter((seq) => !rows.has(seq));
    const found = await packetRowsAt(view, unseen);
    for (const row of found) rows.set(row.seq, row);
    sought = found.map(({ id }) => `packet:${id}`);
  }
  return [...rows.values()].sort((a, b) => b.seq - a.seq);
}

/**
 * Returns the commits that agents made after receiving these packets. As with trust, a commit counts if the same actor
 * made it in the same session or, if it has no session, within an hour.
 */
export async function commitsAfter(view: View, packets: readonly PacketRow[]): Promise<CommitRow[]> {
  const commits: CommitRow[] = [];
  for (const [actor, served] of groupBy(packets, (packet) => packet.actor)) {
    const own = await agentCommitsAfter(view, actor, served.at(-1)?.seq ?? 0);
    const follows = (commit: CommitRow, packet: PacketRow) =>
      packet.seq < commit.seq &&
      (commit.session_id ? commit.session_id === packet.session_id : commit.created_at - packet.created_at < HOUR);
    for (const commit of own) if (served.some((packet) => follows(commit, packet))) commits.push(commit);
  }
  return commits.sort((a, b) => b.seq - a.seq);
}

/** Expands a reference such as `3f9a1c:7` to a message's full id, and checks that the message exists. */
export async function resolveMessage(view: View, id: string): Promise<string> {
  const [, prefix, seq] = /^(.+):(\d{1,9})$/.exec(id) ?? [];
  if (!prefix) throw new DocketError('invalid_input', "A message's id is SESSION:SEQ, such as 3f9a1c:7");
  const session = await findSession(view, prefix);
  if (Number(seq) >= 1 && Number(seq) <= session.messages) return messageId(session.id, Number(seq));
  throw new DocketError('not_found', `There is no message ${id}: the session has ${session.messages}`);
}

/** Resolves a document's name or id to a reference. A suffix such as `@3` selects one version. */
async function documentReferenceFor(view: View, given: string): Promise<string> {
  const [, name = given, version] = (await documentNamed(view, given)) ? [] : (/^(.+)@(\d{1,9})$/.exec(given) ?? []);
  return documentReference((await findDocument(view, name)).id, version ? Number(version) : undefined);
}

/**
 * Resolves a target to a reference. The kind of target is guessed from its shape, unless it has one of the prefixes
 * `file:`, `item:`, `commit:`, `block:`, `message:`, `document:` and `secret:`.
 */
async function referenceFor(view: View, given: string): Promise<string> {
  const isInAnyPacket = async (reference: string) => (await packetsHolding(view, [reference])).size > 0;
  const kinds = {
    file: async (path: string) => `file:${normalisePath(path)}`,
    item: async (id: string) =>
      (await isInAnyPacket(`memory:${id}`)) ? `memory:${id}` : `memory:${await resolveItem(view, id)}`,
    commit: async (id: string) => `commit:${await resolveCommit(view, id)}`,
    block: async (name: string) => `memory:block:${name}`,
    message: async (id: string) => `message:${await resolveMessage(view, id)}`,
    document: (name: string) => documentReferenceFor(view, name),
    secret: async (fingerprint: string) => `secret:${fingerprint}`,
  };
  // A reference that a packet contains is used as given. It may name an inherited document, or a kind that a custom
  // source defines, and neither can be looked up in this profile.
  if (/^[a-z][a-z-]*:/.test(given) && (await isInAnyPacket(given))) return given;
  const [, stated] = Object.entries(kinds).find(([kind]) => given.startsWith(`${kind}:`)) ?? [];
  if (stated) return stated(given.slice(given.indexOf(':') + 1));
  const fingerprint = /^\[REDACTED:.*:([0-9a-f]{12})\]$/.exec(given)?.[1];
  if (fingerprint) return kinds.secret(fingerprint);
  if (/^[0-9a-f]{4,24}:\d+$/.test(given)) return kinds.message(given);
  if (!/^[0-9a-f]{4,24}$/.test(given)) {
    const [file, document] = [await kinds.file(given), await documentNamed(view, given)];
    return document && !(await isInAnyPacket(file)) ? documentReference(document.id) : file;
  }
  // An inherited item or document cannot be looked up in this profile, so the packets are checked first.
  for (const reference of [`memory:${given}`, documentReference(given)])
    if (await isInAnyPacket(reference)) return reference;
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
