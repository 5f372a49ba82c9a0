import type { RawBuilder } from 'kysely';
import type { Folders } from '../base/index.ts';
import type { Database } from './tables.ts';

/**
 * Stores and compares the embeddings of passages. They are kept in a plain column, so only a search needs the
 * database's extension.
 */
export interface VectorIndex {
  /** Adds the column to `vectors`. */
  create(db: Database): Promise<void>;
  /** Loads the vector extension and returns its name. Call it outside any transaction, and before `similarity`. */
  enable(folders: Folders): Promise<string>;
  encode(vector: Float32Array): RawBuilder<unknown>;
  decode(stored: unknown): Float32Array;
  /** Builds SQL for the cosine similarity between `vectors.vector` and this vector. */
  similarity(vector: Float32Array): RawBuilder<number>;
  /** Builds SQL that tests whether a row of `search_documents` has one of these tokens. */
  hasAny(tokens: readonly string[]): RawBuilder<boolean>;
}
