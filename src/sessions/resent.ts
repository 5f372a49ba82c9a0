// Clients keep their own copy of a conversation, and send all of it again with each request. An erased message must not
// come back that way, yet a user who says the same words anew must not lose them. So an erased message is known in two
// ways: by its text together with its neighbours', and, in history only, by its text alone unless that is commonplace.
import { batches, groupBy, sha256 } from '../base/index.ts';
import { spokenText } from '../context/index.ts';
import type { Journal, View } from '../ledger/index.ts';
import { selectIn } from '../store/index.ts';
import { addMarks, findMarks, hasMarks, type Marks } from './erasure-marks.ts';
import { type MessageRow, messagesOf, readMessages } from './message-store.ts';
import type { Message } from './model.ts';

/** A message after redaction. */
type Redacted = Pick<Message, 'role' | 'content'> & { toolCalls?: Message['toolCalls'] | undefined };

interface Fingerprint {
  /** A hash of the text, and one of each tool call, since some protocols send those as messages of their own. */
  pieces: string[];
  /** Anybody might write it, as with "ok" or "thank you". */
  isCommonplace: boolean;
}

const NEIGHBOURS = 2;
const COMMONPLACE = /^\D{0,12}$/;
const MESSAGES_PER_READ = 500;

// The gateway keeps the messages of recent requests, so a long history is hashed only once.
const fingerprints = new WeakMap<Redacted, Fingerprint>();

