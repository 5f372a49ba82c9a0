import { sep } from 'node:path';
import { termHasher } from '../../base/index.ts';
import type { ListedFile } from '../files/listing.ts';
import { readSource } from '../files/read-source.ts';
import type { FileRecord, Segment } from './index-file.ts';
import { SegmentBuilder } from './segment.ts';

export interface KeyedFile extends ListedFile {
  key: number;
}

/** Files to be indexed. It can be sent to a worker thread, which then shares the work. */
export interface IndexJob {
  root: string;
  maxFileBytes: number;
  indexKey: Uint8Array;
  files: KeyedFile[];
  /** The place of the next file that no thread has taken, in shared memory. */
  next: Int32Array;
}

// These bound the memory of a first run.
const WORDS_PER_SEGMENT = 1_500_000;
const FILES_PER_SEGMENT = 20_000;
const MOST_KNOWN_WORDS = 500_000;

const FILES_PER_TURN = 100;

/** Takes files from the job until none is left. After each turn it yields a finished segment, or else undefined. */
export function* readSegments({ root, maxFileBytes, indexKey, files, next }: IndexJob): Generator<Segment | undefined> {
  const hashTerm = termHasher(Buffer.from(indexKey));
  let builder = new SegmentBuilder(hashTerm);
  let records: FileRecord[] = [];
  let words = 0;
  for (;;) {
    const first = Atomics.add(next, 0, FILES_PER_TURN);
    const turn = files.slice(first, first + FILES_PER_TURN);
    for (const { path, stamp, key } of turn) {
      const { text = '', cause = null } = readSource(root + sep + path, maxFileBytes);
      const length = cause ? builder.add('', '') : builder.add(path, text);
      records.push({ key, stamp: cause === 'unreadable' ? '' : stamp, cause, length });
      words += length;
      if (words < WORDS_PER_SEGMENT && records.length < FILES_PER_SEGMENT) continue;
      yield { files: records, buckets: builder.finish() };
      if (builder.knownWords > MOST_KNOWN_WORDS) builder = new SegmentBuilder(hashTerm);
      records = [];
      words = 0;
    }
    if (turn.length === 0) break;
    yield undefined;
  }
  if (records.length > 0) yield { files: records, buckets: builder.finish() };
}
