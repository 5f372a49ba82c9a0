/**
 * This file analyses a task's text without a model: its subject, whom it is about, and which time. The rules are for
 * English.
 */
import { countTerms, DAY, STOP_WORDS, splitWords, type TimeRange } from '../base/index.ts';
import { type DatePhrase, datesIn, type LocalTime, MAY_HOLD_DATE } from './dates.ts';
import type { Hit } from './search.ts';
import { otherForms } from './word-forms.ts';

export interface Question {
  /**
   * The text to search for. Relative dates such as "last Tuesday" are removed, because they meant another day in the
   * stored texts.
   */
  query: string;
  /** The search terms of each word that names the question's subject. A greeting has none. */
  subject: string[][];
  /** The search terms of the capitalised words, which are probably names. */
  names: string[];
  /**
   * Whether the question is about the world in general, and not about the user, the conversation or the current work.
   */
  isGeneral: boolean;
  /** Whether the user speaks of themselves, outside any project. */
  isPersonal: boolean;
  /** Whether the question is about the user as a whole, as "What do you know about me?" is. */
  isAboutUser: boolean;
  /** Whether the user asks for a fact about themselves, and not for advice or work. */
  asksOwnFact: boolean;
  isAboutPast: boolean;
  /** Whether the question asks for a summary or a timeline of a whole topic. */
  asksForOverview: boolean;
  period: (TimeRange & Pick<DatePhrase, 'isRelative'>) | undefined;
}

const termSet = (words: string): ReadonlySet<string> => new Set(countTerms(words).keys());

const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

const SMALL_TALK = wordSet(`
  hi hello hey hiya heya howdy yo sup greetings hola ola olá bonjour hallo ciao good morning afternoon evening night goodnight
  bye goodbye later thanks thank thx ty ta cheers gracias merci danke obrigado obrigada appreciate appreciated welcome sorry ok
  okay k kk alright sure yes yeah yep yup nope nah lol haha hahaha hehe hmm wow oh ah ugh meh omg cool nice great awesome perfect
  lovely fine brilliant excellent wonderful amazing neat interesting right well really gotcha sounds sense worries nevermind joke
  helpful anyway bored glad agreed exactly noted understood cya brb enough doing going
`);
/**
 * These words are small talk only next to a word of `SMALL_TALK` or "you". On its own, "meeting" or "testing" may be a
 * real subject.
 */
const BESIDE_SMALL_TALK = wordSet(`
  lot got makes care problem mind never see talk talking chat chatting day weekend go hope friend buddy mate back long time
  funny fun help best still meet meeting pleasure away busy tired happy checking testing anyone awake soon dear love true fair
  sweet bit ready start done wait hold sec second minute moment question ask bless luck enjoy sleep dreams legend star take
`);
/** These words occur in questions on any subject, so they are not part of the subject. */
const GENERIC_QUESTION_WORDS = termSet(`
  tell know remember recall remind say said mention happen thing anything something everything nothing stuff one get give
  let like need want think many now today tonight yesterday tomorrow ago last before after since during out us
  talk discuss up please
`);

/**
 * Everyday words, which show no relevance when a text shares them with a general question. "How do magnets work?" is
 * not about the user's job.
 */
const EVERYDAY = termSet(
  'work make made use name call mean go come take find start put look live long old new good best first people day year time way',
);

const WITHOUT_APOSTROPHE =
  /\b(what|how|who|where|when|that|there|i(?=m\b|ve\b)|you(?=re\b))(s|m|ve|re)\b(?<!whore|whom|whose)/gi;
/**
 * Matches a general question. A fragment such as "Launch date?", or a question whether something is "still" true, is
 * about the user's own affairs instead.
 */
const WORLD_QUESTION =
  /^\W*(?:(?:at|in|on|for|to|by|from) )?(?:what|which|where|when|who|why|how|is|are|does|do|did|can|could|tell|list|name|explain|define|describe|translate|convert|calculate)\b(?!.*\bstill\b)/i;
const OWN_QUESTION = /\b(?:what|which|where|when|who|why)\b[^.?!]{0,80}\b(?:i|my|we|our)\b/i;
const PERSONAL = /\b(?:i|me|my|mine|myself|we|us|our|you (?:said|told|gave|wrote|\w{3,}ed)|did you|the user)\b/i;
/** These phrases contain "I" or "me" without being about the speaker. */
const GENERIC_SPEAKER = /\b(?:how (?:do|can|would|should) i|(?:tell|give|show|write|teach|help) me)\b/gi;
const ASKS =
  /\?|^\W*(?:what|which|where|when|who|why|how|did|tell|list|show|remind|recap|summari[sz]e|name|explain|define|describe|translate|convert|calculate)\b/i;
