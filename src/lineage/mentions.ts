/** Finds everything that a profile stores about a subject. It reads every text, because the search index omits some. */

import { batches, countTerms, DocketError, STOP_WORDS, splitWords, tryParseJson } from '../base/index.ts';
import { storedPackets } from '../context/index.ts';
import { documentPayloads } from '../documents/index.ts';
import { storedAttachments, type View } from '../ledger/index.ts';
import { blockNameOf, commitMessages, type StoredTarget, storedTargets } from '../memory/index.ts';
import { isFraming, isInVocabulary, passagesOf, vocabularyOf, wordsOf } from '../search/index.ts';
import { messageId, payloadsOf, storedMessages } from '../sessions/index.ts';
import { titlesAndHashes } from './entries.ts';
import { withDescendants } from './erasure-plan.ts';

export interface Mentions {
  /** The items that mention the subject, and those derived from a matching item or message. */
  items: string[];
  messages: string[];
  /** The blocks that mention the subject. They are only reported, because a block also holds unrelated text. */
  blocks: string[];
  /** Maps the id of each matching item and message to the payload id of its text. */
  textIds: Map<string, number>;
  /** The facts to keep, because they came from an unrelated part of a matching message. */
  spared: Set<string>;
}

const TEXTS_PER_READ = 500;
/** Words that people put around the subject, as in "everything I said about my job". They are ignored. */
const FILLER = new Set(countTerms('everything anything stuff thing told said mention know user fact please').keys());

/** Splits a subject into its significant words, and returns the search terms of each word. */
export function subjectOf(about: string): string[][] {
  const words = splitWords(about.replaceAll('’', "'")).filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  const subject = words
    .map((word) => [...countTerms(word).keys()])
    .filter((terms) => terms.some((term) => !FILLER.has(term)));
  if (subject.length > 0) return subject;
  throw new DocketError('invalid_input', `"${about}" names nothing to forget`, {
    hint: 'Give a word that it contains, such as a name. To erase a whole profile, use: docket erase profile NAME',
  });
}

/**
 * Checks whether one passage of the text, together with the next, contains every word of the subject. Words that are
 * further apart in a long text are probably about different things.
 */
export const mentions = (text: string, subject: readonly string[][]): boolean =>
  passagesOf(text).some(({ start }, at, all) => {
    const held = countTerms(text.slice(start, (all[at + 1] ?? all[at])?.stop));
    return subject.every(
      (terms) =>
        held.has(terms.at(-1) ?? '') &&
        (terms.length === 1 || isCompound(terms) || terms.every((term) => held.has(term))),
    );
  });

/**
 * Checks whether a word's terms come from a compound such as "McDonald". Its last term is the whole word, so matching
 * that term is enough.
 */
const isCompound = (terms: readonly string[]): boolean => terms.every((term) => /^[a-z\d]+$/.test(term));

/** Joins the values in a JSON document into plain text, without the field names and escapes that nobody wrote. */
export function wordsOfJson(value: unknown): string {
  return typeof value === 'object' && value !== null
    ? Object.values(value).map(wordsOfJson).join('\n')
    : String(value ?? '');
}

async function payloadsMentioning(
  view: View,
  ids: Iterable<number>,
  subject: readonly string[][],
): Promise<Set<number>> {
  const found = new Set<number>();
  for (const batch of batches([...new Set(ids)], TEXTS_PER_READ))
    for (const { id, body } of await view.payloads.rows(batch)) {
      const text = body?.toString() ?? '';
      if (mentions(text.startsWith('{"') ? wordsOfJson(tryParseJson(text) ?? text) : text, subject)) found.add(id);
    }
  return found;
}

const CLAUSE_END = /[.!?;]\s|\n|,? (?:and|but) /;

function sharesWord(text: string, other: string): boolean {
  const vocabulary = vocabularyOf(other);
  return wordsOf(text).some((word) => !isFraming(word) && isInVocabulary(word, vocabulary));
}

