/** This file chooses the messages that may answer a question. A greeting or an unrelated question gets none. */
import { groupBy, type TimeZone } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { type Collection, isRelevant, type Question } from '../../search/index.ts';
import { belongsTo, messagesAround } from './by-time.ts';
import { gatherMessages, type RecalledMessage, type RecallOptions } from './gather.ts';
import { standingInstructions } from './instructions.ts';
import { speakersIn } from './speakers.ts';

export async function messagesAnswering(
  view: View,
  collections: readonly Collection[],
  question: Question,
  reach: RecallOptions & { scopes: readonly string[]; zone: TimeZone },
): Promise<RecalledMessage[]> {
  const { subject, period, query } = question;
  const searches = subject.length > 0;
  // The standing instructions and the period's messages are read in parallel with the matches, so that they cost no extra
  // round trips.
  const [matches, instructions, ofPeriod] = await Promise.all([
    searches ? gatherMessages(view, collections, query, reach) : [],
    searches ? standingInstructions(view, reach.scopes) : [],
    period && (!searches || !question.isGeneral) ? messagesAround(view, period, reach.scopes) : undefined,
  ]);
  // A question that names a speaker is treated as personal, because it is about the conversation although it has no
  // "I".
  const asked = speakersIn(query, matches).length > 0 ? { ...question, isGeneral: false, isPersonal: true } : question;
  const related = relatedAmong(matches, asked, reach.turns);
  const found = new Map(related.map((one) => [one.row.id, one]));
  const add = (more: readonly RecalledMessage[]) => {
    for (const one of more) if (!found.has(one.row.id)) found.set(one.row.id, one);
  };

  if (period && (subject.length === 0 || !asked.isGeneral)) {
    add(ofPeriod ?? (await messagesAround(view, period, reach.scopes)));
    const inPeriod: RecalledMessage[] = [];
    for (const one of found.values())
      if (await belongsTo(one, period, reach.zone, view)) inPeriod.push({ ...one, isInPeriod: true });
    // Only the period's messages are returned for a question with no subject, or one about a relative date in the past.
    // "What did I eat last Tuesday?" must not get another Tuesday's meal.
    if (subject.length === 0 || (period.isRelative && question.isAboutPast && inPeriod.length > 0)) return inPeriod;
    const matched = new Set(related.map(({ row }) => row.id));
    for (const id of found.keys()) if (!matched.has(id)) found.delete(id);
    for (const one of inPeriod) found.set(one.row.id, one);
  }
  if (related.length > 0) add(instructions);
  return [...found.values()];
}

/**
 * Filters the matches, and returns none unless at least one is relevant to the question. A general question needs a
 * shared word, because among many messages one is always close in meaning by chance.
 */
function relatedAmong(
  matches: readonly RecalledMessage[],
  question: Question,
  turns: number,
): readonly RecalledMessage[] {
  const byWords = (hits: RecalledMessage['hits']) => hits.map(({ similarity: _, isClose: __, ...hit }) => hit);
  if (!matches.some(({ hits }) => isRelevant(question, question.isGeneral ? byWords(hits) : hits))) return [];
  if (question.isPersonal) return matches;
  const clear = groupBy(
    matches.filter(({ hits }) => hits.some(({ terms, isClose }) => terms.length > 0 || isClose)),
    ({ row }) => row.session_id,
  );
  return matches.filter(({ row }) =>
    clear.get(row.session_id)?.some((other) => Math.abs(row.number - other.row.number) <= turns),
  );
}
