import {
  compareText,
  inverseFrequency,
  memoize,
  STOP_WORDS,
  shortenQuery,
  splitWords,
  sum,
  termsOfWord,
} from '../../base/index.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { CodeIndex, Posting } from '../search/code-index.ts';
import { PATH_FIELD } from '../search/segment.ts';
import { findPathMentions, type PathMention } from './path-mentions.ts';
import { REPORT_TERMS } from './report-words.ts';
import type { Wording } from './wording.ts';

/** A search term from the task, with its weights and its postings in the index. */
export interface QueryTerm {
  term: string;
  /** A word of the task that produced the term. Reasons on the receipt quote it. */
  word: string;
  /** How much the task emphasises the term, by repeating it or by having it in the first line. */
  emphasis: number;
  /** How much the task's first line emphasises the term, or 0 if the term is not there. */
  titleEmphasis: number;
  /** How rare the term is in the project. */
  rarity: number;
  /**
   * The emphasis, weighted by two signs that the term is the task's subject: it comes early in the task, and the files
   * that contain it repeat it. By contrast, an ordinary prose word is scattered thinly over comments.
   */
  focus: number;
  /** The term is a whole word that is written as code. */
  isIdentifier: boolean;
  /** The term appears outside the task's code blocks. */
  inProse: boolean;
  inBodies: readonly Posting[];
  inPaths: readonly Posting[];
}

/** A word that indicates what a task is about, unlike stop words, numbers and the vocabulary of any bug report. */
export interface Keyword {
  /** The word as it is first written in the task. */
  word: string;
  /** The index term for the whole word. */
  term: string;
  inTitle: boolean;
  isIdentifier: boolean;
  rarity: number;
  /** The number of files in scope that contain the word in their text or their path. */
  files: number;
  /** The word is in no path, source file or config. It appears at most twice, in prose or in tests. */
  isIncidental: boolean;
}

/** A task's text, split into terms and looked up in a project's index. */
export interface Query {
  wording: Wording;
  /** The terms that occur in the project, most important first. */
  terms: QueryTerm[];
  /** The terms that do not occur in the project. They may still occur in its commit messages. */
  absent: QueryTerm[];
  /** The number of terms that are not searched for, because the task has too many. */
  droppedTerms: number;
  keywords: Keyword[];
  /** Every word of the task in order, for finding quoted phrases. */
  words: string[];
  /** The words that are written as code: in backticks, called, or with inner capitals, dots or underscores. */
  identifiers: ReadonlySet<string>;
  titleWords: ReadonlySet<string>;
  pathMentions: PathMention[];
  /** The names for which the task needs every mention, except names that are common in the project. */
  namesToList: string[];
}

interface TermMention {
  word: string;
  count: number;
  /** The number of words before the term's first mention. */
  position: number;
  titleEmphasis: number;
  isIdentifier: boolean;
  inProse: boolean;
}

