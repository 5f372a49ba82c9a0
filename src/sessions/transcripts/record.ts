import { type Caller, type Config, firstLine } from '../../base/index.ts';
import { titleOf } from '../../context/index.ts';
import type { Journal, Ledger, View } from '../../ledger/index.ts';
import { appendMessages } from '../append.ts';
import { messagesOf } from '../message-store.ts';
import type { MessageToolCall, NewMessage } from '../model.ts';
import { createSession, renameSession, type SessionRow, sessionWithId } from '../session-store.ts';
import { type AgentLog, readLines } from './logs.ts';
import { isLog, type Transcript } from './open-transcripts.ts';
import { currentSessionId, sessionsOfOrigin, withServedPackets } from './origin-sessions.ts';
import { type Bookmark, markRecorded, readBookmark, saveBookmark, unrecorded, withoutRepeats } from './progress.ts';
import { isRefusal } from './refused-calls.ts';
import { containsTitle, resentEntries, tombstoneOf } from './resent-entries.ts';
import { isEmpty, toStorableMessage } from './storable.ts';
import type { ConversationOrigin, TranscriptEntry } from './transcript.ts';

/**
 * Applies the file policy to a tool call. It is passed in because the guard, which analyses calls, is in a higher
 * layer.
 */
export type ToolPolicy = (call: Omit<MessageToolCall, 'id'>) => Promise<{
  /** The paths of the files that the call read and wrote, in the form that a session stores. */
  reads: string[];
  writes: string[];
  /** Returns the part of the call's result that may be stored. */
  filterResult(text: string): string;
}>;

export interface TranscriptRecordingOptions {
  title?: string | undefined;
  project?: string | undefined;
  policy: ToolPolicy;
}

export interface RecordingResult {
  /**
   * The transcript's session. It is undefined if the transcript has had no messages yet, or if the session was erased.
   */
  session: SessionRow | undefined;
  added: number;
  /** The numbers of the lines that were not JSON. */
  brokenLines: number[];
}

/**
 * The most that one write stores. A write holds the profile's lock, so a long transcript is stored in batches that let
 * other writers run in between.
 */
const MAX_PER_WRITE = { messages: 500, characters: 1_000_000 };
const FIRST_LOOK_BACK_BYTES = 256 * 1024;
const MAX_LOOK_BACK_BYTES = 16 * 1024 * 1024;
const UNKNOWN_CALL = '[Docket withheld this result: its call is not in the transcript.]';

/**
 * Adds a transcript's new messages to its session. Several processes may do this at once, because each checks the
 * messages' keys again while it holds the profile's write lock.
 */
export async function recordTranscript(
  { ledger, config }: { ledger: Ledger; config: Config },
  caller: Caller,
  transcript: Transcript,
  recording: TranscriptRecordingOptions,
): Promise<RecordingResult> {
  const { origin } = transcript;
  const { entries, fresh, title, bookmark, version, brokenLines, current } = await ledger.read(caller.profile, (view) =>
    readNew(view, transcript),
  );
  const sanitize = entrySanitizer(transcript, entries, recording.policy);
  const { redact } = await ledger.servicesOf(caller.profile);
  const naming = {
    project: recording.project,
    title: recording.title ?? (title && firstLine(redact(title).text, 200)),
  };
  let [session, added] = [current, 0];
  const isGrowing = current !== undefined && version === 0;

  for (const batch of inBatches(fresh, { atOnce: origin === undefined })) {
    const messages = new Map<TranscriptEntry, NewMessage | undefined>();
    for (const entry of batch.entries) messages.set(entry, await sanitize(entry));
    if (messages.size === 0 && !(bookmark && session)) break;
    await ledger.write(caller, async (journal) => {
      const wanted = origin ? await unrecorded(journal, origin, batch.entries, version) : batch.entries;
      const resent = await resentEntries(journal, { entries, fresh: wanted, messages, session, isGrowing });
      const given = wanted.flatMap((entry) => {
        const message = messages.get(entry);
        return message && resent.has(entry) ? tombstoneOf(message) : (message ?? []);
      });
      // An agent may use the start of the first prompt as the title, so a title that quotes an erased message is
      // dropped.
      if ([...resent].some(({ message }) => containsTitle(message, naming.title))) naming.title = recording.title;
      if (given.length > 0) {
        const open = await openSession(journal, origin, {
          ...naming,
          title: naming.title ?? titleOf(given, (text) => journal.profileServices.redact(text).text),
        });
        await appendMessages(journal, config, open, await withServedPackets(journal, open.id, given));
        if (origin) await markRecorded(journal, origin, wanted, version, await lastAppend(journal, open));
        session = await sessionWithId(journal, open.id);
        added += given.length;
      } else if (origin) session = await latestSession(journal, origin);
      if (batch.isLast && bookmark && session && isLog(transcript))
        await saveBookmark(journal, transcript, session.id, bookmark);
    });
  }
  return { session: session?.erased_seq === null ? session : undefined, added, brokenLines };
}

