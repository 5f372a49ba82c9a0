import { syntaxOfFile } from './comment-syntax.ts';
import { type LineValues, matchLine, withoutSummary, wordsOf, yearsIn } from './template.ts';

/** A line of a comment that corresponds to a line of the template. */
export interface LineMatch extends LineValues {
  /** The line's index in the comment. */
  at: number;
  isCurrent: boolean;
}

/** How an existing comment corresponds to the header template. */
export interface Recognition {
  /** The matching line of the comment for each line of the template, if there is one. */
  pairs: (LineMatch | undefined)[];
  /** Whether some of the comment may be someone else's copyright or licence. */
  isShared: boolean;
}

const COPYRIGHT = /copyright(?! (notice|holders?|owners?|and|law))|©|\(c\)\s*\d/i;
const LICENCE =
  /\blicen[sc]ed\b|\bspdx-|@licen[sc]e|\blicen[sc]e:|rights reserved|hereby granted|\b(MIT|BSD|[AL]?GPL|MPL|ISC|Apache|Public)\b.{0,20}\blicen[sc]e|public domain/i;
const NOTICE =
  /^(copyright|licen[sc]ed?)\b|©|\(c\)|copyright.*\d{4}|\bspdx-|rights reserved|hereby granted|\b(under|governed by)\b.*\blicen[sc]e|licen[sc]ed under|^\S+ licen[sc]ed?\W*$/i;
const NO_SUMMARY = /^(@|TODO\b|FIXME\b|Code generated |eslint|biome-ignore|noqa|type:|fmt:|frozen_string|[^\p{L}]*$)/u;
const BOILERPLATE = new Set('copyright c by all rights reserved inc ltd llc gmbh corp the'.split(' '));
const MAX_LINE_LENGTH = 2000;

/**
 * Pairs a comment's lines with the template's. Returns undefined if the comment is not a form of that header.
 * `neighbours` are the lines of the file's other leading comments.
 */
export function recognise(
  template: string[],
  lines: string[],
  path: string,
  neighbours: string[],
): Recognition | undefined {
  const pairs: Recognition['pairs'] = template.map(() => undefined);
  const isFree = (at: number): boolean => !pairs.some((pair) => pair?.at === at);
  const pairUp = (
    judge: (line: string, text: string, at: number, index: number) => Omit<LineMatch, 'at'> | undefined,
  ) => {
    for (const [index, line] of template.entries()) {
      for (let at = 0; at < lines.length && !pairs[index]; at++) {
        const text = lines[at] ?? '';
        const verdict = text.length <= MAX_LINE_LENGTH && isFree(at) && judge(line, text, at, index);
        if (verdict) pairs[index] = { ...verdict, at };
      }
    }
  };

  pairUp((line, text) => (isDistinctive(line) ? asCurrent(line, text, path) : undefined));
  pairUp((line, text) => (isDistinctive(line) ? asOutdated(line, text) : undefined));
  const distinctive = template.filter(isDistinctive).length;
  const found = pairs.filter(Boolean).length;
  // The licence may be changed only if the comment has the template's copyright line. Otherwise it is someone else's.
  const isOwn = template.some((line, index) => pairs[index] && COPYRIGHT.test(line));
  const namesFile = template.some((line, index) => pairs[index] && /\{(file|path)\}/.test(line));
  if (found * 2 < distinctive && !isOwn && !namesFile) return undefined;

  // The licence is kept if it has more lines than the template's, because swapping one line of it would leave the rest
  // behind.
  const licenceLines = (texts: string[]): number => texts.filter((text) => /licen[sc]e/i.test(text)).length;
  const mayChangeLicence = isOwn && licenceLines(lines) <= licenceLines(template);
  if (found > 0) {
    pairUp((line, text) => {
      const mayChange = !COPYRIGHT.test(text) && (mayChangeLicence || !LICENCE.test(text));
      return isDistinctive(line) && mayChange && isReworded(line, text) ? outdated(text) : undefined;
    });
  }
  pairUp((line, text, at, index) => {
    if (isDistinctive(line) || !isInPlace(pairs, index, at)) return undefined;
    return line.includes('{summary}') ? asCurrent(line, text, path) : undefined;
  });
  // Blank lines and horizontal rules identify nothing, but are part of the header when they are in the right position.
  pairUp((line, text, at, index) =>
    !isDistinctive(line) && !line.includes('{summary}') && isInPlace(pairs, index, at)
      ? asCurrent(line, text, path)
      : undefined,
  );
  if (!pairs.some(Boolean)) return undefined;

  const others = lines.filter((_, at) => isFree(at));
  const isShared = others.some((text) => COPYRIGHT.test(text) || (!isOwn && LICENCE.test(text)));
  const mayBeTheirLicence = !isOwn && !namesFile && neighbours.some((text) => COPYRIGHT.test(text));
  return { pairs, isShared: isShared || mayBeTheirLicence };
}