const MAX_LOOKUPS = 1500;
export const MAX_TERMS = 150;
const MIN_MENTIONS = 3;
/** A name in more files than both of these limits is a common word, as in "like an error", and is not listed. */
const COMMON = { files: 60, share: 0.25 };
const WEAK_EMPHASIS = 0.25;
const WRITTEN_AS_CODE = /`[^`\n]{1,200}`|\b\w{1,80}\(|\b\w{0,80}(?:[a-z][A-Z]|\w_\w|\w(?:\.|::)[A-Za-z_])\w{0,80}/g;
/** Matches numbers, versions and hashes, which reveal nothing about a task's subject. */
const NOT_A_NAME = /^(?:v?\d+[a-z]{0,2}|(?=.*\d)[0-9a-f]{7,}|[a-z_])$/i;

export const importanceOf = ({ emphasis, rarity }: QueryTerm): number => emphasis * rarity;

const isStopWord = (word: string): boolean => STOP_WORDS.has(word.toLowerCase());

/** Builds the query for a task. `summary` is the task's original text, which is searched for file paths. */
export function parseQuery(wording: Wording, summary: string, index: CodeIndex): Query {
  const { title, body } = wording;
  const text = `${title}\n${body}`;
  const identifiers = new Set((text.match(WRITTEN_AS_CODE) ?? []).flatMap(splitWords));
  const lookUp = memoize(
    (term: string) => ({ inBodies: index.postings(term), inPaths: index.postings(PATH_FIELD + term) }),
    MAX_LOOKUPS * 2,
  );
  const rarityOf = (term: string): number => inverseFrequency(index.files.length, lookUp(term).inBodies.length);
  const mentions = [...countMentions(title, body, identifiers)];
  const sought = mentions
    .slice(0, MAX_LOOKUPS)
    .map(([term, { count, titleEmphasis, position, ...mention }]): QueryTerm => {
      const strength = REPORT_TERMS.has(term) || NOT_A_NAME.test(term) ? WEAK_EMPHASIS : 1;
      // Each repeat adds less than the one before, and a mention in the first line counts extra.
      const emphasis = strength * ((3 * count) / (count + 2) + titleEmphasis);
      const { inBodies, inPaths } = lookUp(term);
      const repeats = (sum(inBodies, (posting) => posting.count) + 2) / (inBodies.length + 1);
      const earliness = 0.3 + 1 / (1 + position / 40);
      return {
        term,
        ...mention,
        inBodies,
        inPaths,
        emphasis,
        focus: emphasis * earliness * (Math.min(2, Math.log(repeats)) + (inPaths.length > 0 ? 0.5 : 0)),
        titleEmphasis: strength * titleEmphasis,
        rarity: rarityOf(term),
      };
    })
    .sort((a, b) => importanceOf(b) - importanceOf(a) || compareText(a.term, b.term));
  const isKnown = ({ inBodies, inPaths }: QueryTerm): boolean => inBodies.length + inPaths.length > 0;
  const known = sought.filter(isKnown);

  const titleWords = new Set(splitWords(title));
  const words = splitWords(text);
  const keywords = new Map<string, Keyword>();
  for (const word of words) {
    const parts = termsOfWord(word);
    // Scripts without spaces have no term for a whole word, so any part that occurs in the project represents it.
    const candidates = /^[ -~]+$/.test(word) ? parts.slice(-1) : parts;
    if (keywords.size >= MAX_LOOKUPS || isStopWord(word) || NOT_A_NAME.test(word)) continue;
    const term = candidates.find((one) => lookUp(one).inBodies.length > 0) ?? candidates[0];
    if (term === undefined || REPORT_TERMS.has(term) || keywords.has(term)) continue;
    const { inBodies, inPaths } = lookUp(term);
    keywords.set(term, {
      word,
      term,
      inTitle: titleWords.has(word),
      isIdentifier: identifiers.has(word),
      rarity: rarityOf(term),
      files: Math.max(inBodies.length, inPaths.length),
      isIncidental:
        inPaths.length === 0 &&
        sum(inBodies, ({ file, count }) => (['source', 'config'].includes(roleOf(file.path)) ? MIN_MENTIONS : count)) <
          MIN_MENTIONS,
    });
  }
  return {
    wording,
    terms: known.slice(0, MAX_TERMS),
    // Pairs of joined words are left out. Such a pair is only a guess at an identifier, so its absence means nothing.
    absent: sought.filter((term) => !isKnown(term) && !term.word.includes(' ')),
    droppedTerms: Math.max(0, known.length - MAX_TERMS) + Math.max(0, mentions.length - MAX_LOOKUPS),
    keywords: [...keywords.values()],
    words,
    identifiers,
    titleWords,
    pathMentions: findPathMentions(shortenQuery(summary)),
    namesToList: [...new Set(wording.everyMentionOf)].filter((name) => {
      const { inBodies } = lookUp(termsOfWord(splitWords(name).at(-1) ?? '').at(-1) ?? '');
      return identifiers.has(name) || inBodies.length <= Math.max(COMMON.files, index.files.length * COMMON.share);
    }),
  };
}

function countMentions(title: string, body: string, identifiers: ReadonlySet<string>): Map<string, TermMention> {
  const mentions = new Map<string, TermMention>();
  let position = 0;
  const add = (term: string, word: string, amount: number, inTitle: boolean, inProse: boolean): TermMention => {
    const mention = mentions.get(term) ?? { word, count: 0, position, titleEmphasis: 0, isIdentifier: false, inProse };
    mention.count += amount;
    mention.inProse ||= inProse;
    if (inTitle) mention.titleEmphasis = Math.max(mention.titleEmphasis, amount);
    mentions.set(term, mention);
    return mention;
  };
  // Fences alternate, so the odd-numbered pieces are the body's code blocks.
  for (const [at, piece] of [title, '', ...body.split('```')].entries()) {
    const [inTitle, inProse] = [at === 0, at % 2 === 0];
    let previous = '';
    for (const word of splitWords(piece.replaceAll('’', "'"))) {
      const terms = isStopWord(word) ? [] : termsOfWord(word);
      for (const [place, term] of terms.entries()) {
        const mention = add(term, word, inProse ? 1 : 0.5, inTitle, inProse);
        mention.isIdentifier ||= place === terms.length - 1 && identifiers.has(word);
      }
      // Adjacent words of the title are also searched for as one identifier, because people write "content length" for
      // contentLength.
      const isPlain = inTitle && terms.length === 1 && /^[A-Za-z]+$/.test(word);
      const joined = isPlain && previous ? termsOfWord(`${previous}_${word}`).at(-1) : undefined;
      if (joined) add(joined, `${previous} ${word}`, 0.7, inTitle, inProse);
      previous = isPlain ? word : '';
      position++;
    }
  }
  return mentions;
}
