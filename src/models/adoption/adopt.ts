import {
  type Caller,
  DocketError,
  firstLine,
  formatNumber,
  groupBy,
  lowestTrust,
  newId,
  o200k,
  plural,
  sha256,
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
import {
  canonicalSources,
  createSession,
  type Prepared,
  type SessionRow,
  sessionsOf,
  storeMessages,
} from '../../sessions/index.ts';
import { runCached, type Tables } from '../../store/index.ts';
import type { ModelServices } from '../send.ts';
import { historyHash, keyed, locate, NOWHERE, type Thread } from './conversations.ts';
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
  /** The first of its turns that the session does not have yet. */
  firstNew: number;
  trust: Trust;
}

const TITLE_LENGTH = 80;

/** Puts packet and call on the ledger. Nothing may be sent before it has returned. The session gets its turns with the reply. */
export async function adopt({ ledger }: ModelServices, caller: Caller, adoption: Adoption): Promise<Adopted> {
  const { turns, maxTokens, inSession, name } = adoption;
  const tokens = sum(turns, (turn) => turn.tokens);
  if (maxTokens !== undefined && tokens > maxTokens) {
    throw new DocketError(
      'over_budget',
      `The request has ${plural(tokens, 'token')}, and the budget is ${formatNumber(maxTokens)}`,
      { details: { needed: tokens, maxTokens } },
    );
  }
  return ledger.write(caller, async (journal) => {
    const { session, conversation, firstNew } = inSession ? await locate(journal, adoption) : NOWHERE;
    const sessionId = session?.id ?? (inSession ? newId() : null);
    const packet = await record(journal, adoption, sessionId, conversation, tokens);
    const call = await recordCall(journal, packet, adoption.destination);
    const adopted = { adoption, call, packetId: packet.id, sessionId, firstNew, trust: packet.trust };
    // A name is taken at once, or requests that start together would each start a session.
    if (!session && sessionId !== null && name !== undefined) {
      await journal.db
        .deleteFrom('conversations')
        .where('profile', '=', journal.profile)
        .where('alias', '=', keyed(journal.kit, 'alias', name))
        .execute();
      await sessionOf(journal, adoption, sessionId);
      await remember(journal, adopted, sessionId, { answered: null });
    }
    return adopted;
  });
}

async function sessionOf(journal: Journal, { turns, project, recording }: Adoption, id: string): Promise<SessionRow> {
  const opening = recording.metadataOnly
    ? undefined
    : turns.find(({ said }) => said?.role === 'user')?.said?.content.trim();
  return (
    (await sessionsOf(journal).where('id', '=', id).executeTakeFirst()) ??
    createSession(journal, { title: firstLine(opening ?? '', TITLE_LENGTH), project }, id)
  );
}

async function remember(
  journal: Journal,
  { adoption, packetId }: Adopted,
  sessionId: string,
  reply: { answered: number | null; response?: number },
): Promise<void> {
  const { db, profile, kit } = journal;
  const { turns, name, memoryId = null } = adoption;
  const state = {
    asked: historyHash(kit, turns),
    packet_id: packetId,
    packet_turns: turns.length,
    packet_digest: digestOf(journal, turns),
    memory_id: memoryId,
    ...reply,
  };
  await db
    .insertInto('conversations')
    .values({
      profile,
      session_id: sessionId,
      alias: name === undefined ? null : keyed(kit, 'alias', name),
      response: null,
      ...state,
    })
    .onConflict((conflict) => conflict.columns(['profile', 'session_id']).doUpdateSet(state))
    .execute();
}

const digestOf = ({ kit }: Journal, turns: readonly Turn[]): number =>
  keyed(kit, 'parts', sha256(turns.map(({ digest }) => digest).join('')));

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
  return (
    packet_turns <= turns.length &&
    digestOf(journal, turns.slice(0, packet_turns)) === packet_digest &&
    isStored(journal, packet_id)
  );
}

async function isStored({ db, profile }: Journal, id: string): Promise<boolean> {
  const [row] = await runCached(db, 'packet hash', [profile, id], () =>
    db.selectFrom('packets').select('hash').where('profile', '=', profile).where('id', '=', id),
  );
  return Boolean(row?.hash);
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
  adopted: Adopted,
  ending: Ending,
): Promise<void> {
  const { adoption, call, packetId, sessionId, firstNew, trust } = adopted;
  const { recording, turns, indexed } = adoption;
  const { responseId, also, ...outcome } = ending;
  const text = kept(recording, outcome.text);
  const toolCalls = outcome.toolCalls.map((one) => ({ ...one, arguments: kept(recording, one.arguments) }));
  const asked = turns.slice(firstNew).flatMap(({ said, trust }) => (said ? prepared(said, trust) : []));
  const reply =
    text || toolCalls.length > 0
      ? [
          prepared(
            { role: 'assistant', content: text, toolCalls: toolCalls.map(({ level: _, ...one }) => one) },
            trust,
            packetId,
          ),
        ]
      : [];
  await ledger.write(caller, async (journal) => {
    // What was erased while the call ran must not come back with its reply.
    if (!(await isStored(journal, packetId))) return;
    const session = sessionId === null ? undefined : await sessionOf(journal, adoption, sessionId);
    const isOpen = session?.closed_at === null && session.erased_seq === null;
    const messages =
      isOpen && asked.length + reply.length > 0
        ? await storeMessages(journal, session, [...asked, ...reply], { indexed })
        : [];
    await recordOutcome(
      journal,
      call,
      { ...outcome, text, toolCalls, problem: outcome.problem && kept(recording, outcome.problem) },
      messages[asked.length]?.id,
    );
    await also?.(journal);
    const answered = historyHash(journal.kit, turns, linkOf({ role: 'assistant', content: outcome.text, toolCalls }));
    if (isOpen)
      await remember(journal, adopted, session.id, {
        answered,
        ...(responseId && { response: keyed(journal.kit, 'response', responseId) }),
      });
  });
}
