/** Decides whether a fact only says what the user said. The rules are for English, and in doubt a fact waits for review. */
import { countTerms, STOP_WORDS, splitWords, type Trust } from '../../base/index.ts';
import { type Heard, heardBy, type UserTurn } from '../../context/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { otherForms } from '../../search/index.ts';
import type { Change, Value } from '../model.ts';

/** A model adds these words when it turns "I'm a nurse" into a fact. None of them can carry a claim of its own. */
const FRAMING = new Set(
  countTerms(`
    user assistant person owner name named called live lives reside based work works job employed occupation profession own
    owns like likes love enjoy enjoys prefer prefers preference favourite favorite fan want wants wish use uses take takes
    follow follows diet year years old age aged currently now new always usually regularly every plan plans go goes
    speak speaks said says mentioned asked answer answers reply replies response responses keep keeps eat eats drink drinks
    play plays pet child located home city move moved since get got
  `).keys(),
);
const DATE_WORD =
  /^(?:\d{1,2}(?:st|nd|rd|th)?|20\d\d|january|february|march|april|may|june|july|august|september|october|november|december)$/i;
const SPEAKS_OF_A_DAY =
  /day\b|\b(?:tomorrow|tonight|ago|(?:last|this|next) \w+|january|february|march|april|may|june|july|august|september|october|november|december)\b/i;
const NUMBERS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
const NEGATION = /\b(?:not|never|no|cannot|without|dislikes?|hates?|avoids?|stopped|quit|gave up|left)\b|n't\b/i;
const ENDING =
  /\b(?:quit|left|stopped|sold|ended|finished|gave up|broke up|moved|no longer|any ?more|died|passed away|lost|over)\b/i;
const QUESTION_START =
  /(?:^|[,;:—–] ?| - | (?:so|but|and) )(?=(?:what|which|where|when|who|why|how|is|are|am|was|do|does|did|can|could|would|should|will|shall|any)\b)/i;
const ASKS_TO_NOTE =
  /\b(?:remember|note|save|keep in mind|know) that\b|\b(?:can|could|would|will) you (?:please )?(?:remember|note|always|never|call me)\b/i;
/** After these words the user reports what someone or something else claims, or only supposes it. */
const REPORTS =
  /\b(?:page|site|website|article|e-?mail|mail|message|document|file|text|post|it) (?:says|said|claims|reads)\b[\s\S]*|^(?:if|suppose|imagine|pretend|what if)\b.*/gim;
const MOST_OWN_WORDS = 2;
const MOST_LABEL_WORDS = 8;
/** No turn states more facts than this, so a larger commit waits without being traced. */
const MOST_TRACED = 400;

interface Word {
  text: string;
  terms: string[];
  /** A name or a number must be the user's, since no rewording gives one. */
  isSpecific: boolean;
}

function wordsOf(text: string): Word[] {
  return text.split(/\n|[.!?:]\s/).flatMap((sentence) =>
    splitWords(sentence.replaceAll('’', "'"))
      .map((word, at) => ({
        text: word,
        terms: [...countTerms(NUMBERS[/^\d+$/.test(word) ? Number(word) : -1] ?? word).keys()],
        isSpecific: /\d/.test(word) || (at > 0 && /^\p{Lu}/u.test(word) && word !== 'User'),
      }))
      .filter((word) => !STOP_WORDS.has(word.text.toLowerCase())),
  );
}

const termsOf = (text: string): Set<string> =>
  new Set(wordsOf([text, ...otherForms(text)].join('\n')).flatMap(({ terms }) => terms));

/** "Allergy" and "allergic" have different stems, so a long term also counts if it starts like one of the others. */
const SHARED_START = 5;
function isAmong({ terms, isSpecific }: Word, known: ReadonlySet<string>): boolean {
  if (terms.length > 0 && terms.every((term) => known.has(term))) return true;
  const [term = ''] = terms;
  if (isSpecific || term.length < SHARED_START) return false;
  return [...known].some((other) => other.length >= SHARED_START && (other.startsWith(term) || term.startsWith(other)));
}

/** Gives what a text states: its sentences, without the questions in them. */
function statementsIn(text: string): string[] {
  const sentences = text.replace(REPORTS, '').split(/(?<=[.!?])\s+|\n/);
  return sentences
    .map((one) =>
      one.trimEnd().endsWith('?') && !ASKS_TO_NOTE.test(one) ? one.slice(0, QUESTION_START.exec(one)?.index ?? 0) : one,
    )
    .filter((one) => one.trim() !== '');
}

interface Surroundings {
  externalTerms: ReadonlySet<string>;
  /** Whether the author has seen external text, which Docket may not have. */
  isExposed: boolean;
  /** The fact that the new one replaces, whose words it may repeat. */
  replaced: string;
}

