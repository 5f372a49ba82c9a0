import { type Caller, type Config, firstLine } from '../../base/index.ts';
import { titleOf } from '../../context/index.ts';
import type { Journal, Ledger, View } from '../../ledger/index.ts';
import { appendMessages } from '../append.ts';
import { messagesOf } from '../message-store.ts';
import type { NewMessage, ToolCall } from '../model.ts';
import { createSession, renameSession, type SessionRow, sessionWithId } from '../session-store.ts';
import { type Log, readLines } from './logs.ts';
import { isLog, type Transcript } from './open-transcripts.ts';
import { currentSessionId, sessionsOfOrigin, withServedPackets } from './origin-sessions.ts';
import { type Bookmark, markRecorded, readBookmark, saveBookmark, unrecorded, withoutRepeats } from './progress.ts';
import { isRefusal } from './refused-calls.ts';
import { quotes, resentEntries, tombstoneOf } from './resent-entries.ts';
import { isEmpty, storable } from './storable.ts';
import type { Entry, Origin } from './transcript.ts';

/** What policy says of a tool call. The guard reads calls, and it stands in a higher layer than sessions. */
export type ToolPolicy = (call: Omit<ToolCall, 'id'>) => Promise<{
  /** The files that the call read or wrote, as a session records them. */
  reads: string[];
  writes: string[];
  /** Gives the part of the call's result that may be stored. */
  filterResult(text: string): string;
}>;

export interface Recording {
  title?: string | undefined;
  project?: string | undefined;
  policy: ToolPolicy;
}

export interface Recorded {
  /** Undefined while the transcript has had no message. */
  session: SessionRow | undefined;
  added: number;
  /** The numbers of the lines that were not JSON. */
  brokenLines: number[];
}

/** A write holds the profile's lock, so a long transcript is stored in steps that let other writers in between. */
const MOST_PER_WRITE = { messages: 500, characters: 1_000_000 };
const FIRST_LOOK_BACK_BYTES = 256 * 1024;
const MOST_LOOK_BACK_BYTES = 16 * 1024 * 1024;
const UNKNOWN_CALL = '[Docket withheld this result: its call is not in the transcript.]';

/**
 * Adds to a transcript's session the messages that it does not have yet. Any number of processes may do so at once,
 * since each checks the messages' keys again while it is the profile's only writer.
 */
export async function recordTranscript(
  { ledger, config }: { ledger: Ledger; config: Config },
  caller: Caller,
  transcript: Transcript,
  recording: Recording,
): Promise<Recorded> {
  const { origin } = transcript;
  const { entries, fresh, title, bookmark, version, brokenLines, current } = await ledger.read(caller.profile, (view) =>
    readNew(view, transcript),
  );
  const screen = screener(transcript, entries, recording.policy);
  const { redact } = await ledger.kitOf(caller.profile);
  const naming = {
    project: recording.project,
    title: recording.title ?? (title && firstLine(redact(title).text, 200)),
  };
  let [session, added] = [current, 0];
  const isGrowing = current !== undefined && version === 0;

  for (const step of inSteps(fresh, { atOnce: origin === undefined })) {
    const messages = new Map<Entry, NewMessage | undefined>();
    for (const entry of step.entries) messages.set(entry, await screen(entry));
    if (messages.size === 0 && !(bookmark && session)) break;
    await ledger.write(caller, async (journal) => {
      const wanted = origin ? await unrecorded(journal, origin, step.entries, version) : step.entries;
      const resent = await resentEntries(journal, { entries, fresh: wanted, messages, session, isGrowing });
      const given = wanted.flatMap((entry) => {
        const message = messages.get(entry);
        return message && resent.has(entry) ? tombstoneOf(message) : (message ?? []);
      });
      // An agent may title a conversation with the start of its first prompt.
      if ([...resent].some(({ message }) => quotes(message, naming.title))) naming.title = recording.title;
      if (given.length > 0) {
        const open = await openSession(journal, origin, {
          ...naming,
          title: naming.title ?? titleOf(given, (text) => journal.kit.redact(text).text),
        });
        await appendMessages(journal, config, open, await withServedPackets(journal, open.id, given));
        if (origin) await markRecorded(journal, origin, wanted, version, await lastAppend(journal, open));
        session = await sessionWithId(journal, open.id);
        added += given.length;
      } else if (origin) session = await latestSession(journal, origin);
      if (step.isLast && bookmark && session && isLog(transcript))
        await saveBookmark(journal, transcript, session.id, bookmark);
    });
  }
  return { session: session?.erased_seq === null ? session : undefined, added, brokenLines };
}

