import { batches, countTerms, increment, sum } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import {
  type FullTextDocument,
  SCORED_COLUMNS,
  type ScoredColumns,
  type Store,
  selectByValues,
  selectIn,
  type Tables,
  write,
  writeIn,
} from '../store/index.ts';
import { countedAhead, packWithCounted, termHasherOf } from './counted-ahead.ts';
import { passagesOf } from './passages.ts';
import { KEY_STEP, keyFor, packVector, type TermVector, tokenOf, tokensOf, visitVector } from './term-vector.ts';

export interface Searchable {
  /** The id of the record that the text belongs to, such as the id of a message's row. */
  owner: number;
  text: string;
  /** Words that are indexed with every passage of the text, such as a title or a speaker. */
  labels: string;
  /** Names that a search can be limited to. */
  scopes: readonly string[];
}

export type IndexRow = Tables['search_documents'];

// A collection's totals are stored like term counts, under names that no term can have.
export const DOCUMENTS = ' documents';
export const TOTAL_LENGTH = ' length';

const ROWS_PER_WRITE = 2000;

const keysByWrite = new WeakMap<View['rows'], { last: number }>();

/** Returns the counter from which a write numbers its documents. It is read once, and shared by all the collections. */
async function keysOf({ db, profile, fullText, rows }: View): Promise<{ last: number }> {
  const known = keysByWrite.get(rows);
  if (known) return known;
  const last = Math.floor((await fullText.lastKey(db, profile)) / KEY_STEP);
  const keys = keysByWrite.get(rows) ?? { last };
  keysByWrite.set(rows, keys);
  return keys;
}

/**
 * A search index over texts of one profile that are ranked against each other. It stores only keyed hashes, never
 * words.
 */
export class Collection {
  readonly view: View;
  readonly name: string;
  readonly hashOf: (term: string) => number;

  constructor(view: View, name: string) {
    this.view = view;
    this.name = name;
    this.hashOf = termHasherOf(view.profileServices, name);
  }

  scopeHash(scope: string): number {
    return this.hashOf(` scope ${scope}`);
  }

  /** Builds the index rows for a text, one for each passage. The rows have no keys yet. */
  documentsOf({ owner, text, labels, scopes }: Searchable): Omit<IndexRow, 'key'>[] {
    const ahead = countedAhead(this.view.profileServices, this.name, text);
    return (ahead ?? passagesOf(text)).map(({ start, stop }, at) => {
      const counted = ahead?.[at];
      const counts = countTerms(counted ? labels : `${labels}\n${text.slice(start, stop)}`);
      const vector: TermVector = new Map(scopes.map((scope) => [this.scopeHash(scope), 0]));
      for (const [term, count] of counts) vector.set(this.hashOf(term), count);
      const length = sum(counts.values(), Number) + (counted?.length ?? 0);
      return {
        profile: this.view.profile,
        collection: this.name,
        owner,
        start,
        stop,
        length,
        terms: counted ? packWithCounted(vector, counted) : packVector(vector),
      };
    });
  }

  async add(texts: readonly Searchable[]): Promise<void> {
    if (texts.length === 0) return;
    const { db, fullText } = this.view;
    const keys = await keysOf(this.view);
    const counts = new Map<number, number>();
    for (const batch of batches(texts, ROWS_PER_WRITE)) {
      const documents = batch
        .flatMap((text) => this.documentsOf(text))
        .map((row): FullTextDocument => {
          this.tally(row, counts, 1);
          return { row: { ...row, key: keyFor(++keys.last, row.length) }, tokens: tokensOf(row.terms) };
        });
      await fullText.insert(db, documents);
    }
    await this.#changeCounts(counts);
  }

  async remove(owners: readonly number[]): Promise<void> {
    const rows = await this.rowsOf(owners);
    if (rows.length === 0) return;
    // The last key is read before the delete, while the result that was read ahead is still valid.
    await keysOf(this.view);
    const counts = new Map<number, number>();
    for (const row of rows) this.tally(row, counts, -1);
    const { db, profile, fullText } = this.view;
    await fullText.remove(
      db,
      profile,
      rows.map(({ key }) => key),
    );
    await dropVectors(this.view, rows);
    await this.#changeCounts(counts);
    await writeIn(db, counts.keys(), (terms) =>
      db.deleteFrom('search_counts').where('profile', '=', profile).where('term', 'in', terms).where('count', '<=', 0),
    );
  }