/** Finds the items, messages and blocks that are about a subject, including replies and derived items. */
export async function mentionsOf(view: View, subject: readonly string[][]): Promise<Mentions> {
  const [rows, targets] = [await storedMessages(view), await storedTargets(view)];
  const idOf = (row: (typeof rows)[number]) => messageId(row.session_id, row.number);
  const payloads = await payloadsMentioning(
    view,
    [...rows.flatMap(payloadsOf), ...targets.flatMap((one) => one.payloads)],
    subject,
  );
  const holders = targets.filter((one) => !one.isRequestToForget && one.payloads.some((id) => payloads.has(id)));
  const facts = holders.filter(({ target }) => blockNameOf(target) === undefined);
  // A fact may use other words than its message, as "medication" does for "I take lithium", so a matching fact's source
  // messages match too. Episodes are excluded, because they cite many unrelated messages.
  const sources = new Set(facts.flatMap(({ derivedFrom, isEpisode }) => (isEpisode ? [] : derivedFrom)));
  const named = rows.filter((row) => sources.has(idOf(row)) || payloadsOf(row).some((id) => payloads.has(id)));
  const askedIn = new Map(
    named.filter(({ role }) => role === 'user').map((row) => [messageId(row.session_id, row.number + 1), row]),
  );
  const replies = rows.filter((row) => row.role === 'assistant' && askedIn.has(idOf(row)));
  const byId = new Map(named.map((row) => [idOf(row), row]));
  const siblings = targets.filter(
    (one) => !one.isEpisode && !holders.includes(one) && one.derivedFrom.some((id) => byId.has(id)),
  );
  const textOf = await view.payloads.get([
    ...[...named, ...replies].map(({ content_id }) => content_id),
    ...siblings.flatMap((one) => one.payloads),
  ]);

  // A reply that repeats a word of the user's message is about the same subject, even if it does not name it.
  const echoes = replies.filter((row) =>
    sharesWord(textOf(row.content_id), textOf(askedIn.get(idOf(row))?.content_id ?? 0)),
  );
  const isAboutSomethingElse = ({ payloads, derivedFrom }: StoredTarget): boolean => {
    const clauses = derivedFrom
      .flatMap((id) => byId.get(id) ?? [])
      .flatMap(({ content_id }) => textOf(content_id).split(CLAUSE_END));
    const own = clauses.filter((clause) => sharesWord(textOf(payloads.at(-2) ?? 0), clause));
    return own.length > 0 && !own.some((clause) => mentions(clause, subject));
  };
  const spared = new Set(siblings.filter(isAboutSomethingElse).map(({ target }) => target));
  const messages = [...new Set([...named, ...echoes])].sort((a, b) => a.id - b.id);
  const erasedIds = withDescendants(
    [...messages.map(idOf), ...facts.map(({ target }) => target)],
    targets.filter(({ target }) => !spared.has(target)),
  );
  const items = targets.filter(({ target }) => erasedIds.has(target));
  return {
    items: items.map(({ target }) => target),
    messages: messages.map(idOf),
    blocks: holders.flatMap(({ target }) => blockNameOf(target) ?? []),
    textIds: new Map([
      ...items.map(({ target, payloads }): [string, number] => [target, payloads.at(-2) ?? 0]),
      ...messages.map((row): [string, number] => [idOf(row), row.content_id]),
    ]),
    spared,
  };
}

/** Finds the other texts that mention the subject: titles, commit messages, and the parts of packets and runs. */
export async function otherMentionsOf(view: View, subject: readonly string[][]): Promise<Set<number>> {
  const ids = [
    ...(await titlesAndHashes(view)).map(({ payload }) => payload),
    ...(await commitMessages(view)).map(({ message_id }) => message_id),
    ...[...(await storedPackets(view)), ...(await storedAttachments(view))].flatMap(({ payloads }) => payloads),
  ];
  return payloadsMentioning(view, ids, subject);
}

/** Finds the documents that mention the subject in any of their versions. */
export async function documentsMentioning(
  view: View,
  subject: readonly string[][],
): Promise<{ id: string; name: string }[]> {
  const all = (await documentPayloads(view)).map(({ texts, labels, ...rest }) => ({
    ...rest,
    ids: [...texts, ...labels],
  }));
  const payloads = await payloadsMentioning(
    view,
    all.flatMap(({ ids }) => ids),
    subject,
  );
  const found = all.filter(({ ids }) => ids.some((id) => payloads.has(id)));
  const textOf = await view.payloads.get(found.map(({ nameId }) => nameId));
  return found.map(({ id, nameId }) => ({ id, name: textOf(nameId) }));
}
