import { type Compilable, CompiledQuery, type RawBuilder } from 'kysely';
import type { Database } from './tables.ts';

const MAX_STATEMENTS = 2000;

const compiled = new WeakMap<object, Map<string, CompiledQuery>>();

/** Rewrites each `?` in the form that PostgreSQL expects: `$1`, `$2` and so on. */
export function withNumberedParameters(sql: string): string {
  let count = 0;
  return sql.replaceAll('?', () => `$${++count}`);
}

/** Checks whether nobody needs the statement's result. Such a statement can wait and be sent with a later one. */
export const isDeferrable = (query: CompiledQuery): boolean => 'isDeferrable' in query;

/**
 * Runs a statement that is used often, and would take longer to build than to run. `build` is called once for each `shape`,
 * and must bind exactly `parameters`, in that order. A limit must be a literal: SQLite prepares a statement again each
 * time that one is bound.
 */
export const runCached = async <Row>(
  db: Database,
  shape: string,
  parameters: readonly unknown[],
  build: () => Compilable<Row>,
): Promise<Row[]> => (await db.getExecutor().executeQuery<Row>(cached(db, shape, parameters, build))).rows;

/** Works like `runCached`, for a statement that is written as raw SQL. */
export const runSql = <Row>(
  db: Database,
  shape: string,
  parameters: readonly unknown[],
  build: () => RawBuilder<Row>,
): Promise<Row[]> => runCached(db, shape, parameters, () => ({ compile: () => build().compile(db) }));

/** Runs a write whose result is not needed. In a transaction on PostgreSQL, its error may come from a later statement. */
export async function write(db: Database, query: CompiledQuery): Promise<void> {
  await db.getExecutor().executeQuery({ ...query, isDeferrable: true } as CompiledQuery);
}

/** Returns the compiled statement for a shape, without running it. The rules of `runCached` apply. */
export function cached(
  db: Database,
  shape: string,
  parameters: readonly unknown[],
  build: () => Compilable,
): CompiledQuery {
  const { adapter } = db.getExecutor();
  const known = compiled.get(adapter) ?? new Map<string, CompiledQuery>();
  let query = known.get(shape);
  if (!query) {
    const { sql, parameters: bound } = build().compile();
    if (bound.length !== parameters.length || bound.some((value, at) => value !== parameters[at]))
      throw new Error(`The statement "${shape}" binds other parameters`);
    if (known.size >= MAX_STATEMENTS) known.clear();
    query = CompiledQuery.raw(sql);
    compiled.set(adapter, known.set(shape, query));
  }
  return { sql: query.sql, query: query.query, queryId: query.queryId, parameters };
}
