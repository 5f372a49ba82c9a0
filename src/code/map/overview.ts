import type { Task } from '../../context/index.ts';
import { namesCode } from '../named/named-code.ts';

const WHOLE =
  '(?:code ?base|code|repo|repository|monorepo|project|library|package|app|application|program|system|thing)';
const THIS = `(?:(?:this|the|our|my) (?:(?:whole|entire) )?${WHOLE}|this|it|everything)`;
const ADJECTIVES =
  '(?:(?:quick|brief|short|general|overall|rough|basic|main|high[- ]level|architectural|project|repo|repository|code|codebase|folder|directory),? )*';
const POLITE =
  /^(?:(?:hi|hello|hey|please|pls|can you|could you|would you|i(?:'m| am) new (?:here|to \w+ \w+))[,.!]? )+|,? (?:please|for me|to me)$/g;
const ASKING =
  "(?:(?:give|show|get|tell|draw)(?: me| us)?(?: about)?|provide|explain|describe|outline|summari[sz]e|walk me through|help me understand|what is|what's|what are|i (?:need|want|would like)|i'd like)";
const VIEW = '(?:overview|architecture|tour|big picture|lay of the land)';
/** Words that ask for a map only when they refer to the whole project. "The structure of a token" does not. */
const PARTS = '(?:structure|layout|organi[sz]ation|map|summary|outline|design|components|modules|parts|entry points)';
const LEAD = `(?:${ASKING} )?(?:(?:an?|the|its|(?:this|the) ${WHOLE}(?:'s)?) )?${ADJECTIVES}`;
const ARRANGED = '(?:structured|organi[sz]ed|laid out|architected|put together)';
/** Matches a topic of up to six words. Anything longer is a sentence about something that is called an overview. */
const TOPIC = '((?:\\S+ ){0,5}\\S+)';

/**
 * Pairs a pattern with a short cue. The patterns take tens of milliseconds to compile, so each is only tried on a
 * sentence that matches its cue.
 */
const request = (cue: string, pattern: string) => ({
  cue: new RegExp(cue, 'i'),
  pattern: new RegExp(`^(?:${pattern})$`, 'i'),
});

const REQUESTS = [
  request(VIEW, `${LEAD}${VIEW}(?: (?:and|&) ${PARTS})?(?: (?:of|for|on) ${THIS})?`),
  request(`${PARTS} (?:of|in) ${THIS}$`, `${LEAD}${PARTS} (?:of|in) ${THIS}`),
  request(
    `${PARTS}$`,
    `(?:${ASKING} )?(?:(?:an?|the|this) )?(?:${WHOLE}(?:'s)?|overall|high[- ]level|folder|directory) ${PARTS}`,
  ),
  request(
    `${THIS}$`,
    `(?:explain|describe|summari[sz]e|map|introduce|walk me through|tell me about|help me understand|show me around|onboard me to) ${THIS}`,
  ),
  request(
    "^what(?: is|'s) ",
    `(?:what is|what's) ${THIS}(?: (?:all )?about| for)?(?: and (?:how|what) does it (?:work|do))?`,
  ),
  request(
    '^(?:what does|how does|explain|describe|tell me) ',
    `(?:what does ${THIS} do|how does ${THIS} work|(?:explain|describe|tell me) (?:what ${THIS} (?:does|is)|how ${THIS} (?:works|is ${ARRANGED})))`,
  ),
  request(`${ARRANGED}$`, `how is ${THIS} ${ARRANGED}`),
  request(
    '^where ',
    `where (?:do|should|would|can) (?:i|we|one) (?:start|begin)(?: reading| looking)?(?: (?:in |with )?${THIS})?`,
  ),
  request('^(?:show me around|where to)', 'show me around|where to (?:start|begin)'),
  request(VIEW, `${LEAD}${VIEW} of ${TOPIC}`),
  request(VIEW, `${ASKING} (?:an?|the) ${TOPIC} (?:overview|architecture)`),
  request(`${ARRANGED}$`, `how (?:is|are) ${TOPIC} (?:code|modules?|packages?|layer|folder) ${ARRANGED}`),
];

const REPORTS_A_FAULT =
  /\b(?:is|are|was|shows?|has|fails?|crash(?:es)?|breaks?|should|not|doesn't|wrong|broken|missing)\b/i;
const FILLER = new RegExp(`\\b(?:${THIS}|${WHOLE}|${VIEW}|${PARTS}|the|our|how|works?|module|layer|part)\\b`, 'gi');
const MAX_REQUEST_LENGTH = 300;

/**
 * Returns the topic of a request for an overview: empty for the whole project, and undefined for any other task. Every
 * sentence must be such a request, so a bug report about an overview page is searched for as usual.
 */
export function overviewTopic(summary: string): string | undefined {
  if (summary.length > MAX_REQUEST_LENGTH) return undefined;
  const sentences = summary
    .replaceAll('’', "'")
    .split(/[.?!]+(?:\s+|$)|\n|,? and (?=how is|where )/)
    .map((sentence) => sentence.trim().replace(/\s+/g, ' ').replace(new RegExp(POLITE, 'gi'), ''))
    .filter(
      (sentence) => sentence !== '' && !/^(?:hi|hello|thanks|i(?:'m| am) new (?:here|to \w+ \w+))$/i.test(sentence),
    );
  const topics: string[] = [];
  for (const sentence of sentences) {
    const match = REQUESTS.map(({ cue, pattern }) => cue.test(sentence) && pattern.exec(sentence)).find(Boolean);
    if (!match || REPORTS_A_FAULT.test(match[1] ?? '')) return undefined;
    topics.push((match[1] ?? '').replace(FILLER, ' '));
  }
  return topics.length > 0 ? topics.join(' ').replace(/\s+/g, ' ').trim() : undefined;
}

/** Whether a task gets a map. If the task names code, "give me an overview" is about that code and not the project. */
export const wantsMap = (task: Task): boolean =>
  task.map ?? (!task.all && !namesCode(task) && overviewTopic(task.summary) !== undefined);