/** Spacing and what an agent adds to a prompt are left out, because clients change both when they resend. */
function fingerprintOf(message: Redacted): Fingerprint {
  let found = fingerprints.get(message);
  if (!found) {
    const text = (spokenText(message) || message.content).trim();
    const calls = (message.toolCalls ?? []).map((call) => `${call.id} ${call.arguments}`);
    found = {
      pieces: [text, ...calls].filter(Boolean).map((piece) => sha256(piece.normalize('NFC').replace(/\s+/g, ''))),
      // Four characters of Chinese, Japanese or Korean say as much as several words.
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

/** `text` finds the messages that are worth a closer look. `anywhere` holds in any history, and the others beside neighbours. */
const markOf = ({ kit }: View, kind: 'text' | 'anywhere' | 'last of' | 'first of', hashes: string): number =>
  kit.hashTerm(`\0erased ${kind} ${hashes}`);

/** Gives no mark for a message without a neighbour, or with one whose text was erased earlier. */
function markOfRun(view: View, kind: 'last of' | 'first of', run: readonly (Fingerprint | undefined)[]): number[] {
  if (run.length < 2 || run.includes(undefined)) return [];
  return [markOf(view, kind, run.map((one) => one?.pieces[0]).join())];
}

const endingAt = <Item>(all: readonly Item[], at: number): Item[] => all.slice(Math.max(0, at - NEIGHBOURS), at + 1);

/** Leaves marks for messages that are about to be erased. `wholeSessions` are the sessions that go with all their messages. */
export async function markAsErased(
  journal: Journal,
  doomed: readonly MessageRow[],
  wholeSessions: readonly string[],
): Promise<void> {
  const [marks, whole] = [new Set<number>(), new Set(wholeSessions)];
  const add = ({ pieces }: Fingerprint, isAnywhere: boolean) => {
    for (const piece of pieces) marks.add(markOf(journal, 'text', piece));
    for (const piece of isAnywhere ? pieces : []) marks.add(markOf(journal, 'anywhere', piece));
  };
  for (const [sessionId, rows] of groupBy(doomed, (row) => row.session_id)) {
    const ofSession = messagesOf(journal).where('session_id', '=', sessionId).orderBy('number');
    const turns = await ofSession.where('role', '!=', 'system').execute();
    const ids = new Set(rows.map(({ id }) => id));
    const near = turns.filter((_, at) =>
      turns.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1).some(({ id }) => ids.has(id)),
    );
    // An application sends one system prompt for all its conversations, so erasing a session says nothing against that.
    const prompts = whole.has(sessionId) ? [] : rows.filter(({ role }) => role === 'system');
    const byId = await readFingerprints(journal, [...near, ...prompts]);
    for (const prompt of prompts.flatMap(({ id }) => byId.get(id) ?? [])) add(prompt, true);
    const all = turns.map(({ id }) => byId.get(id));
    for (const [at, { id }] of turns.entries()) {
      const own = all[at];
      if (!own || !ids.has(id)) continue;
      const runs = [
        ...markOfRun(journal, 'last of', endingAt(all, at)),
        ...markOfRun(journal, 'first of', all.slice(at, at + NEIGHBOURS + 1)),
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

export interface History<Item> {
  /** Gives an item's message after redaction, if it has one. */
  messageOf(item: Item): Redacted | undefined;
  /** Whether the item is known to have been written after an erasure at that time. */
  isNewerThan(item: Item, erasedAt: number): boolean;
  /** The session that the history continues, if there is one. */
  sessionId: string | undefined;
}

/** Finds, among the items of a conversation in their order, those that were erased and are being sent again. */
export async function findResent<Item>(
  view: View,
  items: readonly Item[],
  { messageOf, isNewerThan, sessionId }: History<Item>,
): Promise<Set<Item>> {
  if (!(await hasMarks(view))) return new Set();
  const messages = items.flatMap((item) => {
    const message = messageOf(item);
    return message ? { item, message, ...fingerprintOf(message) } : [];
  });
  const textMarks = messages.map(({ pieces }) => pieces.map((piece) => markOf(view, 'text', piece)));
  const erased = await findMarks(view, textMarks.flat());
  const turns = messages.filter(({ message }) => message.role !== 'system');
  const suspects = messages.flatMap((one, index) => {
    const times = (textMarks[index] ?? []).flatMap((mark) => erased.get(mark) ?? []);
    if (times.length === 0) return [];
    const at = turns.indexOf(one);
    const isNew = at >= 0 && isNewerThan(one.item, Math.max(...times));
    const openings = at < 0 || isNew ? [] : [2, NEIGHBOURS + 1].map((length) => turns.slice(at, at + length));
    return {
      ...one,
      byPlace: [
        ...(at < 0 ? [] : markOfRun(view, 'last of', endingAt(turns, at))),
        ...openings.flatMap((run) => markOfRun(view, 'first of', run)),
      ],
      byText: isNew ? [] : one.pieces.map((piece) => markOf(view, 'anywhere', piece)),
    };
  });
  const found: Marks = await findMarks(
    view,
    suspects.flatMap(({ byPlace, byText }) => [...byPlace, ...byText]),
  );
  const matches = suspects.flatMap(({ item, message, byPlace, byText }) => {
    const isInPlace = byPlace.some((mark) => found.has(mark));
    return isInPlace || byText.some((mark) => found.has(mark)) ? { item, text: message.content, isInPlace } : [];
  });
  // A text that was said anew since its erasure is part of later histories, and must stay in them.
  const sayers = await sessionsSaying(
    view,
    matches.map(({ text }) => text).filter((text) => text.trim() !== ''),
  );
  const isSaidAnew = ({ text, isInPlace }: (typeof matches)[number]) =>
    sayers.get(text)?.some(({ session_id }) => !isInPlace || session_id === sessionId);
  return new Set(matches.filter((match) => !isSaidAnew(match)).map(({ item }) => item));
}

/** Gives, by text, the sessions that have a message of that text which is not erased. */
async function sessionsSaying(view: View, texts: readonly string[]) {
  const ids = await view.payloads.idsOf(texts);
  const live = messagesOf(view).clearSelect().select(['session_id', 'content_id']).where('erased_seq', 'is', null);
  const rows = await selectIn(ids, (batch) => live.distinct().where('content_id', 'in', batch).execute());
  const textOf = await view.payloads.get(ids);
  return groupBy(rows, ({ content_id }) => textOf(content_id));
}
