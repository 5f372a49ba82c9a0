import { memoize, splitWords } from '../../base/index.ts';
import { type CodeSymbol, type LineRange, lengthOf } from './symbol.ts';

/** A file's words, encoded as indexes into a vocabulary, so that ranking looks up each distinct word only once. */
export interface FileWords {
  vocabulary: string[];
  /** For each word of the text, its index in `vocabulary`. */
  wordIds: Int32Array;
  /** The words of line `n` are those in `wordIds` from `lineEnds[n - 1]` up to `lineEnds[n]`. */
  lineEnds: Int32Array;
  /** For each line, counting from 0, whether it is neither blank nor a comment. */
  isCode: boolean[];
}

/** A run of lines that is ranked as a unit, and shown or left out as a unit. */
export interface Chunk extends LineRange {
  /** The innermost symbols that the chunk overlaps. The outer ones are reached through `parent`. */
  symbols: CodeSymbol[];
  /** The words of the whole file. */
  words: FileWords;
  wordCount: number;
  characters: number;
  codeLines: number;
  branches: number;
  imports: number;
}

const MIN_LINES = 8;
const MAX_LINES = 60;
const MAX_CHARACTERS = 4000;
/** A doc comment of at least this many lines gets its own chunk, so that the code below can be shown without it. */
const LONG_COMMENT = 10;
const COMMENT = /^\s*(\/\/|\/?\*|# |#$|-- |$)/;
const BRANCH = /\b(if|for|while|switch|match|catch|except)\b/;
const IMPORT = /^(import\b|from \S+ import|(pub )?use |using |#include|require|(const|var) .{1,200}= require)/;

/** Cuts a file into chunks that cover every line. Cuts fall between symbols where they can. */
export function cutIntoChunks(lines: readonly string[], symbols: readonly CodeSymbol[]): Chunk[] {
  const words = numberWords(lines);
  let latest: CodeSymbol | undefined;
  let next = 0;
  return cut(lines, symbols).map((range) => {
    while (latest && latest.end < range.start) latest = latest.parent;
    const overlapping = latest ? [latest] : [];
    for (let symbol = symbols[next]; symbol && symbol.start <= range.end; symbol = symbols[++next]) {
      overlapping.push(symbol);
    }
    latest = overlapping.at(-1);
    const parents = new Set(overlapping.map(({ parent }) => parent));
    const { start, end } = range;
    const chunk: Chunk = {
      start,
      end,
      symbols: overlapping.filter((symbol) => !parents.has(symbol)),
      words,
      wordCount: (words.lineEnds[end] ?? 0) - (words.lineEnds[start - 1] ?? 0),
      characters: 0,
      codeLines: 0,
      branches: 0,
      imports: 0,
    };
    for (let at = start - 1; at < end; at++) {
      const line = lines[at] ?? '';
      chunk.characters += line.length + 1;
      if (!words.isCode[at]) continue;
      chunk.codeLines++;
      if (BRANCH.test(line)) chunk.branches++;
      if (IMPORT.test(line)) chunk.imports++;
    }
    return chunk;
  });
}

function numberWords(lines: readonly string[]): FileWords {
  const idOf = new Map<string, number>();
  const wordIds: number[] = [];
  const lineEnds = new Int32Array(lines.length + 1);
  for (let line = 0; line < lines.length; line++) {
    for (const word of splitWords(lines[line] ?? '')) {
      const wordId = idOf.get(word);
      wordIds.push(wordId ?? idOf.size);
      if (wordId === undefined) idOf.set(word, idOf.size);
    }
    lineEnds[line + 1] = wordIds.length;
  }
  return { vocabulary: [...idOf.keys()], wordIds: new Int32Array(wordIds), lineEnds, isCode: markCode(lines) };
}

/** Returns a function that maps a file's vocabulary through `lookUp`, and caches the result for each file. */
export const byVocabulary = <Value>(lookUp: (word: string) => Value): ((words: FileWords) => Value[]) =>
  memoize(({ vocabulary }: FileWords) => vocabulary.map((word) => lookUp(word)), Number.POSITIVE_INFINITY);

/** Calls `visit` with the vocabulary index of each word in the chunk's code lines. */
export function eachCodeWord({ start, end, words }: Chunk, visit: (wordId: number) => void): void {
  const { wordIds, lineEnds, isCode } = words;
  for (let line = start; line <= end; line++) {
    if (!isCode[line - 1]) continue;
    for (let at = lineEnds[line - 1] ?? 0; at < (lineEnds[line] ?? 0); at++) visit(wordIds[at] ?? 0);
  }
}

/** Guesses which lines are code and not comments, without a parser. The guess is good enough for ranking. */
function markCode(lines: readonly string[]): boolean[] {
  let inDocstring = false;
  return lines.map((line) => {
    if (!line.includes('"""')) return !inDocstring && !COMMENT.test(line);
    if (line.split('"""').length % 2 === 0) inDocstring = !inDocstring;
    return false;
  });
}

function cut(lines: readonly string[], symbols: readonly CodeSymbol[]): LineRange[] {
  const cuts = new Set([1, lines.length + 1]);
  const signatures = new Set<number>();
  for (const symbol of symbols) {
    if (symbol.parent && lengthOf(symbol.parent) <= MAX_LINES) continue;
    cuts.add(symbol.start);
    if (symbol.signature.start - symbol.start >= LONG_COMMENT) signatures.add(symbol.signature.start);
    let next = symbol.end + 1;
    while (next <= lines.length && !lines[next - 1]?.trim()) next++;
    cuts.add(next);
  }
  const starts = [...new Set([...cuts, ...signatures])]
    .filter((line) => line <= lines.length + 1)
    .sort((a, b) => a - b);
  const pieces = starts.slice(1).map((next, at) => ({ start: starts[at] ?? 1, end: next - 1 }));
  return joinShort(pieces, signatures).flatMap((piece) => splitLong(piece, lines));
}

/** Joins short pieces to their neighbours. A definition that was split from its long comment stays separate. */
function joinShort(pieces: LineRange[], signatures: ReadonlySet<number>): LineRange[] {
  const joined: LineRange[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    const isScrap = lengthOf(piece) <= 2 && !signatures.has(piece.start);
    const isLastShort = last && lengthOf(last) < MIN_LINES && !signatures.has(piece.end + 1);
    if (last && (isLastShort || isScrap)) last.end = piece.end;
    else joined.push(piece);
  }
  return joined;
}

function splitLong({ start, end }: LineRange, lines: readonly string[]): LineRange[] {
  const pieces: LineRange[] = [];
  for (let first = start; first <= end; ) {
    const furthest = lastFittingLine(lines, first, end);
    const next = furthest === end ? end + 1 : bestCut(lines, first, furthest, end);
    pieces.push({ start: first, end: next - 1 });
    first = next;
  }
  return pieces;
}

/** Returns the last line that fits in a chunk that starts at `first`. */
function lastFittingLine(lines: readonly string[], first: number, end: number): number {
  let last = first;
  let characters = lines[first - 1]?.length ?? 0;
  while (last < end && last - first + 1 < MAX_LINES) {
    characters += lines[last]?.length ?? 0;
    if (characters > MAX_CHARACTERS) break;
    last++;
  }
  return last;
}

/** Chooses where the next chunk starts: after a blank line if possible, and at the least indentation. */
function bestCut(lines: readonly string[], first: number, furthest: number, end: number): number {
  let best = furthest + 1;
  let lowest = Number.POSITIVE_INFINITY;
  const earliest = first + Math.ceil((furthest - first + 1) / 3);
  for (let line = earliest; line <= Math.min(furthest + 1, end - MIN_LINES + 1); line++) {
    const text = lines[line - 1] ?? '';
    const indent = text.search(/[^\s)\]}]/);
    if (indent < 0) continue;
    const cost = indent + (lines[line - 2]?.trim() ? 100 : 0);
    if (cost <= lowest) [best, lowest] = [line, cost];
  }
  return best;
}
