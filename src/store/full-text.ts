import type { CompiledQuery } from 'kysely';
import type { Database, Tables } from './tables.ts';

export interface FullTextDocument {
  row: Tables['search_documents'];
  /** Keyed hashes, in lower-case letters and digits. */
  tokens: readonly string[];
}

export interface FullTextQuery {
  /** A match has a token of every group. No group is empty. */
  oneOfEach: readonly (readonly string[])[];
  limit: number;
}

/** The database only matches. Scores are Docket's, so that they are the same on both and for each profile its own. */
export interface FullText {
  /** Adds the index to `search_documents`. */
  create(db: Database): Promise<void>;
  /** No key of the profile is larger, and any larger one is free. */
  lastKey(db: Database, profile: string): Promise<number>;
  insert(db: Database, documents: readonly FullTextDocument[]): Promise<void>;
  /** Gives the statement that adds to the counts of terms. */
  changeCounts(
    db: Database,
    profile: string,
    changes: readonly (readonly [term: number, change: number])[],
  ): CompiledQuery;
  remove(db: Database, profile: string, keys: readonly number[]): Promise<void>;
  /** Notes, in an erasure's transaction, that a purge and a scrub are owed. They are then made up for after a crash. */
  noteErasure(db: Database): Promise<void>;
  isScrubOwed(db: Database): Promise<boolean>;
  /** Drops every trace of removed documents, for all profiles, if an erasure was noted since the last purge. */
  purge(db: Database, tokensOf: (terms: Buffer) => string[]): Promise<void>;
  /** The keys of the newest documents that match. */
  match(db: Database, profile: string, query: FullTextQuery): Promise<number[]>;
  /** Gives all the documents that match, in one statement. It is for queries that are known to match few. */
  documentsMatching(
    db: Database,
    profile: string,
    query: FullTextQuery['oneOfEach'],
  ): Promise<Tables['search_documents'][]>;
}

/** Writes the changes as one JSON object. Building a JavaScript object with such large numeric keys first would be slow. */
export const countsAsJson = (changes: readonly (readonly [term: number, change: number])[]): string =>
  `{${changes.map(([term, change]) => `"${term}":${change}`)}}`;
