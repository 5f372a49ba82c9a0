import { compareText, countQueryTerms, inverseFrequency, splitWords, termsOfWord } from '../../base/index.ts';
import type { CodeIndex, Posting } from '../search/code-index.ts';
import { PATH_FIELD } from '../search/segment.ts';
import { type FileRole, rolesAskedFor } from './file-role.ts';

export interface QueryTerm {
  term: string;
  /** A word of the task that has it, for reasons. */
  word: string;
  /** How much the task stresses it. */
  stress: number;
  /** How rare it is in the project. */
  rarity: number;
  /** Whether it stands in the task's first line. */
  inTitle: boolean;
  inBodies: Posting[];
  inPaths: Posting[];
}

export interface Query {
  terms: QueryTerm[];
  /** The terms of each two words that stand side by side, with a space between. */
  pairs: ReadonlySet<string>;
  /** The words that are written as code: in backticks, called, or with inner capitals, dots or underscores. */
  identifiers: ReadonlySet<string>;
  /** Paths that stand in the task, as in a stack trace, with their lines. */
  places: { path: string; line: number | undefined }[];
  roles: ReadonlySet<FileRole>;
}

const MOST_LOOKUPS = 1500;
const MOST_TERMS = 150;
const MOST_PLACES = 200;
const PLACE = /(?<![\w./\\@-])([\w./\\@-]{1,300}\.[A-Za-z]\w{0,9})\b(?:(?::|", line |#L|\()(\d{1,7}))?/g;
const WRITTEN_AS_CODE = /`[^`\n]{1,200}`|\b\w{1,80}\(|\b\w{0,80}(?:[a-z][A-Z]|\w_\w|\w\.[A-Za-z_])\w{0,80}/g;

/** `text` is the task's summary or, where it has none, the code that it names. */
export function parseQuery(text: string, isSummary: boolean, taskType: string, index: CodeIndex): Query {
  const title = isSummary ? (text.split('\n', 1)[0] ?? '') : '';
  const words = splitWords(text).map((word) => ({ word, terms: termsOfWord(word) }));
  const wordOf = new Map(words.toReversed().flatMap(({ word, terms }) => terms.map((term) => [term, word])));
  const titleTerms = countQueryTerms(title);
  const terms = [...countQueryTerms(text)].slice(0, MOST_LOOKUPS).map(([term, count]): QueryTerm => {
    const inBodies = index.postings(term);
    const inTitle = titleTerms.has(term);
    return {
      term,
      word: wordOf.get(term) ?? term,
      inTitle,
      inBodies,
      inPaths: index.postings(PATH_FIELD + term),
      // Repeats count for less and less, and the first line once more.
      stress: (3 * count) / (count + 2) + Number(inTitle),
      rarity: inverseFrequency(index.files.length, inBodies.length),
    };
  });
  const places = isSummary ? [...text.matchAll(PLACE)].slice(0, MOST_PLACES) : [];
  return {
    terms: terms
      .filter(({ inBodies, inPaths }) => inBodies.length + inPaths.length > 0)
      .sort((a, b) => b.stress * b.rarity - a.stress * a.rarity || compareText(a.term, b.term))
      .slice(0, MOST_TERMS),
    pairs: new Set(words.slice(1).map(({ terms }, at) => `${words[at]?.terms.at(-1)} ${terms.at(-1)}`)),
    identifiers: new Set((text.match(WRITTEN_AS_CODE) ?? []).flatMap(splitWords)),
    places: places.map(([, path = '', line]) => ({
      path: path.replaceAll('\\', '/').replace(/^(\.+\/)+/, ''),
      line: line === undefined ? undefined : Number(line),
    })),
    roles: rolesAskedFor(title, taskType),
  };
}

/** The places in the task that can mean this file: one of the two paths ends with the other. */
export const placesIn = (path: string, { places }: Query): Query['places'] =>
  places.filter((place) => `/${path}`.endsWith(`/${place.path}`) || place.path.endsWith(`/${path}`));
