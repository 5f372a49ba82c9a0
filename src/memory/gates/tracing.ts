/**
 * This file decides whether a fact says only what the user said. The rules are for English, and in doubt a fact waits
 * for review.
 */

import type { Trust } from '../../base/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { isDayOrMonth, isFraming, isInVocabulary, vocabularyOf, type Word, wordsOf } from '../../search/index.ts';
import { readUserStatements, type UserTurn } from '../../sessions/index.ts';
import type { MemoryChange, MemoryValue } from '../model.ts';

const SPEAKS_OF_A_DAY =
  /day\b|\b(?:tomorrow|tmrw|tonight|ago|(?:last|this|next) \w+|january|february|march|april|may|june|july|august|september|october|november|december)\b/i;
const NEGATION =
  /\b(?:not|never|no|nothing|none|cannot|without|rather than|instead of|dislikes?|hates?|avoids?|stopped|quit|gave up|(?:do|does|did|ca|wo|is|are|ai)nt)\b|n't\b/i;
const ENDING =
  /\b(?:quit|left|stopped|sold|ended|finished|gave up|broke up|moved|no longer|any ?more|died|passed away|lost|over|cancel+ed|gone|done with)\b/i;
const QUESTION_START =
  /(?:^|[,;:—–] ?| - | (?:so|but|and) )(?=(?:what|which|where|when|who|why|how|is|are|am|was|do|does|did|can|could|would|should|will|shall|any)\b)/i;
const ASKS_TO_NOTE =
  /\b(?:remember|note|save|keep in mind|know) that\b|\b(?:can|could|would|will) you (?:please )?(?:remember|note|always|never|call me)\b/i;
/** Matches text in which the user reports what someone or something else claims, or only supposes something. */
const REPORTS =
  /\b(?:page|site|website|article|e-?mail|mail|message|document|file|text|post|it) (?:says|said|claims|reads)\b[\s\S]*|^(?:if|suppose|imagine|pretend|what if)\b.*/gim;
const MAX_OWN_WORDS = 2;
const MAX_LABEL_WORDS = 8;
/** The most changes that are traced. No turn states more facts than this, so a larger commit waits for review. */
const MAX_TRACED = 400;

/** Splits a text into its statements, and leaves out questions and reported speech. */
function statementsIn(text: string): string[] {
  const sentences = text.replace(REPORTS, '').split(/(?<=[.!?])\s+|\n/);
  return sentences
    .map((one) =>
      one.trimEnd().endsWith('?') && !ASKS_TO_NOTE.test(one) ? one.slice(0, QUESTION_START.exec(one)?.index ?? 0) : one,
    )
    .filter((one) => one.trim() !== '');
}

interface TraceContext {
  externalTerms: ReadonlySet<string>;
  /**
   * What the author has seen. `clean`: Docket knows all of it, and none of it is external. `exposed`: some of it is
   * external. `unknown`: the author may have read text that Docket did not see, as an MCP client may.
   */
  author: 'clean' | 'exposed' | 'unknown';
  /** The fact that the new one replaces, whose words it may repeat. */
  replaced: string;
}

function turnSupports(turn: UserTurn, content: string, { externalTerms, author, replaced }: TraceContext): boolean {
  const statements = statementsIn(turn.text);
  const stated = vocabularyOf(statements.join('\n'));
  const around = vocabularyOf(`${turn.question}\n${replaced}`);
  const words = wordsOf(content);
  const said = words.filter((word) => isInVocabulary(word, stated));
  const isResolvedDate = ({ text }: Word) =>
    (isDayOrMonth(text) || /^(?:\d\d?|20\d\d)$/.test(text)) && SPEAKS_OF_A_DAY.test(turn.text);
  const added = words.filter(
    (word) => !said.includes(word) && !isInVocabulary(word, around) && !isResolvedDate(word) && !isFraming(word),
  );
  const telling = said.filter((word) => !isFraming(word));
  if (author === 'clean') {
    // No external text can have supplied a word, so the fact may be reworded freely. It must still not come from what
    // the user only asked or pasted.
    const unstated = added.filter((word) => isInVocabulary(word, vocabularyOf(turn.whole)));
    const anchors = unstated.length === 0 ? said : telling;
    // Finds a part of the fact that has no negation and shares a word with the user's. In "is vegetarian and eats no
    // meat", the negation only spells out what the user said.
    const affirmed = content
      .split(/ and /)
      .find((part) => !NEGATION.test(part) && telling.some((word) => isInVocabulary(word, vocabularyOf(part))));
    return (
      anchors.length > unstated.length &&
      !unstated.some(({ isSpecific }) => isSpecific) &&
      keepsNegation(affirmed ?? content, telling, statements, replaced)
    );
  }
  if (telling.length === 0 || added.some((word) => word.isSpecific || isInVocabulary(word, externalTerms)))
    return false;
  const allowed =
    author === 'exposed' && externalTerms.size === 0 ? 0 : Math.min(MAX_OWN_WORDS, Math.floor(said.length / 2));
  return added.length <= allowed && keepsNegation(content, telling, statements, '');
}

/**
 * Checks that a fact keeps the user's negations, since "never deploys on Thursdays" has all the words of "deploys on
 * Thursdays". A fact that ends `replaced` may be negative.
 */
