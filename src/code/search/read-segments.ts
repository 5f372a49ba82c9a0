import { sep } from 'node:path';
import { termHasher } from '../../base/index.ts';
import type { ListedFile } from '../files/listing.ts';
import { readSource } from '../files/read-source.ts';
import type { FileRecord, Segment } from './index-file.ts';
import { SegmentBuilder } from './segment.ts';

export interface KeyedFile extends ListedFile {
  key: number;
}

/** A list of files to index. The job can be sent to a worker thread, which then shares the work. */
export interface IndexJob {
  root: string;
  maxFileBytes: number;
  indexKey: Uint8Array;
  files: KeyedFile[];
  /** The number of files that the threads have taken so far, in shared memory. */
  taken: Int32Array;
}

// These limits bound the memory use of a first run.
const WORDS_PER_SEGMENT = 2_000_000;
const FILES_PER_SEGMENT = 20_000;
const MAX_KNOWN_WORDS = 500_000;

const FILES_PER_TURN = 100;

/**
 * Indexes files from one end of the job until none is left. Yields each finished segment, and undefined after each
 * batch of files so that the caller can do other work. Neighbouring files share words, so two threads that start at
 * opposite ends process fewer words twice.
 */
export function* readSegments(
  { root, maxFileBytes, indexKey, files, taken }: IndexJob,
  end: 'front' | 'back',
): Generator<Segment | undefined> {
  const hashTerm = termHasher(Buffer.from(indexKey));
  let builder = new SegmentBuilder(hashTerm);
  let records: FileRecord[] = [];
  let words = 0;
  const own = end === 'front' ? files : files.toReversed();
  for (let first = 0; ; first += FILES_PER_TURN) {
    const left = files.length - Atomics.add(taken, 0, FILES_PER_TURN);
    const turn = own.slice(first, first + Math.max(0, Math.min(left, FILES_PER_TURN)));
    for (const { path, stamp, key } of turn) {
      const { text = '', cause = null } = readSource(root + sep + path, maxFileBytes);
      const length = cause ? builder.add('', '') : builder.add(path, text);
      records.push({ key, stamp: cause === 'unreadable' ? '' : stamp, cause, length });
      words += length;
      if (words < WORDS_PER_SEGMENT && records.length < FILES_PER_SEGMENT) continue;
      yield { files: records, buckets: builder.finish() };
      if (builder.knownWords > MAX_KNOWN_WORDS) builder = new SegmentBuilder(hashTerm);
      records = [];
      words = 0;
    }
    if (turn.length === 0) break;
    yield undefined;
  }
  if (records.length > 0) yield { files: records, buckets: builder.finish() };
}
