import { crc32 } from 'node:zlib';
import { openSqliteFile, type SqliteFile, whenUnlocked } from '../../store/index.ts';
import type { ExclusionCause } from '../files/left-out.ts';
import { BUCKETS, bucketOf, readPostings } from './buckets.ts';

/** What the index stores about one file. */
export interface FileRecord {
  /** The keyed hash of the file's path. The path itself is not stored, because a name can contain a secret. */
  key: number;
  stamp: string;
  /** Why the file's content cannot be used, or null if it can. */
  cause: ExclusionCause | null;
  /** The file's length in words. */
  length: number;
}

/** A file's row in the index. `place` is the file's position in its segment. */
export interface IndexedFile extends FileRecord {
  /** The index stores no path, so this is empty until a listing supplies it. */
  path: string;
  segment: number;
  place: number;
}

/** A batch of files and their postings. */
export interface Segment {
  files: FileRecord[];
  buckets: Map<number, Uint8Array>;
}

/** Thrown when stored data fails its checksum. `withCodeIndex` then rebuilds the index. */
export class DamagedIndex extends Error {}

const SCHEMA = `
  pragma page_size = 16384;
  pragma journal_mode = wal;
  pragma synchronous = normal;
  create table if not exists segments (id integer primary key autoincrement, files integer not null);
  create table if not exists buckets (id integer primary key, checksum integer not null, postings blob not null);
  create table if not exists records (key integer primary key, checksum integer not null, value blob not null);
  create table if not exists files (
    key integer primary key, stamp text not null, cause text, length integer not null,
    segment integer not null, place integer not null
  );`;

/** Selects all files as one JSON string. Every task reads every row, and this takes half as long as row objects. */
const ALL_FILES = 'select json_group_array(json_array(key, stamp, cause, length, segment, place)) from files';
type FileTuple = [
  key: number,
  stamp: string,
  cause: ExclusionCause | null,
  length: number,
  segment: number,
  place: number,
];

/** The tables of one project's index. Segments never change: a changed file is added to a new segment. */
export class IndexFile {
  readonly #db: SqliteFile;

  private constructor(db: SqliteFile) {
    this.#db = db;
  }

  static async open(path: string): Promise<IndexFile> {
    const db = openSqliteFile(path);
    try {
      await whenUnlocked(() => db.exec(SCHEMA));
    } catch (error) {
      db.close();
      throw error;
    }
    return new IndexFile(db);
  }

  close(): void {
    this.#db.close();
  }

  /** Starts a read transaction and returns all rows. Until `release`, reads do not see other processes' writes. */
  async snapshot(): Promise<{ files: Map<number, IndexedFile>; segmentSizes: Map<number, number> }> {
    this.#db.exec('begin');
    const sizes = await whenUnlocked(() =>
      this.#db.prepare<[], [number, number]>('select id, files from segments').raw().all(),
    );
    const rows: FileTuple[] = JSON.parse(this.#db.prepare<[], string>(ALL_FILES).pluck().get() ?? '[]');
    const files = new Map<number, IndexedFile>();
    for (const { 0: key, 1: stamp, 2: cause, 3: length, 4: segment, 5: place } of rows)
      files.set(key, { key, stamp, cause, length, segment, place, path: '' });
    return { files, segmentSizes: new Map(sizes) };
  }

  release(): void {
    this.#db.exec('commit');
  }

  addSegment({ files, buckets }: Segment): Promise<void> {
    return this.#write(() => {
      const segment = Number(
        this.#db.prepare('insert into segments (files) values (?)').run(files.length).lastInsertRowid,
      );
      const addBucket = this.#db.prepare('insert into buckets values (?, ?, ?)');
      for (const [bucket, postings] of buckets) addBucket.run(segment * BUCKETS + bucket, crc32(postings), postings);
      const addFile = this.#db.prepare('insert or replace into files values (?, ?, ?, ?, ?, ?)');
      for (const [place, { key, stamp, cause, length }] of files.entries()) {
        addFile.run(key, stamp, cause, length, segment, place);
      }
    });
  }

  /** Deletes the rows of these files, and drops the segments that no longer contain any file. */
  forget(rows: readonly IndexedFile[]): Promise<void> {
    return this.#write(() => {
      // Matching on the segment too keeps a row that another process has just updated.
      const remove = this.#db.prepare('delete from files where key = ? and segment = ?');
      for (const { key, segment } of rows) remove.run(key, segment);
      const empty = this.#db
        .prepare<[], number>('delete from segments where id not in (select segment from files) returning id')
        .pluck()
        .all();
      const drop = this.#db.prepare('delete from buckets where id >= ? and id < ?');
      for (const segment of empty) drop.run(segment * BUCKETS, (segment + 1) * BUCKETS);
    });
  }

  /** Returns a function that visits a term's postings in one segment. */
  reader(): (segment: number, hash: number, visit: (place: number, count: number) => void) => void {
    const select = this.#db
      .prepare<[number], [number, Buffer]>('select checksum, postings from buckets where id = ?')
      .raw();
    return (segment, hash, visit) => {
      const row = select.get(segment * BUCKETS + bucketOf(hash));
      if (!row) return;
      if (crc32(row[1]) !== row[0]) throw new DamagedIndex('a bucket does not match its checksum');
      readPostings(row[1], hash, visit);
    };
  }

  #write(work: () => void): Promise<void> {
    return whenUnlocked(() => this.#db.transaction(work).immediate());
  }
}
