import { T } from '../tune.ts';
import { type CodeSymbol, type LineRange, lengthOf } from './symbol.ts';

const LONGEST_IN_CHARACTERS = 4000;

/** Cuts a file into pieces that cover every line: at symbols where it can, and at the quietest line where it must. */
export function cutIntoChunks(lines: readonly string[], symbols: readonly CodeSymbol[]): LineRange[] {
  const cuts = new Set([1, lines.length + 1]);
  for (const symbol of symbols) {
    if (symbol.parent && lengthOf(symbol.parent) <= T.longest) continue;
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
    if (last && (lengthOf(last) < T.shortest || isScrap)) last.end = piece.end;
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
  while (last < end && last - first + 1 < T.longest) {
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
  for (let line = earliest; line <= Math.min(furthest + 1, end - T.shortest + 1); line++) {
    const text = lines[line - 1] ?? '';
    const indent = text.search(/[^\s)\]}]/);
    if (indent < 0) continue;
    const cost = indent + (lines[line - 2]?.trim() ? 100 : 0);
    if (cost <= lowest) [best, lowest] = [line, cost];
  }
  return best;
}
