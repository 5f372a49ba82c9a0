import { type Config, DocketError, instantOf, lowestTrust, readTime, shortId, type Trust } from '../base/index.ts';
import { findPacketRow, isOwnToolResult, recordExposure, trustOfAuthor } from '../context/index.ts';
import type { Journal, View } from '../ledger/index.ts';
import { earlierAppend, keyRowOf } from './append-keys.ts';
import { callsAnsweredBy, earlierCalls, rememberCalls } from './earlier-calls.ts';
import { lastMessageId, lastPrompt, readLatest } from './latest-messages.ts';
import {
  APPENDED,
  digestOf,
  type Extras,
  extrasAsJson,
  indexMessages,
  type MessageRow,
  mayBeTitle,
  toMessage,
} from './message-store.ts';
import type { Message, NewMessage } from './model.ts';
import { type SessionRow, updateSession } from './session-store.ts';
import { canonicalSources, type SourceInput } from './used-sources.ts';

/** A message that has been redacted and has had its trust determined, and is ready to be stored. */
export interface PreparedMessage {
  given: Pick<NewMessage, 'role' | 'createdAt'>;
  content: string;
  extras: Extras;
  trust: Trust;
  localOnly: boolean;
  /** The files among the message's sources that its tool calls wrote or deleted. */
  changedFiles?: readonly string[] | undefined;
  /** Marks the placeholder for a message that was erased and then sent again. */
  isTombstone?: boolean | undefined;
}

/** Appends messages to a session. The journal is the profile's only writer, so the messages' numbers have no gaps. */
export async function appendMessages(
  journal: Journal,
  config: Config,
  session: SessionRow,
  given: readonly NewMessage[],
  idempotencyKey?: string,
): Promise<Message[]> {
  const key = idempotencyKey === undefined ? undefined : keyRowOf(journal, session, idempotencyKey, given);
  const repeated = key && (await earlierAppend(journal, key));
  if (repeated) return repeated;
  if (session.closed_at !== null)
    throw new DocketError('conflict', `Session ${shortId(session.id)} is closed`, { hint: 'Start a new one.' });

  const prepared = await prepare(journal, config, session, given, (text) => journal.profileServices.redact(text).text);
  // Nothing is written until the checks have passed, because undoing a write makes a shared transaction start again.
  if (key) await journal.rows.insert('append_keys', [key]);
  const messages = await storeMessages(journal, session, prepared, { indexed: true });
  rememberCalls(session.id, messages);
  if (journal.caller.role === 'agent' && messages.some(({ role, trust }) => role === 'tool' && trust === 'external')) {
    await recordExposure(journal, 'sessions.append', journal.caller.sessionId ?? session.id);
  }
  return messages;
}

/** Checks whether these messages only repeat the user's last question, which has no answer because the reply failed. */
export async function repeatsUnanswered(
  view: View,
  { id }: SessionRow,
  given: readonly NewMessage[],
): Promise<boolean> {
  const [question] = given;
  if (given.length !== 1 || question?.role !== 'user') return false;
  const [unanswered] = await readLatest(view, lastPrompt(id));
  return unanswered?.content === question.content;
}

/**
 * Stores messages. If `indexed` is false, packets never recall them, but a person's search still finds them through
 * `unrecalled.ts`.
 */
