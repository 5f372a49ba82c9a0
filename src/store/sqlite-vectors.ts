import { sql } from 'kysely';
import { DocketError, loadPeer, messageOf } from '../base/index.ts';
import type { VectorIndex } from './vector-index.ts';

const encode = ({ buffer, byteOffset, byteLength }: Float32Array) =>
  sql`${Buffer.from(buffer, byteOffset, byteLength)}`;

export const sqliteVectors = (loadExtension: (path: string) => Promise<void>): VectorIndex => ({
  async create(db) {
    await sql`alter table vectors add column vector blob`.execute(db);
  },

  async enable(folders) {
    const extension = loadPeer<typeof import('sqlite-vec')>('sqlite-vec', folders);
    try {
      await loadExtension(extension.getLoadablePath());
    } catch (cause) {
      throw new DocketError('storage_error', `SQLite cannot load sqlite-vec: ${messageOf(cause)}`, {
        hint: 'Install it again on this machine, or keep the store in PostgreSQL with pgvector.',
        cause,
      });
    }
    return 'sqlite-vec';
  },

  encode,
  decode: (stored) => new Float32Array(new Uint8Array(stored as Buffer).buffer),
  similarity: (vector) => sql`1 - vec_distance_cosine(vectors.vector, ${encode(vector)})`,
  // The unary plus stops the planner from scanning the matches and looking up each row.
  hasAny: (tokens) =>
    sql`+search_documents.key in (select rowid from search_index where search_index match ${tokens.join(' OR ')})`,
});