async function readNew(view: View, transcript: Transcript) {
  const { origin } = transcript;
  const current = origin && (await latestSession(view, origin));
  const withText = (entries: readonly TranscriptEntry[]) => entries.filter(({ message }) => !isEmpty(message));
  if (!isLog(transcript)) {
    const { entries, title } = transcript;
    // A plain list keeps its empty messages, since its author may refer to messages by their numbers.
    const fresh = origin ? await unrecorded(view, origin, withText(entries), 0) : entries;
    return { entries, fresh, title, bookmark: undefined, version: 0, brokenLines: [], current };
  }
  const from = await readBookmark(view, transcript);
  const { version } = from;
  const { lines, broken, end } = readLines(transcript.bytes, from);
  const { entries, title } = transcript.format.read(lines, transcript.origin);
  const candidates = await withoutRepeats(view, transcript.origin, withText(entries), from);
  const fresh = await unrecorded(view, transcript.origin, candidates, version);
  const bookmark: Bookmark | undefined = end.offset > from.offset ? { ...end, version } : undefined;
  return { entries, fresh, title, bookmark, version, brokenLines: broken, current };
}

/**
 * Splits entries into batches, and always yields a last batch, even an empty one. `atOnce` yields a single batch, for a
 * plain list whose import could not be resumed halfway.
 */
function* inBatches(entries: readonly TranscriptEntry[], { atOnce }: { atOnce: boolean }) {
  let [step, characters]: [TranscriptEntry[], number] = [[], 0];
  for (const entry of entries) {
    if (!atOnce && (step.length >= MAX_PER_WRITE.messages || characters >= MAX_PER_WRITE.characters)) {
      yield { entries: step, isLast: false };
      [step, characters] = [[], 0];
    }
    step.push(entry);
    characters += entry.message.content.length;
  }
  yield { entries: step, isLast: true };
}

/**
 * Returns a function that prepares an entry for storage. It removes forbidden content from tool results, and adds the
 * files that tool calls touched.
 */
function entrySanitizer(transcript: Transcript, entries: readonly TranscriptEntry[], policy: ToolPolicy) {
  const callsIn = (some: readonly TranscriptEntry[]) => some.flatMap(({ message }) => message.toolCalls ?? []);
  // Some models use one id for several calls, so a result belongs to the latest call before it.
  const callOf = new Map<TranscriptEntry, MessageToolCall | undefined>();
  const latest = new Map<unknown, MessageToolCall>();
  for (const entry of entries) {
    for (const call of callsIn([entry])) latest.set(call.id, call);
    if (entry.message.toolCallId) callOf.set(entry, latest.get(entry.message.toolCallId));
  }
  const refused = new Set([...callOf].flatMap(([result, call]) => (isRefusal(result.message.content) ? [call] : [])));
  const verdicts = new Map<MessageToolCall, ReturnType<ToolPolicy>>();
  const verdictOf = (call: MessageToolCall) => {
    const verdict = verdicts.get(call) ?? policy(call);
    verdicts.set(call, verdict);
    return verdict;
  };

  return async (entry: TranscriptEntry): Promise<NewMessage | undefined> => {
    const { toolCallId, toolCalls = [] } = entry.message;
    let { content } = entry.message;
    const call =
      callOf.get(entry) ?? (toolCallId && isLog(transcript) ? earlierCall(transcript, toolCallId) : undefined);
    if (call) content = (await verdictOf(call)).filterResult(content);
    else if (entry.message.role === 'tool' && isLog(transcript)) content = UNKNOWN_CALL;

    const message = toStorableMessage({ ...entry.message, content });
    const touched = await Promise.all(toolCalls.filter((one) => !refused.has(one)).map(verdictOf));
    if (!message || touched.length === 0) return message;
    const changedFiles = touched.flatMap(({ writes }) => writes);
    const files = [...touched.flatMap(({ reads }) => reads), ...changedFiles].map((path) => ({
      type: 'file' as const,
      path,
    }));
    return { ...message, usedSources: [...(message.usedSources ?? []), ...files], changedFiles };
  };
}

/**
 * Finds the call for a result when the call was recorded by an earlier read. Such a call is near the end of the log.
 */
function earlierCall({ format, origin, bytes }: AgentLog, id: string): MessageToolCall | undefined {
  for (let length = FIRST_LOOK_BACK_BYTES; length <= MAX_LOOK_BACK_BYTES; length *= 4) {
    const { lines } = readLines(bytes, { offset: Math.max(0, bytes.size() - length), lines: 0 });
    const calls = format.read(lines, origin).entries.flatMap(({ message }) => message.toolCalls ?? []);
    const call = calls.findLast((one) => one.id === id);
    if (call || length >= bytes.size()) return call;
  }
  return undefined;
}

const latestSession = async (view: View, origin: ConversationOrigin) => (await sessionsOfOrigin(view, origin)).at(-1);

async function openSession(
  journal: Journal,
  origin: ConversationOrigin | undefined,
  fields: Pick<TranscriptRecordingOptions, 'title' | 'project'>,
): Promise<SessionRow> {
  if (!origin) return createSession(journal, fields);
  const id = await currentSessionId(journal, origin);
  const last = await sessionWithId(journal, id);
  if (!last) return createSession(journal, fields, id);
  return last.title_id === null && fields.title ? renameSession(journal, last, fields.title) : last;
}

async function lastAppend(view: View, { id, messages: before }: SessionRow): Promise<number> {
  const first = messagesOf(view)
    .where('session_id', '=', id)
    .where('number', '=', before + 1);
  return (await first.executeTakeFirstOrThrow()).seq;
}
