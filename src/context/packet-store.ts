import { sql } from 'kysely';
import { type Caller, DocketError, isoTime, newId, shortId } from '../base/index.ts';
import {
  DAMAGE_HINT,
  DAMAGED,
  type Journal,
  marksDamage,
  type ReadAhead,
  readEntries,
  rowPerEntry,
  type View,
} from '../ledger/index.ts';
import { resolveId, runCached } from '../store/index.ts';
import type { CompiledPacket } from './compile.ts';
import { type Packet, type PacketDraft, type Part, packetHash, textOf } from './packet.ts';
import { recordReferences } from './references.ts';
import type { Task } from './task.ts';

/**
 * A packet as it is stored, with a payload id in place of each body. It has no id or time, so an identical packet
 * reuses the stored manifest.
 */
export interface Manifest extends Omit<PacketDraft, 'text' | 'parts' | 'task'> {
  version: 1;
  parts: (Omit<Part, 'body'> & { body: number })[];
  /** The task, without the fields whose values equal those in `PLAIN_TASK`. */
  task: Omit<Task, 'summary' | keyof typeof PLAIN_TASK> & { summary: number };
  /**
   * The number of the parent's parts that come before this packet's own, or `true` for all of them. This way a history
   * that a client resends is listed only once.
   */
  continues?: number | true;
}

export const PLAIN_TASK = {
  project: null,
  local: false,
  roots: [],
  include: [],
  exclude: [],
  files: [],
  diff: null,
  tree: false,
  target: null,
  maxItems: null,
  memory: true,
  recall: true,
  recallTools: false,
} satisfies Partial<Task>;

const PLAIN_VALUES = new Map<string, unknown>(Object.entries(PLAIN_TASK));

const isPlain = ([name, value]: [string, unknown]): boolean =>
  Array.isArray(value) ? value.length === 0 && PLAIN_VALUES.has(name) : value === PLAIN_VALUES.get(name);

export const PACKET_ROWS = rowPerEntry('packets', ['packet.built']);

const textsOf = ({ draft }: Pick<CompiledPacket, 'draft'>): string[] => [
  draft.task.summary,
  ...draft.parts.map(({ body }) => body),
];

async function hasPackets({ db, profile }: View, taskId: string): Promise<boolean> {
  const first = () =>
    db
      .selectFrom('packets')
      .select('seq')
      .where('profile', '=', profile)
      .where('task_id', '=', taskId)
      .limit(sql.lit(1));
  return (await runCached(db, 'packet of task', [profile, taskId], first)).length > 0;
}

/** Lists what `recordPacket` will read, and the caller's own `reads`. */
export const prefetchForPacket = (compiled: CompiledPacket, reads: (view: View) => Promise<unknown>[]): ReadAhead => ({
  texts: textsOf(compiled),
  mayShare: true,
  reads: (view) => [hasPackets(view, compiled.draft.task.id), ...reads(view)],
});

export async function recordPacket(
  journal: Journal,
  { draft, references, localOnly, continues }: CompiledPacket,
  policy: string,
): Promise<Packet> {
  const { profile, payloads, caller, now } = journal;
  const { text: _, task, ...rest } = draft;
  const id = newId();
  const seq = journal.nextSeq;

  const refOf = await payloads.put(textsOf({ draft }), seq);
  const manifest: Manifest = {
    version: 1,
    ...rest,
    parts: draft.parts.map((part) => ({ ...part, body: refOf(part.body).id })),
    task: Object.assign(Object.fromEntries(Object.entries(task).filter((field) => !isPlain(field))) as Task, {
      summary: refOf(task.summary).id,
    }),
    ...(continues ? { continues } : {}),
  };
  const json = JSON.stringify(manifest);
  const named = [manifest.task.summary, ...manifest.parts.map(({ body }) => body)];
  // A manifest holds its task's id, so only a task with earlier packets can repeat one.
  const payload = await payloads.putManifest(json, seq, named, () => hasPackets(journal, task.id));

  const { taskType, privacy, trust, tokens } = draft;
  const { redactions } = draft.policy;
  const details = {
    taskType,
    privacy,
    trust,
    tokens,
    redactions,
    items: draft.items.length,
    sessionId: task.sessionId,
  };
  journal.append({ type: 'packet.built', subject: id, details, payload, policy });

  await journal.rows.insert('packets', [
    {
      profile,
      seq,
      id,
      privacy,
      trust,
      tokens,
      redactions,
      hash: draft.hash,
      task_id: task.id,
      task_type: taskType,
      max_tokens: task.maxTokens,
      actor: caller.actor,
      session_id: task.sessionId,
      parent_id: draft.parentId,
      summary_id: manifest.task.summary,
      stays: Number(localOnly),
      created_at: now,
    },
  ]);
  await recordReferences(journal, seq, references);
  return { id, createdAt: isoTime(now), ...draft };
}

