/** Reads what a task asks of memory, with no model: its subject, whom it is about, and which time. The rules are for English. */
import { countTerms, DAY, type Period, STOP_WORDS, splitWords } from '../base/index.ts';
import { type DatePhrase, datesIn, MAY_HOLD_DATE, type Moment } from './dates.ts';
import type { Hit } from './search.ts';
import { otherForms } from './word-forms.ts';

export interface Question {
  /** The text to search for. It has no "last Tuesday", since those words meant another day when they were stored. */
  query: string;
  /** The terms of each word that says what the question is about. A greeting has none. */
  subject: string[][];
  /** The terms of the words with a capital, which name something. */
  names: string[];
  /** Whether it asks about the world, and not about the user, the conversation or the work in hand. */
  isGeneral: boolean;
  /** Whether the user speaks of themselves, outside any project. */
  isPersonal: boolean;
  /** Whether it asks about the user as a whole, as "What do you know about me?" does. */
  isAboutUser: boolean;
  /** Whether the user asks for a fact about themselves, and not for advice or work. */
  asksOwnFact: boolean;
  isAboutPast: boolean;
  /** Whether it asks for the course of a whole topic, as a summary or in the order of events. */
  asksForOverview: boolean;
  period: (Period & Pick<DatePhrase, 'isRelative'>) | undefined;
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
/** These words are small talk only beside those above or "you". Alone, "meeting" or "testing" may be what someone looks for. */
const BESIDE_SMALL_TALK = wordSet(`
  lot got makes care problem mind never see talk talking chat chatting day weekend go hope friend buddy mate back long time
  funny fun help best still meet meeting pleasure away busy tired happy checking testing anyone awake soon dear love true fair
  sweet bit ready start done wait hold sec second minute moment question ask bless luck enjoy sleep dreams legend star take
`);
/** These words ask or fill, and stand in questions on any subject. */
const ASKING = termSet(`
  tell know remember recall remind say said mention happen thing anything something everything nothing stuff one get give
  let like need want think many now today tonight yesterday tomorrow ago last before after since during out us
  talk discuss up please
`);

/** In a question about the world, one of these in common means nothing: "How do magnets work?" is not about a job. */
const EVERYDAY = termSet(
  'work make made use name call mean go come take find start put look live long old new good best first people day year time way',
);

const WITHOUT_APOSTROPHE =
  /\b(what|how|who|where|when|that|there|i(?=m\b|ve\b)|you(?=re\b))(s|m|ve|re)\b(?<!whore|whom|whose)/gi;
/** A fragment such as "Launch date?" is about the user's own affairs, and so is a question whether something still holds. */
const WORLD_QUESTION =
  /^\W*(?:(?:at|in|on|for|to|by|from) )?(?:what|which|where|when|who|why|how|is|are|does|do|did|can|could|tell|list|name|explain|define|describe|translate|convert|calculate)\b(?!.*\bstill\b)/i;
const OWN_QUESTION = /\b(?:what|which|where|when|who|why)\b[^.?!]{0,80}\b(?:i|my|we|our)\b/i;
const PERSONAL = /\b(?:i|me|my|mine|myself|we|us|our|you (?:said|told|gave|wrote|\w{3,}ed)|did you|the user)\b/i;
/** These say "I" or "me" without being about the speaker. */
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
const LONGEST_SENTENCE = 400;

/** Whether the text may name a period. If it does not, `readQuestion` makes no use of the time zone. */
export const maySpeakOfTime = (text: string): boolean =>
  MAY_HOLD_DATE.test(text) || COMING_UP.test(text) || OVERVIEW.test(text);

export const speaksOfPast = (text: string): boolean => ABOUT_PAST.test(text);

export async function readQuestion(given: string, moment: Moment & { inProject?: boolean }): Promise<Question> {
  const typed = given.replaceAll('’', "'").replace(WITHOUT_APOSTROPHE, "$1'$2");
  const asksForOverview = typed.length <= 2 * LONGEST_SENTENCE && OVERVIEW.test(typed);
  const text = asksForOverview ? typed.replace(OVERVIEW_WORDS, '') : typed;
  const asking = text.split(/(?<=[.?!])\s+|\n/).filter((one) => one.length <= LONGEST_SENTENCE && ASKS.test(one));
  const dated = await periodIn(asking, moment);
  // In "Is the Monday meeting still on?", the day is part of the subject.
  const withoutDate =
    dated && !/\b(?:the|my|our) $/i.test(dated.before) ? text.replace(dated.sentence, () => dated.rest) : text;
  const isOwn = OWN_QUESTION.test(text);
  const words = splitWords(withoutDate).filter(
    (word) => !STOP_WORDS.has(word.toLowerCase()) && !/^\d{1,2}$/.test(word),
  );
  const isIn = (set: ReadonlySet<string>) => (word: string) => termsIn(word).every((term) => set.has(term));
  const telling = [...new Map(words.map((word) => [word.toLowerCase(), word])).values()].filter(
    (word) => !isIn(ASKING)(word),
  );
  const isPersonal = PERSONAL.test(text.replace(GENERIC_SPEAKER, ''));
  const isOwnPast = dated?.period.isRelative === true && dated.period.until <= moment.now;
  const isSmallTalk =
    !isOwn &&
    isOnlySmallTalk(
      telling.map((word) => word.toLowerCase().replace(/(.)\1{2,}/g, '$1')),
      text,
    );
  return {
    query: dated?.period.isRelative ? withoutDate : text,
    subject: isSmallTalk ? [] : telling.map((word) => termsIn([word, ...otherForms(word)].join(' '))),
    names: [...withoutDate.matchAll(/(?<=[\p{L},] )\p{Lu}\p{Ll}+/gu)].flatMap(([name]) => termsIn(name)),
    isGeneral:
      !isPersonal && !moment.inProject && !isOwnPast && asking.some((sentence) => WORLD_QUESTION.test(sentence)),
    isPersonal: isPersonal && !moment.inProject,
    asksOwnFact: isPersonal && !moment.inProject && text.length <= LONGEST_SENTENCE && ASKS_OWN_FACT.test(text),
    isAboutUser: text.length <= LONGEST_SENTENCE && ABOUT_USER.test(typed),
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

/** Only a date in the question itself selects. One in "I was ill yesterday. What is my doctor's name?" does not. */
async function periodIn(sentences: readonly string[], moment: Moment) {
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
 * Whether a text with these of the question's terms is about its subject. For a question about the world one chance word
 * is not enough: the text must have half of its words, and one of its names if it has any.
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

/** The relevance floor: whether these hits of one text share the question's subject, or are close enough to it in meaning. */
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