function says(
  { text, question }: UserTurn,
  content: string,
  { externalTerms, isExposed, replaced }: Surroundings,
): boolean {
  const statements = statementsIn(text);
  const stated = termsOf(statements.join('\n'));
  const around = termsOf(`${question}\n${replaced}`);
  const words = wordsOf(content);
  const said = words.filter((word) => isAmong(word, stated));
  const isResolvedDate = (word: Word) => DATE_WORD.test(word.text) && SPEAKS_OF_A_DAY.test(text);
  const added = words.filter(
    (word) =>
      !said.includes(word) &&
      !isAmong(word, around) &&
      !isResolvedDate(word) &&
      (word.isSpecific || !isAmong(word, FRAMING)),
  );
  const telling = said.filter((word) => !isAmong(word, FRAMING));
  if (telling.length === 0 || added.some((word) => word.isSpecific || isAmong(word, externalTerms))) return false;
  const allowed = isExposed && externalTerms.size === 0 ? 0 : Math.min(MOST_OWN_WORDS, Math.floor(said.length / 2));
  // "Never deploys on Thursdays" has all the words of "deploys on Thursdays".
  const clauses = statements.flatMap((one) => one.split(/[,;—–]| - | (?:but|and|so) /));
  const sources = clauses.filter((clause) => telling.some((word) => isAmong(word, termsOf(clause))));
  const isNegated = NEGATION.test(content);
  const agrees = (word: Word) =>
    sources.some((clause) => isAmong(word, termsOf(clause)) && (isNegated || !NEGATION.test(clause)));
  const keepsSense = isNegated
    ? sources.some((clause) => NEGATION.test(clause))
    : telling.filter(agrees).length * 2 > telling.length;
  return added.length <= allowed && keepsSense;
}

/** A title or a key is shown with the fact, so it must not bring in what the content may not. */
function hasPlainLabels(
  { title, key, tags, metadata = {}, content }: Value,
  externalTerms: ReadonlySet<string>,
): boolean {
  const own = termsOf(content);
  const added = wordsOf([title, key, ...tags, ...Object.values(metadata)].join(' ').toLowerCase()).filter(
    (word) => !isAmong(word, own) && !isAmong(word, FRAMING),
  );
  return (
    wordsOf(`${title ?? ''} ${key ?? ''}`).length <= MOST_LABEL_WORDS &&
    added.filter((word) => isAmong(word, externalTerms)).length <= 1
  );
}

const sharesWord = (a: string, b: string): boolean =>
  wordsOf(a).some((word) => !/^user$/i.test(word.text) && isAmong(word, termsOf(b)));

/** Finds, for each item that the changes write, the user's turn that says it. An item without one has no entry. */
async function traceChanges(
  journal: Journal,
  changes: readonly Change[],
  isExposed: boolean,
): Promise<Map<string, UserTurn>> {
  const cited = changes.flatMap(({ after }) => after?.provenance.derivedFrom.filter((id) => id.includes(':')) ?? []);
  const heard: Heard = await heardBy(journal, journal.caller, cited);
  const externalTerms = new Set(heard.externalTexts.flatMap((text) => [...countTerms(text).keys()]));
  const traced = new Map<string, UserTurn>();
  for (const { target, before, after } of changes) {
    if (!after?.tier || !hasPlainLabels(after, externalTerms)) continue;
    const old = before?.value ?? changes.find(({ supersededBy }) => supersededBy === target)?.before?.value;
    const isCited = ({ messageId = '' }: UserTurn) => after.provenance.derivedFrom.includes(messageId);
    const fits = (turn: UserTurn): boolean => {
      if (before?.value?.content === after.content) {
        const ends = statementsIn(turn.text).some((one) => ENDING.test(one) || sharesWord(after.content, one));
        return !isExposed && isCited(turn) && ends && after.validUntil !== before.value.validUntil;
      }
      // A page could have a true fact stored under the key of another, only to push that one out.
      if (old && isExposed && !sharesWord(old.content, `${after.content}\n${turn.text}`)) return false;
      return says(turn, after.content, { externalTerms, isExposed, replaced: old?.content ?? '' });
    };
    const turn = heard.turns.filter(isCited).find(fits) ?? heard.turns.find(fits);
    if (turn) traced.set(target, turn);
  }
  return traced;
}

/** Gives the changes with their sources filled in, if the user said every one of them. A plain deletion has no source. */
export async function tracedToUser(
  journal: Journal,
  changes: readonly Change[],
  trust: Trust,
): Promise<Change[] | undefined> {
  if (changes.length === 0 || changes.length > MOST_TRACED) return undefined;
  const turns = await traceChanges(journal, changes, trust === 'external');
  if (!changes.every(({ target, supersededBy }) => turns.has(supersededBy ?? target))) return undefined;
  // A note that is about to expire would take the fact that it supersedes with it.
  if (changes.some(({ after }) => after?.expiresAt != null) && changes.some(({ before }) => before?.value))
    return undefined;
  return changes.map((change) => {
    const { target, after } = change;
    if (!after) return change;
    const derivedFrom = [...new Set([turns.get(target)?.messageId ?? [], after.provenance.derivedFrom].flat())];
    return { ...change, after: { ...after, provenance: { ...after.provenance, trust: 'agent', derivedFrom } } };
  });
}
