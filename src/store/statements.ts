import { type Compilable, CompiledQuery } from 'kysely';
import type { Database } from './tables.ts';

const MOST_STATEMENTS = 2000;

const compiled = new WeakMap<object, Map<string, CompiledQuery>>();

/**
 * For the statements of every write, which take longer to build than to run. `build` is called once for each `shape`,
 * and must bind exactly `parameters`, in that order. A limit must be a literal: SQLite prepares a statement again each
 * time that one is bound.
 */
export async function runCached<Row>(
  db: Database,
  shape: string,
  parameters: readonly unknown[],
  build: () => Compilable<Row>,
): Promise<Row[]> {
  const executor = db.getExecutor();
  const { adapter } = executor;
  const known = compiled.get(adapter) ?? new Map<string, CompiledQuery>();
  let query = known.get(shape);
  if (!query) {
    const { sql, parameters: bound } = build().compile();
    if (bound.length !== parameters.length || bound.some((value, at) => value !== parameters[at]))
      throw new Error(`The statement "${shape}" binds other parameters`);
    if (known.size >= MOST_STATEMENTS) known.clear();
    query = CompiledQuery.raw(sql);
    compiled.set(adapter, known.set(shape, query));
  }
  const bound = { sql: query.sql, query: query.query, queryId: query.queryId, parameters };
  return (await executor.executeQuery<Row>(bound)).rows;
}
