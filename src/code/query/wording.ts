import { shortenQuery, splitWords } from '../../base/index.ts';
import { findPlaceholders, replaceRanges } from '../../redact/index.ts';
import { type FileRole, rolesAskedFor } from '../ranking/file-role.ts';

/** What a task's wording reveals about its intent, before the project is looked at. */
export interface Wording {
  /** The first line, without words that only phrase the request, such as "please explain". */
  title: string;
  /** The other lines, without the boilerplate of an issue template. */
  body: string;
  /** The task is a short question, so it wants an answer and not every place that a change could touch. */
  isQuestion: boolean;
  /**
   * The question asks where or which, so a few places answer it. A how or what question also needs the code around
   * them.
   */
  isLookup: boolean;
  /** The task only asks for code to be read, as a review or a summary does. */
  isRequestToRead: boolean;
  /** The task asks why or when the code changed. */
  asksForHistory: boolean;
  /** The task asks for something that does not exist yet. */
  asksForAddition: boolean;
  /** The names for which the task needs every mention, as with "like zstd" or "rename parseCookie". */
  everyMentionOf: string[];
  roles: ReadonlySet<FileRole>;
}

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;

const POLITE = `(?:${anyOf('please pls kindly can_you could_you would_you help_me i_want_to i_need_to')},? )*`;
const ASKING = anyOf(`
  review explain summari[sz]e describe show_me tell_me(?:_about)? walk_me_through look_(?:at|over|into) take_a_look_at
  point_me_to give_me understand find_(?:out|where|the_code)`);
const CODE_NOUN = anyOf(`
  diffs? changes? changeset patch pr pull_request mr commits? branch code codebase repo repository project files?
  function method class module`);
const LOCATED = anyOf(
  'handled implemented defined declared located done kept used called written happen(?:s|ing)? works? lives?',
);

/** Phrases that only say what to do with the code. They are removed from every task's title. */
const REQUEST_PHRASES = [
  new RegExp(`^${POLITE}(?:${ASKING}\\b(?![.(_:-]))?`, 'i'),
  new RegExp(
    `\\b(?:in )?(?:this|these|my|our) (?:${anyOf('latest last recent staged current new')} )?${CODE_NOUN}\\b`,
    'gi',
  ),
  /\b(?:in the code(?:base)?|please|(?:shows?|showing|ends?) up)\b/gi,
];

const QUESTION_PHRASES = [
  new RegExp(`\\b${LOCATED}(?=\\W*$| (?:in|by|for|when|and|on)\\b)`, 'gi'),
  /(?<=^\s*(?:which|what) )(?:code|files?|functions?|part)\b|(?<=^\s*(?:where|how) do (?:we|i|you) )(?:handle|implement)\b/gi,
];

const HISTORY_PHRASES =
  /\b(?:added|introduced|changed?|removed|decided?|chose|chosen|made|wrote|last|first|start(?:ed)?|history|commits?)\b/gi;

/** More words that only phrase the request when a task names its code, as in "check the diff for bugs". */
const REVIEW_WORDS = new RegExp(
  `\\b(?:${ASKING}|${CODE_NOUN}|${anyOf(`
    check audit inspect analy[sz]e critique assess read look find spot see refactor simplify improve(?:ments?)? clean_up fix
    write draft suggest(?:ions?)? add bugs? issues? problems? mistakes? risks? regressions? correct(?:ness)? quality style
    readability feedback thoughts wrong right good ok(?:ay)? safe ready merge anything something everything careful(?:ly)?
    thorough(?:ly)? quick(?:ly)? brief(?:ly)? potential possible obvious edge_cases? messages? description summary
    changed break(?:s|ing)? works? mean latest last recent staged current here think unit tests? missing
 signature callers? callees? calls? called uses? used usages? affect(?:s|ed)? impact depends? happens?`)})\\b(?![(_]|\\.\\w)`,
  'gi',
);

const QUESTION = /^\W*(?:where|what|which|who|when|how|why|is|are|does|do|explain|describe|show me|tell me|find)\b/i;
const ABOUT_THE_PAST =
  /(?:^|[.,?:] |\b(?:and|explain|me|know|out|understand) )(?:why\b|(?:since )?when (?:and why )?(?:was|were|did)\b|who (?:added|wrote|changed|introduced|removed)\b)|\b(?:which|what) commits?\b|\bhistory of\b|^what (?:has )?changed\b/i;
