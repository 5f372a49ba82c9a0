import { DocketError, memoize, messageOf, sum, systemCodeOf } from '../../base/index.ts';
import type { Listing } from '../files/listing.ts';
import { DamagedIndex, type IndexedFile, IndexFile } from './index-file.ts';
import { removeIndex } from './index-folder.ts';
import { RecordCache } from './record-cache.ts';
import { refresh } from './refresh.ts';
import type { IndexSettings } from './settings.ts';

/** A file that contains a term, with the number of times that it does. */
export interface Posting {
  file: IndexedFile;
  count: number;
}

const MAX_CACHED_TERMS = 2000;

/**
 * The term index, limited to one task's files. Its statistics cover only those files, so whatever was indexed for
 * earlier tasks cannot change a ranking.
 */
export class CodeIndex {
  /** The files that have usable text, sorted by path. */
  readonly files: IndexedFile[];
  /** The listed files whose content cannot be used, such as binary or minified files. */
  readonly unusable: IndexedFile[];
  readonly averageLength: number;
  readonly #bySegment = new Map<number, IndexedFile[]>();
  readonly #read: ReturnType<IndexFile['reader']>;
  readonly #hashTerm: (term: string) => number;

  constructor(file: IndexFile, rows: IndexedFile[], hashTerm: (term: string) => number) {
    const usable = rows.filter(({ cause }) => !cause);
    this.files = usable;
    this.unusable = rows.filter(({ cause }) => cause);
    this.averageLength = sum(usable, ({ length }) => length) / usable.length || 1;
    this.#read = file.reader();
    this.#hashTerm = hashTerm;
    for (const row of usable) {
      const members = this.#bySegment.get(row.segment) ?? [];
      members[row.place] = row;
      this.#bySegment.set(row.segment, members);
    }
  }

  /** Lists the files that have the term, in no particular order. */
  postings(term: string): readonly Posting[] {
    return this.#postings(term);
  }

  readonly #postings = memoize((term: string) => this.#readPostings(term), MAX_CACHED_TERMS);

  #readPostings(term: string): Posting[] {
    const hash = this.#hashTerm(term);
    const postings: Posting[] = [];
    for (const [segment, members] of this.#bySegment) {
      this.#read(segment, hash, (place, count) => {
        const file = members[place];
        if (file) postings.push({ file, count });
      });
    }
    return postings;
  }
}

const DAMAGE = /^SQLITE_(CORRUPT|NOTADB|ERROR)/;

/** A project's index file while it is open. */
export interface OpenIndex {
  /** Brings the term index up to date with the listed files. */
  refresh(listing: Listing): Promise<CodeIndex>;
  records: RecordCache;
  /** Keeps the file open after the work ends, until the returned function is called. */
  retain(): () => void;
}

/** Opens the index at `path` while `work` runs. A damaged index is deleted, and `work` runs once more. */
export async function withCodeIndex<Result>(
  path: string,
  settings: IndexSettings,
  work: (index: OpenIndex) => Promise<Result>,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    let file: IndexFile | undefined;
    let records: RecordCache | undefined;
    let holders = 1;
    const release = (): void => {
      if (--holders > 0) return;
      records?.close();
      file?.close();
    };
    try {
      const opened = await IndexFile.open(path);
      file = opened;
      records = new RecordCache(path, settings.hashTerm);
      const result = await work({
        refresh: async (listing) => new CodeIndex(opened, await refresh(opened, listing, settings), settings.hashTerm),
        records,
        retain() {
          holders++;
          return release;
        },
      });
      await records.save();
      return result;
    } catch (cause) {
      const isDamaged = cause instanceof DamagedIndex || DAMAGE.test(systemCodeOf(cause));
      if (cause instanceof DocketError || (!isDamaged && !/^(SQLITE_|E[A-Z]+$)/.test(systemCodeOf(cause)))) throw cause;
      if (!isDamaged || attempt > 1) {
        throw new DocketError('storage_error', `The code index at ${path} failed: ${messageOf(cause)}`, {
          hint: 'Check that its folder can be written to and that the disk has room. The index is safe to delete.',
          cause,
        });
      }
    } finally {
      release();
    }
    removeIndex(path);
  }
}
