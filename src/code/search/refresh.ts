import { sep } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { groupBy } from '../../base/index.ts';
import type { ListedFile, Listing } from '../files/listing.ts';
import { readSource } from '../files/read-source.ts';
import type { FileRow, IndexedFile, IndexFile } from './index-file.ts';
import { SegmentBuilder } from './segment.ts';

export interface IndexProgress {
  project: string;
  /** Files read so far, of the `total` that are new or changed. */
  done: number;
  total: number;
}

export interface IndexSettings {
  root: string;
  maxFileBytes: number;
  hashTerm(term: string): number;
  onProgress: ((progress: IndexProgress) => void) | undefined;
}

// These bound the memory of a first run.
const WORDS_PER_SEGMENT = 1_500_000;
const FILES_PER_SEGMENT = 20_000;
const MOST_KNOWN_WORDS = 500_000;

const FILES_PER_BREATH = 100;
const SMALL_SEGMENT = 200;
const MOST_SMALL_SEGMENTS = 16;

/** Brings the index up to date, and leaves it in a snapshot that has a row for every listed file. */
export async function refresh(index: IndexFile, listing: Listing, settings: IndexSettings): Promise<FileRow[]> {
  const renewed = new Set<string>();
  // It repeats only if another process dropped rows between our write and our snapshot.
  for (let round = 0; ; round++) {
    const { files: rows, segmentSizes } = await index.snapshot();
    const isStale = ({ path, stamp }: ListedFile): boolean =>
      !rows.has(path) || (!renewed.has(path) && (stamp === '' || rows.get(path)?.stamp !== stamp));
    const obsolete = round === 0 ? obsoleteRows(rows, segmentSizes, listing) : [];
    for (const { path } of obsolete) rows.delete(path);
    const stale = listing.files.filter(isStale);
    if (stale.length + obsolete.length === 0) return listing.files.flatMap(({ path }) => rows.get(path) ?? []);

    index.release();
    await addFiles(index, stale, settings);
    await index.forget(obsolete);
    for (const { path } of stale) renewed.add(path);
  }
}

/** Rows of files that are gone, and of segments worth compacting. To compact is simply to read those files again. */
function obsoleteRows(
  rows: Map<string, FileRow>,
  segmentSizes: Map<number, number>,
  { entries, files }: Listing,
): FileRow[] {
  // A file outside this task's scope keeps its row for the next task.
  const kept =
    rows.size === files.length && files.every(({ path }) => rows.has(path))
      ? undefined
      : new Set(entries.filter(({ cause }) => cause !== 'forbidden').map(({ path }) => path));
  const small = [...segmentSizes.values()].filter((size) => size < SMALL_SEGMENT).length;
  return [...groupBy(rows.values(), ({ segment }) => segment)].flatMap(([segment, members]) => {
    const size = segmentSizes.get(segment) ?? 0;
    const isWasteful = members.length < size / 2 || (size < SMALL_SEGMENT && small > MOST_SMALL_SEGMENTS);
    return isWasteful ? members : members.filter(({ path }) => kept && !kept.has(path));
  });
}

async function addFiles(index: IndexFile, files: ListedFile[], settings: IndexSettings): Promise<void> {
  const { root, maxFileBytes, hashTerm, onProgress } = settings;
  let builder = new SegmentBuilder(hashTerm);
  let batch: IndexedFile[] = [];
  let words = 0;
  for (const [done, { path, stamp }] of files.entries()) {
    if (done % FILES_PER_BREATH === 0) {
      onProgress?.({ project: root, done, total: files.length });
      await breathe();
    }
    const { text = '', cause = null } = readSource(root + sep + path, maxFileBytes);
    const length = cause ? builder.add('', '') : builder.add(path, text);
    batch.push({ path, stamp: cause === 'unreadable' ? '' : stamp, cause, length });
    words += length;
    if (words >= WORDS_PER_SEGMENT || batch.length >= FILES_PER_SEGMENT || done === files.length - 1) {
      await index.addSegment(batch, builder.finish());
      if (builder.knownWords > MOST_KNOWN_WORDS) builder = new SegmentBuilder(hashTerm);
      batch = [];
      words = 0;
    }
  }
  if (files.length > 0) onProgress?.({ project: root, done: files.length, total: files.length });
}
