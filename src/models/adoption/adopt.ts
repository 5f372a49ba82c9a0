import {
  type Caller,
  DocketError,
  firstLine,
  formatNumber,
  groupBy,
  lowestTrust,
  o200k,
  plural,
  sum,
  type Trust,
} from '../../base/index.ts';
import {
  type CallRow,
  type Destination,
  hashOfSpeltParts,
  type Outcome,
  PLAIN_TASK,
  type Receipt,
  recordCall,
  recordOutcome,
  recordPacket,
} from '../../context/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { canonicalSources, createSession, type Prepared, sessionsOf, storeMessages } from '../../sessions/index.ts';
import type { Tables } from '../../store/index.ts';
import type { ModelServices } from '../send.ts';
import { historyHash, keyed, locate, type Thread, type Whereabouts } from './conversations.ts';
import { kept, linkOf, type Recording, type Said, type Turn } from './turn.ts';

/** A ready request, redacted. It is never trimmed or reordered. */
export interface Adoption extends Thread {
  recording: Recording;
  taskType: string;
  destination: Destination;
  /** False for a request that is no turn of a conversation, such as one for embeddings. */
  inSession: boolean;
  /** Whether later packets can recall its messages. */
  indexed: boolean;
  project?: string | undefined;
  maxTokens?: number | undefined;
  /** The packet that the memory among its turns is the text of. */
  memoryId?: string | undefined;
  unscanned: number;
  notes: string[];
}

export interface Adopted {
  adoption: Adoption;
  call: CallRow;
  packetId: string;
  sessionId: string | null;
  trust: Trust;
}

const TITLE_LENGTH = 80;

/** Puts packet, messages and call on the ledger in one transaction. Nothing may be sent before it has returned. */
export async function adopt({ ledger }: ModelServices, caller: Caller, adoption: Adoption): Promise<Adopted> {
  const { turns, maxTokens, inSession, indexed, project, name, memoryId = null } = adoption;
  const tokens = sum(turns, (turn) => turn.tokens);
  if (maxTokens !== undefined && tokens > maxTokens) {
    throw new DocketError(
      'over_budget',
      `The request has ${plural(tokens, 'token')}, and the budget is ${formatNumber(maxTokens)}`,
      { details: { needed: tokens, maxTokens } },
    );
  }
  return ledger.write(caller, async (journal) => {
    const { db, profile, kit } = journal;
    const found: Whereabouts = inSession
      ? await locate(journal, adoption)
      : { session: undefined, conversation: undefined, firstNew: turns.length };
    const title = adoption.recording.metadataOnly
      ? undefined
      : firstLine(turns.find(({ said }) => said?.role === 'user')?.said?.content.trim() ?? '', TITLE_LENGTH);
    const session = found.session ?? (inSession ? await createSession(journal, { title, project }) : undefined);
    const fresh = turns.slice(found.firstNew).flatMap(({ said, trust }) => (said ? prepared(said, trust) : []));
    if (session && fresh.length > 0) await storeMessages(journal, session, fresh, { indexed });

    const packet = await record(journal, adoption, session?.id ?? null, found.conversation, tokens);
    const call = await recordCall(journal, packet, adoption.destination);
    if (session) {
      const alias = name === undefined ? null : keyed(kit, 'alias', name);
      // The name moves on from a session that was closed.
      if (alias !== null && !found.session)
        await db.deleteFrom('conversations').where('profile', '=', profile).where('alias', '=', alias).execute();
      const state = {
        asked: historyHash(kit, turns),
        answered: null,
        packet_id: packet.id,
        packet_turns: turns.length,
        packet_digest: digestOf(journal, turns),
        memory_id: memoryId,
      };
      await db
        .insertInto('conversations')
        .values({ profile, session_id: session.id, alias, response: null, ...state })
        .onConflict((conflict) => conflict.columns(['profile', 'session_id']).doUpdateSet(state))
        .execute();
    }
    return { adoption, call, packetId: packet.id, sessionId: session?.id ?? null, trust: packet.trust };
  });
}

const digestOf = ({ kit }: Journal, turns: readonly Turn[]): number =>
  keyed(kit, 'parts', turns.map(({ digest }) => digest).join(''));

function prepared(
  { role, content, name = null, toolCalls = [], toolCallId = null }: Said,
  trust: Trust,
  packetId?: string,
): Prepared {
  const usedSources = packetId ? canonicalSources([{ type: 'packet', id: packetId }], String) : [];
  return { given: { role }, content, extras: { name, toolCalls, toolCallId, usedSources }, trust, stays: false };
}