export async function storeMessages(
  journal: Journal,
  session: SessionRow,
  prepared: readonly PreparedMessage[],
  { indexed }: { indexed: boolean },
): Promise<Message[]> {
  const { profile, payloads, nextSeq: seq } = journal;
  const [first] = prepared;
  const needsPrompt =
    first && !first.isTombstone && mayBeTitle({ ...first.extras, role: first.given.role, content: first.content });
  // The prompt is read before anything is written, while the result that was read ahead is still valid.
  const before = indexed && needsPrompt ? await readLatest(journal, lastPrompt(session.id)) : [];
  const extrasJson = prepared.map(({ extras }) => extrasAsJson(extras));
  const texts = prepared.flatMap(({ content }, at) => [content, ...(extrasJson[at] ?? [])]);
  const refOf = await payloads.put(texts, seq);
  const lastId = await lastMessageId(journal);
  const stored = prepared.map((one, at) => {
    const row: MessageRow = {
      profile,
      id: lastId + at + 1,
      seq,
      session_id: session.id,
      number: session.messages + at + 1,
      role: one.given.role,
      trust: one.trust,
      ...timeOf(one.given.createdAt, journal),
      erased_seq: one.isTombstone ? seq : null,
      stays: Number(one.localOnly),
      content_id: refOf(one.content).id,
      extras_id: extrasJson[at]?.map(refOf)[0]?.id ?? null,
    };
    return { row, message: toMessage(row, one.content, one.extras), changedFiles: one.changedFiles ?? [] };
  });

  const rows = stored.map(({ row }) => row);
  const digest = digestOf(rows, new Map(texts.map(refOf).map(({ id, commitment }) => [id, commitment])));
  journal.append({
    type: APPENDED,
    subject: session.id,
    details: { first: session.messages + 1, messages: rows.length, digest },
  });
  await journal.rows.insert('messages', rows);
  const searchable = stored.filter(({ message }) => !message.erased);
  if (indexed) await indexMessages(journal, session, searchable, before);
  await updateSession(journal, session, { messages: session.messages + rows.length });
  return stored.map(({ message }) => message);
}

/**
 * Converts a message's time to its columns. An offset of zero is not kept, since programs write times in UTC wherever
 * their users are.
 */
function timeOf(written: NewMessage['createdAt'], { now, timeZone }: Journal) {
  if (written === undefined) return { created_at: now, utc_offset: null };
  const offset = typeof written === 'string' ? readTime(written)?.offset : undefined;
  return { created_at: instantOf(written, timeZone ?? 0), utc_offset: offset || null };
}

async function prepare(
  journal: Journal,
  config: Config,
  session: SessionRow,
  messages: readonly NewMessage[],
  mask: (text: string) => string,
): Promise<PreparedMessage[]> {
  const author = await trustOfAuthor(journal);
  const toolNames = await earlierCalls(
    journal,
    session,
    callsAnsweredBy(messages).map((id) => mask(id)),
  );
  const prepared: PreparedMessage[] = [];
  let inherited = author;
  for (const given of messages) {
    const toolCalls = (given.toolCalls ?? []).map(({ id, name, arguments: json }) => ({
      id: mask(id),
      name: mask(name),
      arguments: mask(json),
    }));
    for (const { id, name } of toolCalls) toolNames.set(id, name);
    const toolCallId = given.toolCallId ? mask(given.toolCallId) : null;
    const name = toolNames.get(toolCallId ?? '') ?? (given.name ? mask(given.name) : null);
    const cited = await citePackets(journal, given.usedSources ?? []);
    const trust = {
      system: inherited,
      user: 'agent',
      assistant: lowestTrust(['agent', inherited, ...cited.trusts]),
      tool:
        given.isTrusted ||
        isOwnToolResult(name, given.content) ||
        (name !== null && config.memory.trustedTools.includes(name))
          ? 'agent'
          : 'external',
    } satisfies Record<Message['role'], Trust>;
    if (given.role === 'tool' && author !== 'owner') inherited = lowestTrust([inherited, trust.tool]);
    const extras = { name, toolCalls, toolCallId, usedSources: canonicalSources(cited.sources, mask) };
    prepared.push({
      given,
      content: mask(given.content),
      extras,
      trust: trust[given.role],
      localOnly: cited.localOnly,
      changedFiles: given.changedFiles?.map(mask),
      isTombstone: given.isTombstone,
    });
  }
  return prepared;
}

/**
 * Resolves the packets among a message's sources, and returns their trust. A cited packet must exist, since a context
 * pack will include it.
 */
async function citePackets(
  journal: Journal,
  given: readonly SourceInput[],
): Promise<{ sources: SourceInput[]; trusts: Trust[]; localOnly: boolean }> {
  const cited: { trust: Trust; stays: number }[] = [];
  const cite = async (source: SourceInput): Promise<SourceInput> => {
    if (source.type !== 'packet') return source;
    const packet = await findPacketRow(journal, source.id);
    cited.push(packet);
    return { type: 'packet', id: packet.id };
  };
  const sources: SourceInput[] = [];
  for (const source of given) sources.push(await cite(source));
  return { sources, trusts: cited.map(({ trust }) => trust), localOnly: cited.some(({ stays }) => stays) };
}
