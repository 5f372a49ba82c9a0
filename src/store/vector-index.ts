import type { RawBuilder } from 'kysely';
import type { Folders } from '../base/index.ts';
import type { Database } from './tables.ts';

/** The vectors of passages. They are kept in a plain column, so only a search needs the database's extension. */
export interface VectorIndex {
  /** Adds the column to `vectors`. */
  create(db: Database): Promise<void>;
  /** Makes the extension ready, and names it. Runs outside any transaction, and before `similarity`. */
  enable(folders: Folders): Promise<string>;
  encode(vector: Float32Array): RawBuilder<unknown>;
  decode(stored: unknown): Float32Array;
  /** The cosine between `vectors.vector` and this one. */
  similarity(vector: Float32Array): RawBuilder<number>;
  /** Whether the row of `search_documents` has one of these tokens. */
  hasAny(tokens: readonly string[]): RawBuilder<boolean>;
}