/** Whether a template line has words of its own, so that finding it helps to identify the header. */
export const isDistinctive = (line: string): boolean => /[\p{L}\p{N}]/u.test(line.replaceAll('{summary}', ''));

/** Whether a line in the summary's position is a summary, and not a legal notice, a directive or a Go package's doc. */
export function canBeSummary(text: string, path = ''): boolean {
  const isPackageDoc = path.endsWith('.go') && /^Package \w+ /.test(text);
  return !isPackageDoc && ![NOTICE, NO_SUMMARY].some((pattern) => pattern.test(text));
}

function asCurrent(line: string, text: string, path?: string): Omit<LineMatch, 'at'> | undefined {
  const bare = withoutSummary(line);
  const values = matchLine(line, text, path) ?? (bare === undefined ? undefined : matchLine(bare, text, path));
  if (values?.summary && !isDistinctive(line) && !canBeSummary(values.summary, path)) return undefined;
  return values && { ...values, isCurrent: true };
}

/** Matches an outdated form of a line: with another file's path, or with the same holder's copyright in other words. */
function asOutdated(line: string, text: string): Omit<LineMatch, 'at'> | undefined {
  const values = asCurrent(line, text);
  if (values?.path && syntaxOfFile(values.path)) return { ...values, isCurrent: false };
  const holder = (words: string): string =>
    wordsOf(words)
      .filter((word) => !BOILERPLATE.has(word))
      .join(' ');
  const isSameHolder =
    COPYRIGHT.test(line) && COPYRIGHT.test(text) && holder(line) !== '' && holder(line) === holder(text);
  return isSameHolder ? outdated(text) : undefined;
}

function outdated(text: string): Omit<LineMatch, 'at'> {
  const year = yearsIn(text);
  return { isCurrent: false, ...(year && { year }) };
}

function isReworded(line: string, text: string): boolean {
  if (line.includes('{summary}')) return false;
  const label = /^[\w -]+:/.exec(line)?.[0];
  if (label && text.startsWith(label)) return true;
  const [wanted, present] = [new Set(wordsOf(line)), new Set(wordsOf(text))];
  const shared = [...wanted].filter((word) => present.has(word)).length;
  return shared >= 2 && shared * 4 >= wanted.size + present.size;
}

/**
 * Whether the comment's line `at` is in the position of the template's line `index`, relative to the lines paired so
 * far.
 */
function isInPlace(pairs: Recognition['pairs'], index: number, at: number): boolean {
  const before = pairs.findLastIndex((pair, other) => pair && other < index);
  const after = pairs.findIndex((pair, other) => pair && other > index);
  const [above, below] = [pairs[before]?.at, pairs[after]?.at];
  if (above !== undefined)
    return at > above && at - above <= index - before && at < (below ?? Number.POSITIVE_INFINITY);
  return below === undefined ? at <= index : at < below && below - at <= after - index;
}