const altered = (id: string) =>
  new DocketError('invalid_packet', `The stored packet ${id} was altered`, { hint: DAMAGE_HINT });

/**
 * Reads a packet's manifest through its ledger entry, so that a changed row cannot pass for the packet. `reference` is
 * an id, the start of one, or "last".
 */
export async function readManifest(
  view: View,
  reference: string,
): Promise<Manifest & Pick<Packet, 'id' | 'createdAt'>> {
  const packets = view.db.selectFrom('packets').select(['id', 'seq', 'hash']).where('profile', '=', view.profile);
  const row = await (reference === 'last'
    ? packets.orderBy('seq', 'desc').limit(1)
    : packets.where('id', '=', await resolveId(view, 'packets', reference, 'packet'))
  ).executeTakeFirst();
  if (!row) throw new DocketError('not_found', `The profile "${view.profile}" has no packets yet`);
  if (row.hash === null) throw new DocketError('erased', `Packet ${row.id} was erased`);
  const [entry] = await readEntries(view, [row.seq]);
  if (entry?.subject !== row.id || !entry.payload) throw altered(row.id);
  const json = await view.payloads.committed(entry.payload);
  if (json === DAMAGED) throw altered(row.id);
  return { id: row.id, createdAt: entry.at, ...JSON.parse(json) };
}

/** Reads the manifests of a session's packets between two ledger entries. Erased packets are left out, and damaged ones are listed apart. */
export async function readManifests(
  view: View,
  sessionId: string,
  { after, through }: { after: number; through: number },
) {
  const rows = await view.db
    .selectFrom('packets')
    .select(['id', 'seq'])
    .where('profile', '=', view.profile)
    .where('session_id', '=', sessionId)
    .where('seq', '>', after)
    .where('seq', '<=', through)
    .where('hash', 'is not', null)
    .orderBy('seq')
    .execute();
  const manifests = [];
  const damaged = [];
  for (const { id, seq } of rows) {
    const manifest = await readManifestUnlessDamaged(view, id);
    if (manifest) manifests.push({ ...manifest, seq });
    else damaged.push({ id, seq });
  }
  return { manifests, damaged };
}

/**
 * Reads a packet's manifest. If the packet is damaged, returns undefined when the view is set to mark damaged data, and
 * throws otherwise.
 */
export const readManifestUnlessDamaged = (view: View, id: string) =>
  readManifest(view, id).catch((error) =>
    marksDamage(view) && ['invalid_packet', 'storage_error'].includes(error.code) ? undefined : Promise.reject(error),
  );

/** Reads a whole packet and checks its hash. `known` may be one of its ancestors, which is then not read again. */
export async function readPacket(view: View, reference: string, known?: Packet): Promise<Packet> {
  const own = await readManifest(view, reference);
  const chain = [own];
  let oldest = own;
  while (oldest.continues && oldest.parentId && oldest.parentId !== known?.id) {
    oldest = await readManifest(view, oldest.parentId);
    chain.push(oldest);
  }
  const listed: (Part | Manifest['parts'][number])[] = oldest.continues && known ? [...known.parts] : [];
  for (const { continues, parts } of chain.reverse()) {
    if (typeof continues === 'number') listed.splice(continues);
    for (const part of parts) listed.push(part);
  }
  const { version: _, continues: __, ...stored } = own;
  const bodyIds = listed.flatMap(({ body }) => (typeof body === 'number' ? body : []));
  const bodyOf = await view.payloads.get([stored.task.summary, ...bodyIds]);
  const parts = listed.map((part) =>
    typeof part.body === 'number' ? { ...part, body: bodyOf(part.body) } : (part as Part),
  );
  const task = { ...structuredClone(PLAIN_TASK), ...stored.task, summary: bodyOf(stored.task.summary) };
  const packet = { ...stored, text: textOf(parts), parts, task };
  if (packetHash(packet) !== packet.hash) throw altered(packet.id);
  return packet;
}

/**
 * Reads a packet for a caller. An agent may run on a remote model, so it can read localOnly content only in packets
 * that it built itself for a local model.
 */
export async function readPacketFor(view: View, { role, actor, remote }: Caller, reference: string): Promise<Packet> {
  const packet = await readPacket(view, reference);
  if ((role !== 'agent' && !remote) || !packet.receipt.localOnly) return packet;
  const own = view.db.selectFrom('packets').select('id').where('profile', '=', view.profile).where('actor', '=', actor);
  if (!remote && (await own.where('id', '=', packet.id).executeTakeFirst())) return packet;
  throw new DocketError(
    'forbidden',
    `Packet ${shortId(packet.id)} holds localOnly content, so an agent cannot read it`,
  );
}