  rowsOf(owners: readonly number[]): Promise<IndexRow[]> {
    return selectIn(owners, (batch) =>
      this.select().where('collection', '=', this.name).where('owner', 'in', batch).execute(),
    );
  }

  /** Returns the owners that have a document in one of the scopes or, without `scopes`, any document. */
  async ownersIn(owners: readonly number[], scopes?: readonly string[]): Promise<Set<number>> {
    const wanted = scopes?.map((scope) => tokenOf(this.scopeHash(scope)));
    const rows = await this.rowsOf(owners);
    return new Set(
      rows
        .filter(({ terms }) => wanted?.some((token) => tokensOf(terms).includes(token)) ?? true)
        .map(({ owner }) => owner),
    );
  }

  /**
   * Finds the owners of the newest documents in any of the scopes. Each owner maps to a function that tests whether it
   * is in another scope.
   */
  async latestIn(scopes: readonly string[], limit: number): Promise<Map<number, (scope: string) => boolean>> {
    const { db, profile, fullText } = this.view;
    const keys = await fullText.match(db, profile, {
      oneOfEach: [scopes.map((scope) => tokenOf(this.scopeHash(scope)))],
      limit,
    });
    const rows = await this.rowsWithKeys(keys);
    return new Map(
      rows.map(({ owner, terms }) => [owner, (scope) => tokensOf(terms).includes(tokenOf(this.scopeHash(scope)))]),
    );
  }

  async countsOf(hashes: Iterable<number>): Promise<Map<number, number>> {
    const rows = await selectByValues(this.view, 'search_counts', 'term', hashes, 'term, count');
    return new Map(rows.map(({ term, count }) => [term, count]));
  }

  /** Adds one document's contribution to `counts`, or subtracts it if `sign` is -1. */
  tally({ terms, length }: Pick<IndexRow, 'terms' | 'length'>, counts: Map<number, number>, sign: number): void {
    visitVector(terms, (term) => increment(counts, term, sign));
    increment(counts, this.hashOf(DOCUMENTS), sign);
    increment(counts, this.hashOf(TOTAL_LENGTH), sign * length);
  }

  rowsWithKeys(keys: readonly number[]): Promise<ScoredColumns[]> {
    return selectByValues(this.view, 'search_documents', 'key', keys, SCORED_COLUMNS);
  }

  /** Builds the subquery for the owners of the collection's documents. */
  selectOwners() {
    const { db, profile } = this.view;
    return db
      .selectFrom('search_documents')
      .select('owner')
      .where('profile', '=', profile)
      .where('collection', '=', this.name);
  }

  select() {
    return this.view.db
      .selectFrom('search_documents')
      .select(['profile', 'key', 'collection', 'owner', 'start', 'stop', 'length', 'terms'])
      .where('profile', '=', this.view.profile);
  }

  async #changeCounts(changes: Map<number, number>): Promise<void> {
    const { db, profile, fullText } = this.view;
    for (const batch of batches([...changes], ROWS_PER_WRITE))
      await write(db, fullText.changeCounts(db, profile, batch));
  }
}

/** Removes all of a profile's documents from the database's full-text index, since their keys may be reused. */
export async function clearIndex({ db, profile, fullText }: View): Promise<void> {
  const rows = await db.selectFrom('search_documents').select('key').where('profile', '=', profile).execute();
  await fullText.remove(
    db,
    profile,
    rows.map(({ key }) => key),
  );
}

/** Removes every trace of erased texts from the database's full-text index, if an erasure has made that necessary. */
export async function purgeIndex(store: Store): Promise<void> {
  const { fullText } = store.dialect;
  if (await store.query(fullText.isScrubDue)) await store.write(null, (db) => fullText.purge(db, tokensOf));
}

/** Deletes the embeddings of these index rows. */
export async function dropVectors({ db, profile }: View, passages: readonly IndexRow[]): Promise<void> {
  await writeIn(
    db,
    passages.map(({ key }) => key),
    (keys) => db.deleteFrom('vectors').where('profile', '=', profile).where('key', 'in', keys),
  );
}