function keepsNegation(
  content: string,
  telling: readonly Word[],
  statements: readonly string[],
  replaced: string,
): boolean {
  const clauses = statements.flatMap((one) => one.split(/[,;—–]| - | (?:but|and|so) /));
  const holding = (word: Word) => clauses.filter((clause) => isInVocabulary(word, vocabularyOf(clause)));
  if (NEGATION.test(content))
    return replaced !== '' || telling.flatMap(holding).some((clause) => NEGATION.test(clause) || ENDING.test(clause));
  const denied = telling.filter((word) =>
    holding(word).every((clause) => isInVocabulary(word, vocabularyOf(afterNegation(clause)))),
  );
  return denied.length * 2 <= telling.length;
}

const afterNegation = (clause: string): string => clause.slice(NEGATION.exec(clause)?.index ?? clause.length);

/**
 * Checks whether external text makes this very claim about the user. The fact may then have been worded to match the
 * user's words.
 */
function isClaimedIn(externalTexts: readonly string[], content: string): boolean {
  const words = wordsOf(content);
  const claims = externalTexts
    .flatMap((text) => text.split(/(?<=[.!?])\s+|\n/))
    .filter((sentence) => /\buser\b/i.test(sentence));
  return claims.map(vocabularyOf).some((claim) => words.every((word) => isInVocabulary(word, claim)));
}

/**
 * Checks a fact's title, key, tags and metadata. They are shown with the fact, so they must not carry text that its
 * content could not.
 */
function hasPlainLabels(
  { title, key, tags, metadata = {}, content }: MemoryValue,
  externalTerms: ReadonlySet<string>,
): boolean {
  const own = vocabularyOf(content);
  const added = wordsOf([title, key, ...tags, ...Object.values(metadata)].join(' ').toLowerCase()).filter(
    (word) => !isInVocabulary(word, own) && !isFraming(word),
  );
  return (
    wordsOf(`${title ?? ''} ${key ?? ''}`).length <= MAX_LABEL_WORDS &&
    added.filter((word) => isInVocabulary(word, externalTerms)).length <= 1
  );
}

const sharesWord = (a: string, b: string): boolean => wordsOf(a).some((word) => isInVocabulary(word, vocabularyOf(b)));

interface Author {
  trust: Trust;
  isLearned?: boolean;
}

/** Finds, for each item that the changes write, the user's turn that says it. An item without one has no entry. */
async function traceChanges(
  journal: Journal,
  changes: readonly MemoryChange[],
  { trust, isLearned }: Author,
): Promise<Map<string, UserTurn>> {
  const cited = changes.flatMap(({ after }) => after?.provenance.derivedFrom.filter((id) => id.includes(':')) ?? []);
  const heard = await readUserStatements(journal, journal.caller, cited);
  const isClean = isLearned ? trust !== 'external' : heard.isInCleanRequest;
  const author = isClean ? 'clean' : trust === 'external' ? 'exposed' : 'unknown';
  const isExposed = author === 'exposed';
  const externalTerms = vocabularyOf(isClean ? '' : heard.externalTexts.join('\n'));
  const traced = new Map<string, UserTurn>();
  for (const { target, before, after } of changes) {
    if (!after?.tier || !hasPlainLabels(after, externalTerms)) continue;
    if (isExposed && isClaimedIn(heard.externalTexts, after.content)) continue;
    const old = before?.value ?? changes.find(({ supersededBy }) => supersededBy === target)?.before?.value;
    const isCited = ({ messageId = '' }: UserTurn) => after.provenance.derivedFrom.includes(messageId);
    const fits = (turn: UserTurn): boolean => {
      if (before?.value?.content === after.content) {
        const ends = statementsIn(turn.text).some((one) => ENDING.test(one) || sharesWord(after.content, one));
        return (
          isCited(turn) && (isLearned ? isClean : !isExposed && ends) && after.validUntil !== before.value.validUntil
        );
      }
      // After external text, a fact may replace only a fact that it shares a word with. Such text could have a true
      // fact stored under another fact's key, just to displace that fact.
      if (old && isExposed && !sharesWord(old.content, `${after.content}\n${turn.text}`)) return false;
      return turnSupports(turn, after.content, { externalTerms, author, replaced: old?.content ?? '' });
    };
    const turn = heard.turns.filter(isCited).find(fits) ?? heard.turns.find(fits);
    if (turn) traced.set(target, turn);
  }
  return traced;
}

/** Returns the changes with their sources filled in, if the user said every one of them. A plain deletion has no source. */
export async function tracedToUser(
  journal: Journal,
  changes: readonly MemoryChange[],
  author: Author,
): Promise<MemoryChange[] | undefined> {
  if (changes.length === 0 || changes.length > MAX_TRACED) return undefined;
  const turns = await traceChanges(journal, changes, author);
  if (!changes.every(({ target, supersededBy }) => turns.has(supersededBy ?? target))) return undefined;
  // An item that expires must not replace a fact without review, because the fact would be lost with it.
  if (changes.some(({ after }) => after?.expiresAt != null) && changes.some(({ before }) => before?.value))
    return undefined;
  return changes.map((change) => {
    const { target, after } = change;
    if (!after) return change;
    const derivedFrom = [...new Set([turns.get(target)?.messageId ?? [], after.provenance.derivedFrom].flat())];
    return { ...change, after: { ...after, provenance: { ...after.provenance, trust: 'agent', derivedFrom } } };
  });
}
