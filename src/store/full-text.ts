import type { CompiledQuery } from 'kysely';
import type { Database, Tables } from './tables.ts';

export interface FullTextDocument {
  row: Tables['search_documents'];
  /** The document's terms as keyed hashes, written in lower-case letters and digits. */
  tokens: readonly string[];
}

/** The columns of a document from which its score is computed. */
export const SCORED_COLUMNS = 'owner, start, stop, length, terms';
export type ScoredColumns = Pick<Tables['search_documents'], 'owner' | 'start' | 'stop' | 'length' | 'terms'>;

export interface FullTextQuery {
  /** A document matches if it has at least one token of every group. No group may be empty. */
  oneOfEach: readonly (readonly string[])[];
  limit: number;
}

/**
 * The database's full-text index. It only finds matches: Docket computes the scores, so that they are the same on both
 * databases and depend only on the profile's own texts.
 */
export interface FullText {
  /** Adds the index to `search_documents`. */
  create(db: Database): Promise<void>;
  /** Returns a key that is at least as large as all of the profile's keys. Every larger key is free. */
  lastKey(db: Database, profile: string): Promise<number>;
  insert(db: Database, documents: readonly FullTextDocument[]): Promise<void>;
  /** Builds the statement that adds these changes to the profile's term counts. */
  changeCounts(
    db: Database,
    profile: string,
    changes: readonly (readonly [term: number, change: number])[],
  ): CompiledQuery;
  remove(db: Database, profile: string, keys: readonly number[]): Promise<void>;
  /**
   * Records that a purge and a scrub are due. It runs in the erasure's transaction, so that both still happen after a
   * crash.
   */
  noteErasure(db: Database): Promise<void>;
  isScrubDue(db: Database): Promise<boolean>;
  /** Drops every trace of removed documents, for all profiles, if an erasure was noted since the last purge. */
  purge(db: Database, tokensOf: (terms: Buffer) => string[]): Promise<void>;
  /** Returns the keys of the newest documents that match. */
  match(db: Database, profile: string, query: FullTextQuery): Promise<number[]>;
  /** Reads all matching documents in one statement. Use it only for queries that are known to have few matches. */
  documentsMatching(db: Database, profile: string, query: FullTextQuery['oneOfEach']): Promise<ScoredColumns[]>;
}

/** Writes the changes as one JSON object. Building a JavaScript object with such large numeric keys first would be slow. */
export const countsAsJson = (changes: readonly (readonly [term: number, change: number])[]): string =>
  `{${changes.map(([term, change]) => `"${term}":${change}`)}}`;