const ADDITION =
  /^\W*(?:[\w()/-]+: )?(?:feat\w*|add\w*|support|allow|implement|introduce|expose|provide|enable|proposal|create|new|ability)\b/i;
const NAME = String.raw`[\x60'"]?([\w$][\w$.-]*[\w$])`;
const FILLER = anyOf('the a an our existing we did do does it is was for with in of that done how old');
const NEEDS_EVERY_MENTION = new RegExp(
  String.raw`(?:(?<!\b(?:would|'d|i|we|you|looks?|seems?|feels?|sounds?|something|things?|not|n't) |-)\blike|\b(?:similar(?:ly)? to|same (?:way )?as|analogous to|modell?ed (?:on|after)|just as|as with|renam(?:e|ing)|(?:every|all(?: the)?) (?:uses?|usages?|mentions?|references?) (?:of|to))) (?:${FILLER} )*${NAME}`,
  'gi',
);
const SHORT_TASK = 400;

/** Classifies a task by its wording, and strips the words that would mislead a search. */
export function readWording(summary: string, { type, namesCode }: { type: string; namesCode: boolean }): Wording {
  const searched = shortenQuery(summary);
  const text = replaceRanges(searched, findPlaceholders(searched), () => ' ');
  const [firstLine = '', ...rest] = text.split('\n');
  const opening = firstLine.slice(0, SHORT_TASK).replace(new RegExp(`^${POLITE}`, 'i'), '');
  const isShort = text.length <= SHORT_TASK;
  const isQuestion =
    isShort && QUESTION.test(opening) && !/^\W*(?:do not|don't|when (?!was|were|did|is|does|and))/i.test(opening);
  const asksForHistory = ABOUT_THE_PAST.test(opening);
  const phrases = [
    ...REQUEST_PHRASES,
    ...(isQuestion ? QUESTION_PHRASES : []),
    ...(isQuestion && asksForHistory ? [HISTORY_PHRASES] : []),
    ...(namesCode && isShort ? [REVIEW_WORDS] : []),
  ];
  const title = phrases.reduce((left, phrase) => left.replace(phrase, ' '), firstLine);
  return {
    // If stripping leaves no word, as for the task "review" in a program about reviews, the line is searched as it is.
    title: withoutLinks(namesCode || splitWords(title).length > 0 ? title : firstLine),
    body: withoutLinks(withoutScaffolding(rest.join('\n'))),
    isQuestion,
    isLookup: isQuestion && (asksForHistory || /^\W*(?:where|which|who|is|are|does|find)\b/i.test(opening)),
    isRequestToRead:
      isShort && new RegExp(`^(?:${ASKING}|check|audit|inspect|(?:code|security) review)\\b`, 'i').test(opening),
    asksForHistory,
    asksForAddition: ADDITION.test(opening),
    everyMentionOf: [...(isShort ? text : opening).matchAll(NEEDS_EVERY_MENTION)].flatMap(([, name]) => name ?? []),
    // A question about history also asks for docs, because a change log or a design note often explains why the code
    // changed.
    roles: new Set([
      ...rolesAskedFor(opening, type),
      ...(isQuestion && asksForHistory ? (['source', 'docs'] as const) : []),
    ]),
  };
}

/** Removes what an issue template or a commit adds: comments, short headings, tick boxes and trailers. */
const withoutScaffolding = (body: string): string =>
  body
    .replace(/<!--[^<]{0,2000}?-->/g, ' ')
    .replace(/^(?:#{2,6} [^`\n]{1,70}|\*\*[^*`\n]{1,50}\*\*:?|[-*] \[[ xX]\] .*|[\w-]{1,30}-by: .*)$/gm, '');

/** Keeps only the last segment of each URL, where a link to code or API docs names a file or a symbol. */
const withoutLinks = (text: string): string =>
  text.replace(/\bhttps?:\/\/[^\s)>\]"'`]+/g, (link) =>
    /\/(?:issues|pull|commit|assets|discussions)\/|\.(?:png|jpe?g|gif)$/.test(link)
      ? ' '
      : (link.split('/').at(-1) ?? ''),
  );
