import { sql } from 'kysely';
import { DocketError, messageOf, systemCodeOf } from '../base/index.ts';
import type { Database } from './tables.ts';
import type { VectorIndex } from './vector-index.ts';

const MISSING_OR_FORBIDDEN = /^(0A000|58P01|42501)$/;

const encode = (vector: Float32Array) => sql`${`{${vector.join(',')}}`}::real[]`;

export function postgresVectors(pool: Database): VectorIndex {
  // The schema of pgvector is looked up, because an extension is installed once for each database, and may not be on
  // Docket's search path.
  let schema = '';
  const findSchema = async () => {
    const { rows } = await sql<{ name: string }>`select nspname as name from pg_extension
      join pg_namespace on pg_namespace.oid = extnamespace where extname = 'vector'`.execute(pool);
    schema = rows[0]?.name ?? '';
    return schema !== '';
  };
  return {
    async create(db) {
      await sql`alter table vectors add column vector real[] not null`.execute(db);
    },

    async enable() {
      try {
        if (!(await findSchema())) await sql`create extension if not exists vector`.execute(pool).then(findSchema);
      } catch (cause) {
        // The error is ignored if another process has created the extension at the same moment.
        if (await findSchema()) return 'pgvector';
        if (!MISSING_OR_FORBIDDEN.test(systemCodeOf(cause))) throw cause;
        throw new DocketError('storage_error', `Semantic retrieval on PostgreSQL needs pgvector: ${messageOf(cause)}`, {
          hint: 'Install pgvector on the server, and as a superuser run "create extension vector" in this database.',
          cause,
        });
      }
      return 'pgvector';
    },

    encode,
    decode: (stored) => Float32Array.from(stored as number[]),
    similarity(vector) {
      const type = sql.id(schema, 'vector');
      return sql`1 - ${sql.id(schema, 'cosine_distance')}(vectors.vector::${type}, ${encode(vector)}::${type})`;
    },
    hasAny: (tokens) => sql`search_documents.tokens @@ ${tokens.join(' | ')}::tsquery`,
  };
}