async function readNew(view: View, transcript: Transcript) {
  const { origin } = transcript;
  const current = origin && (await latestSession(view, origin));
  const withText = (entries: readonly Entry[]) => entries.filter(({ message }) => !isEmpty(message));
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

/** Always gives a last step, even an empty one. A list without keys could not be resumed, so it is stored at once. */
function* inSteps(entries: readonly Entry[], { atOnce }: { atOnce: boolean }) {
  let [step, characters]: [Entry[], number] = [[], 0];
  for (const entry of entries) {
    if (!atOnce && (step.length >= MOST_PER_WRITE.messages || characters >= MOST_PER_WRITE.characters)) {
      yield { entries: step, isLast: false };
      [step, characters] = [[], 0];
    }
    step.push(entry);
    characters += entry.message.content.length;
  }
  yield { entries: step, isLast: true };
}

/** Returns the function that makes an entry fit to store: without forbidden results, and with the files that it touched. */
function screener(transcript: Transcript, entries: readonly Entry[], policy: ToolPolicy) {
  const callsIn = (some: readonly Entry[]) => some.flatMap(({ message }) => message.toolCalls ?? []);
  // Some models use one id for several calls, so a result belongs to the latest call before it.
  const callOf = new Map<Entry, ToolCall | undefined>();
  const latest = new Map<unknown, ToolCall>();
  for (const entry of entries) {
    for (const call of callsIn([entry])) latest.set(call.id, call);
    if (entry.message.toolCallId) callOf.set(entry, latest.get(entry.message.toolCallId));
  }
  const refused = new Set([...callOf].flatMap(([result, call]) => (isRefusal(result.message.content) ? [call] : [])));
  const verdicts = new Map<ToolCall, ReturnType<ToolPolicy>>();
  const judge = (call: ToolCall) => {
    const verdict = verdicts.get(call) ?? policy(call);
    verdicts.set(call, verdict);
    return verdict;
  };

  return async (entry: Entry): Promise<NewMessage | undefined> => {
    const { toolCallId, toolCalls = [] } = entry.message;
    let { content } = entry.message;
    const call =
      callOf.get(entry) ?? (toolCallId && isLog(transcript) ? earlierCall(transcript, toolCallId) : undefined);
    if (call) content = (await judge(call)).filterResult(content);
    else if (entry.message.role === 'tool' && isLog(transcript)) content = UNKNOWN_CALL;

    const message = storable({ ...entry.message, content });
    const touched = await Promise.all(toolCalls.filter((one) => !refused.has(one)).map(judge));
    if (!message || touched.length === 0) return message;
    const changedFiles = touched.flatMap(({ writes }) => writes);
    const files = [...touched.flatMap(({ reads }) => reads), ...changedFiles].map((path) => ({
      type: 'file' as const,
      path,
    }));
    return { ...message, usedSources: [...(message.usedSources ?? []), ...files], changedFiles };
  };
}

/** Finds a call that an earlier read passed while its result was not written yet. Such a call is near the end. */
function earlierCall({ format, origin, bytes }: Log, id: string): ToolCall | undefined {
  for (let length = FIRST_LOOK_BACK_BYTES; length <= MOST_LOOK_BACK_BYTES; length *= 4) {
    const { lines } = readLines(bytes, { offset: Math.max(0, bytes.size() - length), lines: 0 });
    const calls = format.read(lines, origin).entries.flatMap(({ message }) => message.toolCalls ?? []);
    const call = calls.findLast((one) => one.id === id);
    if (call || length >= bytes.size()) return call;
  }
  return undefined;
}

const latestSession = async (view: View, origin: Origin) => (await sessionsOfOrigin(view, origin)).at(-1);

async function openSession(
  journal: Journal,
  origin: Origin | undefined,
  fields: Pick<Recording, 'title' | 'project'>,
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
