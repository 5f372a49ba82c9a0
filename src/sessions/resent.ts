// Clients keep their own copy of a conversation, and resend all of it with each request. An erased message must not
// come back that way, but a user who writes the same words again must not lose them. So an erased message is recognised
// in two ways. The first is by its text together with the text of its neighbours. The second is by its text alone,
// which applies only to older history and not to commonplace texts such as "ok".
import { batches, groupBy, sha256 } from '../base/index.ts';
import { spokenText } from '../context/index.ts';
import type { Journal, View } from '../ledger/index.ts';
import { selectIn } from '../store/index.ts';
import { addMarks, type ErasureMarks, findMarks, hasMarks } from './erasure-marks.ts';
import { type MessageRow, messagesOf, readMessages } from './message-store.ts';
import type { Message } from './model.ts';

/** A message after redaction. */
type RedactedMessage = Pick<Message, 'role' | 'content'> & { toolCalls?: Message['toolCalls'] | undefined };

interface Fingerprint {
  /** A hash of the text and a hash of each tool call, because some protocols send tool calls as separate messages. */
  pieces: string[];
  /** True for a text that anybody might write, such as "ok" or "thank you". */
  isCommonplace: boolean;
}

const NEIGHBOURS = 2;
const COMMONPLACE = /^\D{0,12}$/;
const MESSAGES_PER_READ = 500;

// Caches each message's fingerprint. The gateway keeps the messages of recent requests, so a long history is hashed
// only once.
const fingerprints = new WeakMap<RedactedMessage, Fingerprint>();

/**
 * Returns a message's fingerprint. It ignores whitespace and the text that a coding agent adds to a prompt, because
 * clients change both when they resend.
 */
function fingerprintOf(message: RedactedMessage): Fingerprint {
  let found = fingerprints.get(message);
  if (!found) {
    const text = (spokenText(message) || message.content).trim();
    const calls = (message.toolCalls ?? []).map((call) => `${call.id} ${call.arguments}`);
    found = {
      pieces: [text, ...calls].filter(Boolean).map((piece) => sha256(piece.normalize('NFC').replace(/\s+/g, ''))),
      // A text with four Chinese, Japanese or Korean characters in a row is not commonplace, because they carry as much
      // meaning as several words.
      isCommonplace:
        calls.length === 0 &&
        COMMONPLACE.test(text) &&
        text.split(/\s+/).length <= 2 &&
        !/[\u2e80-\ud7af]{4}/.test(text),
    };
    fingerprints.set(message, found);
  }
  return found;
}

/**
 * Computes an erasure mark, a keyed hash by which an erased message is recognised. A `text` mark is a cheap first
 * filter. An `anywhere` mark matches the text in any history. The marks `last of` and `first of` match a message that
 * ends or starts a sequence of neighbours.
 */
const markOf = (
  { profileServices }: View,
  kind: 'text' | 'anywhere' | 'last of' | 'first of',
  hashes: string,
): number => profileServices.hashTerm(`\0erased ${kind} ${hashes}`);

/**
 * Returns the mark for a sequence of neighbouring messages. There is none if the sequence has only one message, or if
 * one of its messages was erased earlier.
 */
function markOfSequence(view: View, kind: 'last of' | 'first of', run: readonly (Fingerprint | undefined)[]): number[] {
  if (run.length < 2 || run.includes(undefined)) return [];
  return [markOf(view, kind, run.map((one) => one?.pieces[0]).join())];
}

const endingAt = <Item>(all: readonly Item[], at: number): Item[] => all.slice(Math.max(0, at - NEIGHBOURS), at + 1);

/** Stores marks for messages that are about to be erased. `wholeSessions` are the sessions that are erased entirely. */
export async function markAsErased(
  journal: Journal,
  erasedRows: readonly MessageRow[],
  wholeSessions: readonly string[],
): Promise<void> {
  const [marks, whole] = [new Set<number>(), new Set(wholeSessions)];
  const add = ({ pieces }: Fingerprint, isAnywhere: boolean) => {
    for (const piece of pieces) marks.add(markOf(journal, 'text', piece));
    for (const piece of isAnywhere ? pieces : []) marks.add(markOf(journal, 'anywhere', piece));
  };
  for (const [sessionId, rows] of groupBy(erasedRows, (row) => row.session_id)) {
    const ofSession = messagesOf(journal).where('session_id', '=', sessionId).orderBy('number');
    const turns = await ofSession.where('role', '!=', 'system').execute();
    const ids = new Set(rows.map(({ id }) => id));
    const near = turns.filter((_, at) =>
      turns.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1).some(({ id }) => ids.has(id)),
    );
    // An application uses one system prompt for all its conversations, so erasing a whole session does not mark it.
    const prompts = whole.has(sessionId) ? [] : rows.filter(({ role }) => role === 'system');
    const byId = await readFingerprints(journal, [...near, ...prompts]);
    for (const prompt of prompts.flatMap(({ id }) => byId.get(id) ?? [])) add(prompt, true);
    const all = turns.map(({ id }) => byId.get(id));
    for (const [at, { id }] of turns.entries()) {
      const own = all[at];
      if (!own || !ids.has(id)) continue;
      const runs = [
        ...markOfSequence(journal, 'last of', endingAt(all, at)),
        ...markOfSequence(journal, 'first of', all.slice(at, at + NEIGHBOURS + 1)),
      ];
      for (const mark of runs) marks.add(mark);
      add(own, !own.isCommonplace || runs.length === 0);
    }
  }
  await addMarks(journal, new Map([...marks].map((mark) => [mark, journal.now])));
}

