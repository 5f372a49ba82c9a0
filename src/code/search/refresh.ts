import { groupBy } from '../../base/index.ts';
import type { Listing } from '../files/listing.ts';
import { addFiles } from './add-files.ts';
import type { FileRow, IndexFile } from './index-file.ts';
import type { KeyedFile } from './read-segments.ts';

export interface IndexedFile extends FileRow {
  path: string;
}

export interface IndexProgress {
  project: string;
  /** Files read so far, of the `total` that are new or changed. */
  done: number;
  total: number;
}

export interface IndexSettings {
  root: string;
  maxFileBytes: number;
  /** The key of `hashTerm`, which a worker thread needs to make its own. */
  indexKey: Uint8Array;
  hashTerm(term: string): number;
  hashPath(path: string): number;
  onProgress: ((progress: IndexProgress) => void) | undefined;
}

const SMALL_SEGMENT = 200;
const MOST_SMALL_SEGMENTS = 16;

/** Brings the index up to date, and leaves it in a snapshot that has a row for every listed file. */
export async function refresh(index: IndexFile, listing: Listing, settings: IndexSettings): Promise<IndexedFile[]> {
  const files = listing.files.map(({ path, stamp }) => ({ path, stamp, key: settings.hashPath(path) }));
  // A file outside this task's scope keeps its row for the next task.
  const setAside = listing.entries.filter(({ cause }) => cause && cause !== 'forbidden');
  const present = new Set([...files.map(({ key }) => key), ...setAside.map(({ path }) => settings.hashPath(path))]);
  const renewed = new Set<number>();
  // It goes round a third time only if another process dropped rows between our write and our snapshot.
  for (let round = 0; ; round++) {
    const { files: rows, segmentSizes } = await index.snapshot();
    const obsolete = round === 0 ? obsoleteRows(rows, segmentSizes, present) : [];
    for (const { key } of obsolete) rows.delete(key);
    const current: IndexedFile[] = [];
    const stale: KeyedFile[] = [];
    for (const file of files) {
      const row = rows.get(file.key);
      const isCurrent = renewed.has(file.key) || (file.stamp !== '' && file.stamp === row?.stamp);
      if (row && isCurrent) current.push(Object.assign(row, { path: file.path }));
      else stale.push(file);
    }
    if (stale.length + obsolete.length === 0) return current;

    index.release();
    await addFiles(index, stale, settings);
    await index.forget(obsolete);
    for (const { key } of stale) renewed.add(key);
  }
}

/** Finds the rows of files that are gone, and of segments worth compacting. Compacting only reads those files again. */
function obsoleteRows(rows: Map<number, FileRow>, segmentSizes: Map<number, number>, present: Set<number>): FileRow[] {
  const small = [...segmentSizes.values()].filter((size) => size < SMALL_SEGMENT).length;
  return [...groupBy(rows.values(), ({ segment }) => segment)].flatMap(([segment, members]) => {
    const size = segmentSizes.get(segment) ?? 0;
    const isWasteful = members.length < size / 2 || (size < SMALL_SEGMENT && small > MOST_SMALL_SEGMENTS);
    return isWasteful ? members : members.filter(({ key }) => !present.has(key));
  });
}
