import { groupBy } from '../../base/index.ts';
import { spokenText } from '../../context/index.ts';
import type { View } from '../../ledger/index.ts';
import { type Corpus, dropVectors, type Embeddable } from '../../search/index.ts';
import { selectIn } from '../../store/index.ts';
import { type MessageRow, messagesOf, readMessages, spokenMessages, toolResults } from '../message-store.ts';
import { type Message, messageId } from '../model.ts';

/**
 * Returns the preceding turn's text, to be embedded with a message. "Yes, last May" means little without the question.
 */
const leadFrom = (before: Message | undefined): string | undefined =>
  before && before.role !== 'tool' && !before.erased && !before.localOnly ? spokenText(before) || undefined : undefined;

/** Reads the messages that come `step` turns after these, or before them if `step` is negative. */
async function shifted(view: View, rows: readonly MessageRow[], step: number): Promise<MessageRow[]> {
  const found: MessageRow[][] = [];
  for (const [sessionId, own] of groupBy(rows, (row) => row.session_id)) {
    const numbers = own.map(({ number }) => number + step);
    const ofSession = messagesOf(view).where('session_id', '=', sessionId);
    found.push(await selectIn(numbers, (batch) => ofSession.where('number', 'in', batch).execute()));
  }
  return found.flat();
}

const read: Corpus['read'] = async (view, owners) => {
  const rows = await selectIn(owners, (batch) => messagesOf(view).where('id', 'in', batch).execute());
  const earlier = new Map((await readMessages(view, await shifted(view, rows, -1))).map((one) => [one.id, one]));
  const embeddable = ({ role, content, name, localOnly, sessionId, seq }: Message): Embeddable => ({
    text: spokenText({ role, content }),
    label: name,
    localOnly,
    lead: leadFrom(earlier.get(messageId(sessionId, seq - 1))),
  });
  return new Map((await readMessages(view, rows)).map((message, at) => [rows[at]?.id ?? 0, embeddable(message)]));
};

export const SPOKEN_MESSAGES: Corpus = { collectionOf: spokenMessages, read };
export const TOOL_RESULTS: Corpus = { collectionOf: toolResults, read };

/**
 * Drops the vectors of the messages that follow erased ones, since each includes the end of its predecessor. They are
 * rebuilt when they are needed.
 */
export async function dropVectorsAfter(view: View, erased: readonly MessageRow[]): Promise<void> {
  const owners = (await shifted(view, erased, 1)).map(({ id }) => id);
  for (const { collectionOf } of [SPOKEN_MESSAGES, TOOL_RESULTS])
    await dropVectors(view, await collectionOf(view).rowsOf(owners));
}