async function readFingerprints(view: View, rows: readonly MessageRow[]): Promise<Map<number, Fingerprint>> {
  const byId = new Map<number, Fingerprint>();
  for (const batch of batches(rows, MESSAGES_PER_READ))
    for (const [at, message] of (await readMessages(view, batch)).entries())
      if (!message.erased) byId.set(batch[at]?.id ?? 0, fingerprintOf(message));
  return byId;
}

export interface HistoryReader<Item> {
  /** Returns an item's redacted message, if it has one. */
  messageOf(item: Item): RedactedMessage | undefined;
  /** Checks whether the item is known to have been written after the given erasure time. */
  isNewerThan(item: Item, erasedAt: number): boolean;
  /** The session that the history continues, if there is one. */
  sessionId: string | undefined;
}

/** Finds the items of a conversation that were erased and are now being resent. The items must be in order. */
export async function findResent<Item>(
  view: View,
  items: readonly Item[],
  { messageOf, isNewerThan, sessionId }: HistoryReader<Item>,
): Promise<Set<Item>> {
  if (!(await hasMarks(view))) return new Set();
  const messages = items.flatMap((item) => {
    const message = messageOf(item);
    return message ? { item, message, ...fingerprintOf(message) } : [];
  });
  const textMarks = messages.map(({ pieces }) => pieces.map((piece) => markOf(view, 'text', piece)));
  const erased = await findMarks(view, textMarks.flat());
  const turns = messages.filter(({ message }) => message.role !== 'system');
  const candidates = messages.flatMap((one, index) => {
    const times = (textMarks[index] ?? []).flatMap((mark) => erased.get(mark) ?? []);
    if (times.length === 0) return [];
    const at = turns.indexOf(one);
    const isNew = at >= 0 && isNewerThan(one.item, Math.max(...times));
    const openings = at < 0 || isNew ? [] : [2, NEIGHBOURS + 1].map((length) => turns.slice(at, at + length));
    return {
      ...one,
      neighbourMarks: [
        ...(at < 0 ? [] : markOfSequence(view, 'last of', endingAt(turns, at))),
        ...openings.flatMap((run) => markOfSequence(view, 'first of', run)),
      ],
      anywhereMarks: isNew ? [] : one.pieces.map((piece) => markOf(view, 'anywhere', piece)),
    };
  });
  const found: ErasureMarks = await findMarks(
    view,
    candidates.flatMap(({ neighbourMarks, anywhereMarks }) => [...neighbourMarks, ...anywhereMarks]),
  );
  const matches = candidates.flatMap(({ item, message, neighbourMarks, anywhereMarks }) => {
    const hasSameNeighbours = neighbourMarks.some((mark) => found.has(mark));
    return hasSameNeighbours || anywhereMarks.some((mark) => found.has(mark))
      ? { item, text: message.content, hasSameNeighbours }
      : [];
  });
  // A text that the user has written again since its erasure belongs to later histories, and must stay in them.
  const sessionsByText = await sessionsContaining(
    view,
    matches.map(({ text }) => text).filter((text) => text.trim() !== ''),
  );
  const isWrittenAgain = ({ text, hasSameNeighbours }: (typeof matches)[number]) =>
    sessionsByText.get(text)?.some(({ session_id }) => !hasSameNeighbours || session_id === sessionId);
  return new Set(matches.filter((match) => !isWrittenAgain(match)).map(({ item }) => item));
}

/** Maps each text to the sessions that contain a message with that text which is not erased. */
async function sessionsContaining(view: View, texts: readonly string[]) {
  const ids = await view.payloads.idsOf(texts);
  const live = messagesOf(view).clearSelect().select(['session_id', 'content_id']).where('erased_seq', 'is', null);
  const rows = await selectIn(ids, (batch) => live.distinct().where('content_id', 'in', batch).execute());
  const textOf = await view.payloads.get(ids);
  return groupBy(rows, ({ content_id }) => textOf(content_id));
}