async function isContinued(
  journal: Journal,
  turns: readonly Turn[],
  { packet_id, packet_turns, packet_digest }: Tables['conversations'],
): Promise<boolean> {
  if (packet_turns > turns.length || digestOf(journal, turns.slice(0, packet_turns)) !== packet_digest) return false;
  const parent = journal.db
    .selectFrom('packets')
    .select('hash')
    .where('profile', '=', journal.profile)
    .where('id', '=', packet_id);
  return Boolean((await parent.executeTakeFirst())?.hash);
}

async function record(
  journal: Journal,
  adoption: Adoption,
  sessionId: string | null,
  earlier: Tables['conversations'] | undefined,
  tokens: number,
) {
  const { turns, taskType, maxTokens = tokens, memoryId, destination } = adoption;
  const parent = earlier && (await isContinued(journal, turns, earlier)) ? earlier : undefined;
  const own = turns.slice(parent?.packet_turns ?? 0);
  const receipt = receiptOf(adoption);
  const hashed = {
    taskType,
    privacy: 'remote_allowed',
    policy: { remoteAllowed: true, redactions: receipt.redactions.length },
  } as const;
  const summary = turns.findLast(({ said }) => said?.role === 'user')?.said?.content ?? '';
  const task = {
    ...PLAIN_TASK,
    id: taskType,
    type: taskType,
    summary,
    privacy: hashed.privacy,
    maxTokens,
    sessionId,
    model: destination.model,
  };
  const draft = {
    ...hashed,
    hash: hashOfSpeltParts(
      turns.map(({ spelt }) => spelt),
      hashed,
    ),
    parentId: earlier?.packet_id ?? null,
    taskId: task.id,
    trust: lowestTrust(['agent', ...turns.map(({ trust }) => trust)]),
    tokens,
    text: '',
    parts: own.flatMap(({ parts }) => parts),
    items: [],
    receipt,
    task,
  };
  const references = [
    ...[parent?.packet_id ?? memoryId].flatMap((id) => (id ? `packet:${id}` : [])),
    ...own.flatMap(({ files, redactions }) => [
      ...files.map((path) => `file:${path}`),
      ...redactions.map(({ fingerprint }) => `secret:${fingerprint}`),
    ]),
  ];
  return recordPacket(
    journal,
    { draft, references, stays: false, continues: parent !== undefined },
    journal.kit.policyHash(),
  );
}

function receiptOf({ turns, unscanned, notes }: Adoption): Receipt {
  const secrets = groupBy(
    turns.flatMap(({ redactions }) => redactions),
    ({ fingerprint }) => fingerprint,
  );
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
    redactions: [...secrets].flatMap(([fingerprint, [first, ...others]]) =>
      fingerprint && first ? { kind: first.kind, fingerprint, count: others.length + 1 } : [],
    ),
    localOnly: false,
    adopted: true,
    unscanned,
    notes: unscanned > 0 ? [...notes, `${plural(unscanned, 'part')} passed without being scanned.`] : notes,
  };
}

export interface Ending extends Outcome {
  responseId?: string | undefined;
  /** Further entries for the same transaction. */
  also?: (journal: Journal) => Promise<void> | void;
}

/** Its texts must be redacted already. A reply that broke off joins the session too, since the client has seen it. */
export async function conclude(
  { ledger }: ModelServices,
  caller: Caller,
  { adoption, call, packetId, sessionId, trust }: Adopted,
  ending: Ending,
): Promise<void> {
  const { recording, turns, indexed } = adoption;
  const { responseId, also, ...outcome } = ending;
  const text = kept(recording, outcome.text);
  const toolCalls = outcome.toolCalls.map((one) => ({ ...one, arguments: kept(recording, one.arguments) }));
  await ledger.write(caller, async (journal) => {
    const { db, profile, kit } = journal;
    const open = sessionsOf(journal).where('closed_at', 'is', null).where('erased_seq', 'is', null);
    const session = sessionId === null ? undefined : await open.where('id', '=', sessionId).executeTakeFirst();
    const reply = prepared(
      { role: 'assistant', content: text, toolCalls: toolCalls.map(({ level: _, ...one }) => one) },
      trust,
      packetId,
    );
    const [message] =
      session && (text || toolCalls.length > 0) ? await storeMessages(journal, session, [reply], { indexed }) : [];
    await recordOutcome(
      journal,
      call,
      { ...outcome, text, toolCalls, problem: outcome.problem && kept(recording, outcome.problem) },
      message?.id,
    );
    await also?.(journal);
    if (!session) return;
    const answered = historyHash(kit, turns, linkOf({ role: 'assistant', content: outcome.text, toolCalls }));
    await db
      .updateTable('conversations')
      .set({ answered, ...(responseId && { response: keyed(kit, 'response', responseId) }) })
      .where('profile', '=', profile)
      .where('session_id', '=', session.id)
      .execute();
  });
}
