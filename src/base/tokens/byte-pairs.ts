import TinyQueue from 'tinyqueue';
import type { Vocabulary } from './vocabulary.ts';

// A queued pair is one number, ordered by rank and then by position.
const POSITIONS = 2 ** 32;

/** A long piece is encoded this many bytes at a time. */
const WINDOW = 8192;

/**
 * Counts the tokens that byte-pair encoding makes of one piece. A long piece is encoded in windows, so that time and
 * memory stay linear. The count is still exact, because a token sequence is a valid encoding if every pair of adjacent
 * tokens is. That is checked at each window boundary, and if it fails the piece is encoded again with larger windows.
 */
export function countBytePairTokens(bytes: Uint8Array, vocabulary: Vocabulary, window = WINDOW): number {
  if (vocabulary.rankOf(bytes, 0, bytes.length) >= 0) return 1;
  let [tokens, start, lastTokenStart] = [0, 0, 0];
  let previous: { bytes: Uint8Array; ends: number[] } | undefined;
  while (start < bytes.length) {
    const part = bytes.subarray(start, start + window);
    // A window that equals the previous one reuses its result, because the longest pieces are usually runs of one
    // character.
    const ends = previous && Buffer.compare(part, previous.bytes) === 0 ? previous.ends : tokenEnds(part, vocabulary);
    previous = { bytes: part, ends };
    if (start > 0) {
      const [first] = tokenEnds(bytes.subarray(lastTokenStart, start + (ends[0] ?? 0)), vocabulary);
      if (first !== start - lastTokenStart) return countBytePairTokens(bytes, vocabulary, window * 4);
    }
    // The tokens near a window's end may depend on what follows, so they are left to the next window.
    const isLast = start + window >= bytes.length;
    const kept = isLast ? ends.length : Math.max(1, ends.findLastIndex((end) => end <= window - window / 16) + 1);
    tokens += kept;
    lastTokenStart = start + (ends[kept - 2] ?? 0);
    start += ends[kept - 1] ?? 0;
  }
  return tokens;
}

/** Returns the offset at which each token ends. A priority queue keeps long runs from taking quadratic time. */
function tokenEnds(bytes: Uint8Array, vocabulary: Vocabulary): number[] {
  const size = bytes.length;
  const next = Array.from({ length: size }, (_, at) => at + 1);
  const previous = next.map((after) => after - 2);
  const pairRank = next.map(() => -1);
  const queue = new TinyQueue<number>();
  const queuePair = (start: number): void => {
    const end = next[next[start] ?? size];
    const rank = end === undefined ? -1 : vocabulary.rankOf(bytes, start, end);
    pairRank[start] = rank;
    if (rank >= 0) queue.push(rank * POSITIONS + start);
  };
  for (let at = 0; at < size; at++) queuePair(at);

  for (let pair = queue.pop(); pair !== undefined; pair = queue.pop()) {
    const start = pair % POSITIONS;
    if (pairRank[start] !== Math.floor(pair / POSITIONS)) continue;
    const absorbed = next[start] ?? size;
    const end = next[absorbed] ?? size;
    pairRank[absorbed] = -1;
    next[start] = end;
    if (end < size) previous[end] = start;
    queuePair(start);
    if (start > 0) queuePair(previous[start] ?? 0);
  }
  const ends: number[] = [];
  for (let at = 0; at < size; at = next[at] ?? size) ends.push(next[at] ?? size);
  return ends;
}
