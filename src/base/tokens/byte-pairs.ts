import TinyQueue from 'tinyqueue';
import type { Vocabulary } from './vocabulary.ts';

// A queued pair is one number, ordered by rank and then by position.
const POSITIONS = 2 ** 32;

/** How many tokens byte-pair encoding makes of one piece. A queue keeps long runs from taking quadratic time. */
export function countBytePairTokens(bytes: Uint8Array, vocabulary: Vocabulary): number {
  const size = bytes.length;
  if (vocabulary.rankOf(bytes, 0, size) >= 0) return 1;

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

  let tokens = size;
  for (let pair = queue.pop(); pair !== undefined; pair = queue.pop()) {
    const start = pair % POSITIONS;
    if (pairRank[start] !== Math.floor(pair / POSITIONS)) continue;
    const absorbed = next[start] ?? size;
    const end = next[absorbed] ?? size;
    pairRank[absorbed] = -1;
    next[start] = end;
    if (end < size) previous[end] = start;
    tokens--;
    queuePair(start);
    if (start > 0) queuePair(previous[start] ?? 0);
  }
  return tokens;
}
