import { crc32 } from 'node:zlib';
import { once } from '../../base/index.ts';
import { openSqliteFile, type SqliteFile, whenUnlocked } from '../../store/index.ts';
import { DamagedIndex } from './index-file.ts';

/** The kinds of result that are cached between runs. */
export type RecordKind = 'syntax' | 'history';

/**
 * Caches slow results, such as a file's parse, in the index file. Like the index, a record must hold no readable word:
 * only offsets, counts and keyed hashes. The cache has its own connection, because the index's connection is inside a
 * read transaction.
 */
export class RecordCache {
  readonly #db: SqliteFile;
  readonly #hashKey: (key: string) => number;
  readonly #unsaved = new Map<number, Buffer>();

  readonly #select = once(() =>
    this.#db.prepare<[number], [number, Buffer]>('select checksum, value from records where key = ?').raw(),
  );

  /** Opens the index at `path`, which must already exist. */
  constructor(path: string, hashKey: (key: string) => number) {
    this.#db = openSqliteFile(path);
    this.#hashKey = hashKey;
  }

  get(kind: RecordKind, name: string): Buffer | undefined {
    const key = this.#hashKey(`${kind} ${name}`);
    const unsaved = this.#unsaved.get(key);
    if (unsaved) return unsaved;
    const row = this.#select().get(key);
    if (row && crc32(row[1]) !== row[0]) throw new DamagedIndex('a record does not match its checksum');
    return row?.[1];
  }

  /** Replaces the record of that kind and name. Nothing is written until `save`. */
  set(kind: RecordKind, name: string, value: Buffer): void {
    this.#unsaved.set(this.#hashKey(`${kind} ${name}`), value);
  }

  async save(): Promise<void> {
    if (this.#unsaved.size === 0) return;
    await whenUnlocked(() => {
      this.#db.pragma('synchronous = normal');
      const put = this.#db.prepare('insert or replace into records values (?, ?, ?)');
      const putAll = this.#db.transaction(() => {
        for (const [key, value] of this.#unsaved) put.run(key, crc32(value), value);
      });
      putAll.immediate();
    });
    this.#unsaved.clear();
  }

  close(): void {
    this.#db.close();
  }
}
