import { isDeepStrictEqual } from 'node:util';
import { DocketError, groupBy, Lru, lowestTrust, o200k, plural, sum } from '../../base/index.ts';
import {
  hashOfSerializedParts,
  isStored,
  type Packet,
  type Part,
  PLAIN_TASK,
  type Receipt,
  readPacket,
  recordPacket,
} from '../../context/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { DIGEST_OPENING, spokenText } from '../../sessions/index.ts';
import type { Tables } from '../../store/index.ts';
import { type Adoption, sentTurns } from './adoption.ts';
import { digestOf } from './conversations.ts';
import type { RequestTurn } from './turn.ts';

const CACHED_TOKENS = 4_000_000;

/** A cache of the turns of recently recorded packets, by packet id. Reading them back would take one query per turn. */
export class RecentPackets extends Lru<readonly RequestTurn[]> {
  constructor() {
    super(CACHED_TOKENS);
  }
}

/**
 * Counts the leading turns that a request shares with the conversation's last packet, which need not be stored again.
 */
async function sharedTurns(
  journal: Journal,
  recent: RecentPackets,
  turns: readonly RequestTurn[],
  { packet_id: id, packet_turns: count, packet_digest }: Tables['conversations'],
): Promise<number> {
  if (!(await isStored(journal, id))) return 0;
  if (count <= turns.length && digestOf(journal, turns.slice(0, count)) === packet_digest) return count;
  // The client has changed an earlier turn, for example by clearing an old tool result, so the turns are compared one
  // by one.
  const earlier = recent.get(id)?.flatMap(({ parts }) => parts) ?? (await readPacket(journal, id)).parts;
  let at = 0;
  const isSame = (part: Part) => part === earlier[at++] || isDeepStrictEqual(part, earlier[at - 1]);
  const changed = turns.findIndex(({ parts }) => !parts.every(isSame));
  const shared = changed < 0 ? turns.length : changed;
  // If only settings and system messages are shared, the packet gets no parent. A packet is erased with its parent, and
  // so little shared text does not justify that.
  return turns.slice(0, shared).some(({ message }) => message && message.role !== 'system') ? shared : 0;
}

/** Records a request as a packet. The packet stores only the turns after those that it shares with its parent. */
export async function recordAdoptedPacket(
  journal: Journal,
  recent: RecentPackets,
  adoption: Adoption,
  {
    sessionId,
    conversation: earlier,
    tokens,
  }: { sessionId: string | null; conversation: Tables['conversations'] | undefined; tokens: number },
): Promise<Packet> {
  const { taskType, maxTokens = tokens, memoryId, destination, compacted } = adoption;
  // The request holds the memory's text, so recording it would bring back what was erased after that text was retrieved.
  if (memoryId && !(await isStored(journal, memoryId)))
    throw new DocketError('conflict', 'Memory that was added to the request was erased meanwhile', {
      hint: 'Send the request again.',
    });
  const turns = sentTurns(adoption);
  const shared = earlier ? await sharedTurns(journal, recent, turns, earlier) : 0;
  const parent = shared > 0 ? earlier : undefined;
  const own = turns.slice(shared);
  const receipt = { ...receiptOf({ ...adoption, turns }), ...(compacted?.folded && { folded: compacted.folded }) };
  const hashed = {
    taskType,
    privacy: 'remote_allowed',
    policy: { remoteAllowed: true, redactions: receipt.redactions.length },
  } as const;
  const lastUserMessage = adoption.turns.findLast(
    ({ message }) => message?.role === 'user' && spokenText(message) !== '',
  )?.message;
  const summary = lastUserMessage ? spokenText(lastUserMessage).trim() : '';
  const task = {
    id: taskType,
    type: taskType,
    summary,
    privacy: hashed.privacy,
    maxTokens,
    sessionId,
    model: destination.model,
    ...PLAIN_TASK,
  };
  const draft = {
    taskType,
    privacy: hashed.privacy,
    policy: hashed.policy,
    hash: hashOfSerializedParts(
      turns.map(({ serialized }) => serialized),
      hashed,
    ),
    parentId: earlier?.packet_id ?? null,
    taskId: task.id,
    trust: lowestTrust(['agent', compacted?.trust ?? 'agent', ...turns.map(({ trust }) => trust)]),
    tokens,
    text: '',
    parts: own.flatMap(({ parts }) => parts),
    items: [],
    receipt,
    task,
  };
  const listsDigest = compacted && own.some(({ message }) => message?.content.includes(DIGEST_OPENING));
  const references = [
    ...(listsDigest ? compacted.references : []),
    // A compacted request refers to the previous packet, so that its digest is erased with the last request that held
    // the folded turns in full.
    ...[parent?.packet_id ?? (compacted?.folded && earlier?.packet_id), memoryId].flatMap((id) =>
      id ? `packet:${id}` : [],
    ),
    ...own.flatMap(({ files, redactions }) => [
      ...files.map((path) => `file:${path}`),
      ...redactions.map(({ fingerprint }) => `secret:${fingerprint}`),
    ]),
  ];
  const packet = await recordPacket(
    journal,
    { draft, references, localOnly: false, continues: sum(turns.slice(0, shared), ({ parts }) => parts.length) },
    journal.profileServices.policyHash(),
  );
  recent.set(packet.id, turns, tokens);
  return packet;
}

function receiptOf({ turns, unscanned, unenforced, notes, withheld, destination, recording }: Adoption): Receipt {
  const secrets = groupBy(
    turns.flatMap(({ redactions }) => redactions),
    ({ fingerprint }) => fingerprint,
  );
  const redactions = [...secrets].flatMap(([fingerprint, [first, ...others]]) =>
    fingerprint && first ? { kind: first.kind, fingerprint, count: others.length + 1 } : [],
  );
  const named = withheld.map(({ part, reason, path }) => ({
    part,
    reason,
    path: (!recording.metadataOnly && path) || null,
  }));
  const parts = [...groupBy(named, (part) => JSON.stringify(part)).values()].flatMap(([first, ...others]) =>
    first ? { ...first, count: others.length + 1 } : [],
  );
  const { observed } = destination;
  return {
    tokenizer: o200k.name,
    estimated: false,
    margin: null,
    sections: [...groupBy(turns, ({ parts }) => parts[0]?.section ?? '')].map(([name, own]) => ({
      name,
      tokens: sum(own, (turn) => turn.tokens),
      items: 0,
    })),
    excluded: [],
    leftOut: {},
    redactions: observed ? [] : redactions,
    localOnly: false,
    adopted: true,
    unscanned,
    ...(observed ? { wouldMask: redactions, wouldWithhold: parts } : parts.length > 0 && { withheld: parts }),
    ...(unenforced && { unenforced }),
    notes: unscanned > 0 ? [...notes, `${plural(unscanned, 'part')} passed without being scanned.`] : notes,
  };
}
