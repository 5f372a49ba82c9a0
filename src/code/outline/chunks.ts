import { splitWords } from '../../base/index.ts';
import { type CodeSymbol, type LineRange, lengthOf } from './symbol.ts';

export interface Chunk extends LineRange {
  /** Every symbol that it overlaps, outer ones first. */
  symbols: CodeSymbol[];
  /** Those of them that hold none of the others. */
  innermost: CodeSymbol[];
  words: string[];
  characters: number;
  /** Lines that are neither blank nor comments. */
  codeLines: number;
  branches: number;
  hasImports: boolean;
}

const SHORTEST = 8;
const LONGEST = 60;
const LONGEST_IN_CHARACTERS = 4000;
const COMMENT = /^\s*(\/\/|\/?\*|# |$)/;
const BRANCH = /\b(if|for|while|switch|match|catch|except)\b/;
const IMPORT = /^(import\b|from \S+ import|use |using |#include|require|const .{1,200}= require)/;

/** Cuts a file into pieces that cover every line: at symbols where it can, and at the quietest line where it must. */
export function cutIntoChunks(lines: readonly string[], symbols: readonly CodeSymbol[]): Chunk[] {
  const isCode = markCode(lines);
  let open: CodeSymbol[] = [];
  let next = 0;
  return cut(lines, symbols).map((range) => {
    open = open.filter(({ end }) => end >= range.start);
    for (let symbol = symbols[next]; symbol && symbol.start <= range.end; symbol = symbols[++next]) open.push(symbol);
    const parents = new Set(open.map(({ parent }) => parent));
    const own = lines.slice(range.start - 1, range.end);
    const code = own.filter((_, at) => isCode[range.start - 1 + at]);
    const text = own.join('\n');
    return {
      ...range,
      symbols: open,
      innermost: open.filter((symbol) => !parents.has(symbol)),
      words: splitWords(text),
      characters: text.length,
      codeLines: code.length,
      branches: code.filter((line) => BRANCH.test(line)).length,
      hasImports: code.some((line) => IMPORT.test(line)),
    };
  });
}

/** A guess that needs no parser, and is good enough for ranking. */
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
  for (const symbol of symbols) {
    if (symbol.parent && lengthOf(symbol.parent) <= LONGEST) continue;
    cuts.add(symbol.start);
    let next = symbol.end + 1;
    while (next <= lines.length && !lines[next - 1]?.trim()) next++;
    cuts.add(next);
  }
  const starts = [...cuts].filter((line) => line <= lines.length + 1).sort((a, b) => a - b);
  const pieces = starts.slice(1).map((next, at) => ({ start: starts[at] ?? 1, end: next - 1 }));
  return joinShort(pieces).flatMap((piece) => splitLong(piece, lines));
}

function joinShort(pieces: LineRange[]): LineRange[] {
  const joined: LineRange[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    const isScrap = lengthOf(piece) <= 2;
    if (last && (lengthOf(last) < SHORTEST || isScrap)) last.end = piece.end;
    else joined.push(piece);
  }
  return joined;
}

function splitLong({ start, end }: LineRange, lines: readonly string[]): LineRange[] {
  const pieces: LineRange[] = [];
  for (let first = start; first <= end; ) {
    const furthest = reach(lines, first, end);
    const next = furthest === end ? end + 1 : bestCut(lines, first, furthest, end);
    pieces.push({ start: first, end: next - 1 });
    first = next;
  }
  return pieces;
}

/** The last line that a chunk from `first` can take in. */
function reach(lines: readonly string[], first: number, end: number): number {
  let last = first;
  let characters = lines[first - 1]?.length ?? 0;
  while (last < end && last - first + 1 < LONGEST) {
    characters += lines[last]?.length ?? 0;
    if (characters > LONGEST_IN_CHARACTERS) break;
    last++;
  }
  return last;
}

/** Prefers a line that follows a blank one and is indented least. */
function bestCut(lines: readonly string[], first: number, furthest: number, end: number): number {
  let best = furthest + 1;
  let lowest = Number.POSITIVE_INFINITY;
  const earliest = first + Math.ceil((furthest - first + 1) / 3);
  for (let line = earliest; line <= Math.min(furthest + 1, end - SHORTEST + 1); line++) {
    const text = lines[line - 1] ?? '';
    const indent = text.search(/[^\s)\]}]/);
    if (indent < 0) continue;
    const cost = indent + (lines[line - 2]?.trim() ? 100 : 0);
    if (cost <= lowest) [best, lowest] = [line, cost];
  }
  return best;
}
