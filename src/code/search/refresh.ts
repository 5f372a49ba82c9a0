import { groupBy, once } from '../../base/index.ts';
import type { Listing } from '../files/listing.ts';
import { addFiles } from './add-files.ts';
import type { IndexedFile, IndexFile } from './index-file.ts';
import type { KeyedFile } from './read-segments.ts';
import type { IndexSettings } from './settings.ts';

const SMALL_SEGMENT = 200;
const MAX_SMALL_SEGMENTS = 16;

/** Brings the index up to date, and leaves it in a snapshot that has a row for every listed file. */
export async function refresh(index: IndexFile, listing: Listing, settings: IndexSettings): Promise<IndexedFile[]> {
  const files = listing.files.map(({ path, stamp }) => ({ path, stamp, key: settings.hashPath(path) }));
  // A file outside this task's scope keeps its row for the next task.
  const skipped = listing.entries.filter(({ cause }) => cause && cause !== 'forbidden');
  const skippedKeys = once(() => new Set(skipped.map(({ path }) => settings.hashPath(path))));
  const isGone = ({ path, key }: IndexedFile): boolean => path === '' && !skippedKeys().has(key);
  const renewed = new Set<number>();
  // A third round is only needed if another process dropped rows between our write and our snapshot.
  for (let round = 0; ; round++) {
    const { files: rows, segmentSizes } = await index.snapshot();
    // Setting a row's path marks the file as present.
    const own = files.map(({ key, path }) => {
      const row = rows.get(key);
      if (row) row.path = path;
      return row;
    });
    const obsolete = round === 0 ? obsoleteRows(rows, segmentSizes, isGone) : [];
    const isObsolete = new Set(obsolete);
    const current: IndexedFile[] = [];
    const stale: KeyedFile[] = [];
    files.forEach((file, at) => {
      const row = own[at];
      const isCurrent = (file.stamp !== '' && file.stamp === row?.stamp) || renewed.has(file.key);
      if (row && isCurrent && !isObsolete.has(row)) current.push(row);
      else stale.push(file);
    });
    if (stale.length + obsolete.length === 0) return current;

    index.release();
    await addFiles(index, stale, settings);
    await index.forget(obsolete);
    for (const { key } of stale) renewed.add(key);
  }
}

/** Finds the rows of deleted files, and of segments worth compacting. To compact a segment, its files are reindexed. */
function obsoleteRows(
  rows: Map<number, IndexedFile>,
  segmentSizes: Map<number, number>,
  isGone: (row: IndexedFile) => boolean,
): IndexedFile[] {
  const small = [...segmentSizes.values()].filter((size) => size < SMALL_SEGMENT).length;
  return [...groupBy(rows.values(), ({ segment }) => segment)].flatMap(([segment, members]) => {
    const size = segmentSizes.get(segment) ?? 0;
    const isWasteful = members.length < size / 2 || (size < SMALL_SEGMENT && small > MAX_SMALL_SEGMENTS);
    return isWasteful ? members : members.filter(isGone);
  });
}