const ABOUT_USER =
  /\b(?:know|knew|remember\w*|recall|learn\w*|stored?|saved?|have|got|tell me|everything|facts|information|details|memor\w+)\b[^.?!]{0,30}\b(?:about|on|of) (?:me|myself|the user)\b|\bwho am i\b|\b(?:describe|introduce) me\b|\b(?:show|what(?:'s| is)|summari[sz]e)\b[^.?!]{0,20}\bmy (?:profile|life|bio)\W*$|\bwhat (?:do|can) you remember\W*$/i;
const ABOUT_PAST =
  /\b(?:did|was|were|had|before|previous\w*|former\w*|earlier|prior|used to|use to|originally|past|history|ever|ago|changed|ex|old (?!am|is|are)|last (?!name)|have i (?:\w+ed|been))\b/i;
const OVERVIEW =
  /\b(?:in (?:what |which |chronological )?order\b(?! to)|the order (?:in which|of)|chronological\w*|timeline of|summar(?:y|i[sz]e)|recap|overview of)/i;
/** These words describe the overview that is wanted. In a search they would outweigh its topic. */
const OVERVIEW_WORDS =
  /\b(?:order|chronological\w*|timeline|summar(?:y|i[sz]e)|recap|overview|list|walk|mention\w*|brought up|different|aspects?|topics?|items?|throughout|across|conversations?|sessions?|chats?|discussions?|comprehensive|detailed|complete|thorough|including|over time|so far|two|three|four|five|six|seven|eight|nine|ten)\b/gi;
const ASKS_OWN_FACT =
  /^\W*(?:so |and |remind me,? )?(?:what|which|where|when|who|how (?:many|much|often|old|long|do i get)|am|is|are|do|does|did|have)\b(?!.*\b(?:should|could|would|can|shall|you|best|good)\b)/i;
const COMING_UP = /\b(?:coming up|upcoming)\b/i;
const MAX_SENTENCE_LENGTH = 400;

/** Checks whether the text may name a period. If it does not, `readQuestion` makes no use of the time zone. */
export const maySpeakOfTime = (text: string): boolean =>
  MAY_HOLD_DATE.test(text) || COMING_UP.test(text) || OVERVIEW.test(text);

export const speaksOfPast = (text: string): boolean => ABOUT_PAST.test(text);

export async function readQuestion(given: string, moment: LocalTime & { inProject?: boolean }): Promise<Question> {
  const typed = given.replaceAll('’', "'").replace(WITHOUT_APOSTROPHE, "$1'$2");
  const asksForOverview = typed.length <= 2 * MAX_SENTENCE_LENGTH && OVERVIEW.test(typed);
  const text = asksForOverview ? typed.replace(OVERVIEW_WORDS, '') : typed;
  const asking = text.split(/(?<=[.?!])\s+|\n/).filter((one) => one.length <= MAX_SENTENCE_LENGTH && ASKS.test(one));
  const dated = await periodIn(asking, moment);
  // The date is removed from the subject, unless it follows "the", "my" or "our", as in "Is the Monday meeting still
  // on?".
  const withoutDate =
    dated && !/\b(?:the|my|our) $/i.test(dated.before) ? text.replace(dated.sentence, () => dated.rest) : text;
  const isOwn = OWN_QUESTION.test(text);
  const words = splitWords(withoutDate).filter(
    (word) => !STOP_WORDS.has(word.toLowerCase()) && !/^\d{1,2}$/.test(word),
  );
  const isIn = (set: ReadonlySet<string>) => (word: string) => termsIn(word).every((term) => set.has(term));
  const subjectWords = [...new Map(words.map((word) => [word.toLowerCase(), word])).values()].filter(
    (word) => !isIn(GENERIC_QUESTION_WORDS)(word),
  );
  const isPersonal = PERSONAL.test(text.replace(GENERIC_SPEAKER, ''));
  const isOwnPast = dated?.period.isRelative === true && dated.period.until <= moment.now;
  const isSmallTalk =
    !isOwn &&
    isOnlySmallTalk(
      subjectWords.map((word) => word.toLowerCase().replace(/(.)\1{2,}/g, '$1')),
      text,
    );
  return {
    query: dated?.period.isRelative ? withoutDate : text,
    subject: isSmallTalk ? [] : subjectWords.map((word) => termsIn([word, ...otherForms(word)].join(' '))),
    names: [...withoutDate.matchAll(/(?<=[\p{L},] )\p{Lu}\p{Ll}+/gu)].flatMap(([name]) => termsIn(name)),
    isGeneral:
      !isPersonal && !moment.inProject && !isOwnPast && asking.some((sentence) => WORLD_QUESTION.test(sentence)),
    isPersonal: isPersonal && !moment.inProject,
    asksOwnFact: isPersonal && !moment.inProject && text.length <= MAX_SENTENCE_LENGTH && ASKS_OWN_FACT.test(text),
    isAboutUser: text.length <= MAX_SENTENCE_LENGTH && ABOUT_USER.test(typed),
    asksForOverview,
    isAboutPast: isOwnPast || asking.some(speaksOfPast),
    period:
      isSmallTalk && !/\b(?:what|which|anything|recap|summar\w+)\b(?!'s up)/i.test(text) ? undefined : dated?.period,
  };
}

const isOnlySmallTalk = (words: readonly string[], text: string): boolean =>
  words.every((word) => SMALL_TALK.has(word) || BESIDE_SMALL_TALK.has(word)) &&
  (words.length === 0 ||
    words.some((word) => SMALL_TALK.has(word)) ||
    /\b(?:you|your|no|not|i'm|a|never|it|just)\b/i.test(text));

const termsIn = (text: string): string[] => [...countTerms(text).keys()];

/**
 * Finds the period that a question asks about. Only a date in the question itself counts, unlike the one in "I was ill
 * yesterday. What is my doctor's name?"
 */
async function periodIn(sentences: readonly string[], moment: LocalTime) {
  for (const sentence of sentences.slice(-3)) {
    const opening = /^.*, (?=(?:so |but |and )?(?:what|which|where|when|who|why|how|can|could|any)\b)/i.exec(sentence);
    const start = opening && /\b(?:i|we|my)\b/i.test(opening[0]) ? opening[0].length : 0;
    const phrases = (await datesIn(sentence, moment)).filter(({ index }) => index >= start);
    const [first] = phrases;
    const soon = { since: moment.now, until: moment.now + 30 * DAY, isRelative: true };
    if (!first && COMING_UP.test(sentence))
      return { sentence, before: '', rest: sentence.replace(COMING_UP, ''), period: soon };
    if (!first) continue;
    const before = sentence.slice(0, first.index);
    const since = /\bbefore $/i.test(before) ? 0 : Math.min(...phrases.map((phrase) => phrase.since));
    const until = /\b(?:since|after) $/i.test(before)
      ? moment.now + 1
      : Math.max(...phrases.map((phrase) => phrase.until));
    const rest = phrases.reduce((left, { text }) => left.replace(text, ''), sentence);
    return {
      sentence,
      before,
      rest,
      period: { since, until, isRelative: phrases.every(({ isRelative }) => isRelative) },
    };
  }
  return undefined;
}

const ENOUGH_SHARED_WORDS = 2;

/**
 * Checks whether a text that matches these terms is about the question's subject. For a general question, one word
 * could match by chance. The text must then contain two of the subject's words, or else half of them and, if the
 * question has names, one of those.
 */
function isAboutSubject({ subject, names, isGeneral }: Question, terms: Iterable<string>): boolean {
  const held = new Set(terms);
  const common = subject.filter((word) => word.some((term) => held.has(term)));
  const shared =
    isGeneral && common.length === 1 && common.every((word) => word.some((term) => EVERYDAY.has(term)))
      ? 0
      : common.length;
  if (shared === 0 || !isGeneral || shared >= ENOUGH_SHARED_WORDS) return shared > 0;
  return shared * 2 >= subject.length && (names.length === 0 || names.some((term) => held.has(term)));
}

/**
 * Checks whether one text's hits are relevant. They must share the question's subject, or be close enough to it in
 * meaning.
 */
export const isRelevant = (question: Question, hits: readonly Hit[]): boolean =>
  isAboutSubject(
    question,
    hits.flatMap(({ terms }) => terms),
  ) || hits.some(({ isClose, similarity }) => isClose || (similarity !== undefined && question.isPersonal));

/** Drops words such as "long" and "take" from the subject, unless it has no others. Any long text has some of them. */
export function withoutEverydayWords(question: Question): Question {
  const subject = question.subject.filter((word) => !word.some((term) => EVERYDAY.has(term)));
  return subject.length > 0 ? { ...question, subject } : question;
}
