/** Reads what a task asks of memory, with no model: its subject, whom it is about, and which time. The rules are for English. */
import { countTerms, type Period, STOP_WORDS, splitWords } from '../base/index.ts';
import { type DatePhrase, datesIn, type Moment } from './dates.ts';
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
  isAboutPast: boolean;
  /** Whether it asks for the course of a whole topic, as a summary or in the order of events. */
  asksForOverview: boolean;
  period: (Period & Pick<DatePhrase, 'isRelative'>) | undefined;
}

const termSet = (words: string): ReadonlySet<string> => new Set(countTerms(words).keys());

const SMALL_TALK = termSet(`
  hi hello hey hiya howdy yo sup greetings hola ola bonjour hallo ciao good morning afternoon evening night goodnight bye
  goodbye later soon thanks thank thx ty cheers gracias merci danke obrigado appreciate welcome please sorry ok okay k
  alright sure yes yeah yep nope lol haha hahaha hmm wow oh ah cool nice great awesome perfect lovely fine brilliant
  excellent wonderful amazing right well really lot got gotcha sounds makes sense care worries problem mind never nevermind
  see talk chat day weekend going go hope friend buddy mate back up long time joke funny fun help helpful best anyway still
  meet pleasure away busy bored tired sleepy glad happy checking test testing ping anyone awake later tomorrow dear love
  agree exactly true fair enough noted understood sweet neat interesting sense bit much ta cya brb omg ugh meh nah yup hehe
  ready start begin done wait hold sec second minute moment question ask bless luck enjoy sleep dream legend star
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
const LONGEST_SENTENCE = 400;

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
  const isSmallTalk = !isOwn && telling.every(isIn(SMALL_TALK));
  return {
    query: dated?.period.isRelative ? withoutDate : text,
    subject: isSmallTalk ? [] : telling.map((word) => termsIn([word, ...otherForms(word)].join(' '))),
    names: [...withoutDate.matchAll(/(?<=[\p{L},] )\p{Lu}\p{Ll}+/gu)].flatMap(([name]) => termsIn(name)),
    isGeneral:
      !isPersonal && !moment.inProject && !isOwnPast && asking.some((sentence) => WORLD_QUESTION.test(sentence)),
    isPersonal: isPersonal && !moment.inProject,
    isAboutUser: text.length <= LONGEST_SENTENCE && ABOUT_USER.test(typed),
    asksForOverview,
    isAboutPast: isOwnPast || asking.some(speaksOfPast),
    period:
      isSmallTalk && !/\b(?:what|which|anything|recap|summar\w+)\b(?!'s up)/i.test(text) ? undefined : dated?.period,
  };
}

const termsIn = (text: string): string[] => [...countTerms(text).keys()];

/** Only a date in the question itself selects. One in "I was ill yesterday. What is my doctor's name?" does not. */
async function periodIn(sentences: readonly string[], moment: Moment) {
  for (const sentence of sentences.slice(-3)) {
    const opening = /^.*, (?=(?:so |but |and )?(?:what|which|where|when|who|why|how|can|could|any)\b)/i.exec(sentence);
    const start = opening && /\b(?:i|we|my)\b/i.test(opening[0]) ? opening[0].length : 0;
    const phrases = (await datesIn(sentence, moment)).filter(({ index }) => index >= start);
    const [first] = phrases;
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
