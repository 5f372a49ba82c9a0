/**
 * The number of buckets in a segment. A segment holds the postings of a batch of files, bucketed by the term's hash. A
 * bucket is an array of 32-bit words. For each term it has the hash (two words), the number of postings, and the
 * postings, each `file << 8 | count`.
 */
export const BUCKETS = 1024;

const WORD = 2 ** 32;
const HEADER_WORDS = 3;

export const bucketOf = (hash: number): number => hash & (BUCKETS - 1);

/** Sorts pairs of a term id and a posting into buckets, which all share one array. */
export function packBuckets(pairs: Int32Array, hashes: readonly number[]): Map<number, Uint8Array> {
  const sizes = countPostings(pairs, hashes.length);
  const starts = bucketStarts(sizes, hashes);
  const words = new Uint32Array(starts[BUCKETS] ?? 0);
  const next = writeHeaders(words, starts.slice(), sizes, hashes);
  for (let at = 0; at < pairs.length; at += 2) {
    const id = pairs[at] ?? 0;
    words[next[id] ?? 0] = pairs[at + 1] ?? 0;
    next[id] = (next[id] ?? 0) + 1;
  }
  const buckets = new Map<number, Uint8Array>();
  for (let bucket = 0; bucket < BUCKETS; bucket++) {
    const start = starts[bucket] ?? 0;
    const size = (starts[bucket + 1] ?? 0) - start;
    if (size > 0) buckets.set(bucket, new Uint8Array(words.buffer, start * 4, size * 4));
  }
  return buckets;
}

function countPostings(pairs: Int32Array, termCount: number): Int32Array {
  const sizes = new Int32Array(termCount);
  for (let at = 0; at < pairs.length; at += 2) {
    const id = pairs[at] ?? 0;
    sizes[id] = (sizes[id] ?? 0) + 1;
  }
  return sizes;
}

/** Returns the offset of each bucket, followed by the end of the last one. */
function bucketStarts(sizes: Int32Array, hashes: readonly number[]): Int32Array {
  const starts = new Int32Array(BUCKETS + 1);
  sizes.forEach((size, id) => {
    const following = bucketOf(hashes[id] ?? 0) + 1;
    if (size > 0) starts[following] = (starts[following] ?? 0) + HEADER_WORDS + size;
  });
  for (let at = 1; at <= BUCKETS; at++) starts[at] = (starts[at] ?? 0) + (starts[at - 1] ?? 0);
  return starts;
}

/** Writes each term's header at the first free offset of its bucket. Returns the offset of each term's postings. */
function writeHeaders(words: Uint32Array, free: Int32Array, sizes: Int32Array, hashes: readonly number[]): Int32Array {
  return sizes.map((size, id) => {
    if (size === 0) return 0;
    const hash = hashes[id] ?? 0;
    const start = free[bucketOf(hash)] ?? 0;
    words[start] = Math.floor(hash / WORD);
    words[start + 1] = hash >>> 0;
    words[start + 2] = size;
    free[bucketOf(hash)] = start + HEADER_WORDS + size;
    return start + HEADER_WORDS;
  });
}

/** Calls `visit` for each file that has the term, with the file's position in the segment and the term's count. */
export function readPostings(bucket: Buffer, hash: number, visit: (file: number, count: number) => void): void {
  const words = new Uint32Array(bucket.buffer, bucket.byteOffset, bucket.length / 4);
  const [high, low] = [Math.floor(hash / WORD), hash >>> 0];
  for (let at = 0; at < words.length; at += HEADER_WORDS + (words[at + 2] ?? 0)) {
    if (words[at + 1] !== low || words[at] !== high) continue;
    const start = at + HEADER_WORDS;
    for (const posting of words.subarray(start, start + (words[at + 2] ?? 0))) visit(posting >>> 8, posting & 0xff);
    return;
  }
}
