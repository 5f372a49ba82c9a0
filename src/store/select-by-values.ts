// Most reads fetch a profile's rows by a list of keys. The list is bound as one JSON text, so that one prepared statement
// serves lists of every length.
import { CompiledQuery, PostgresAdapter, type RawBuilder, sql } from 'kysely';
import { memoize } from '../base/index.ts';
import { withNumberedParameters } from './statements.ts';
import type { Database, Tables } from './tables.ts';

type ProfileTable = Exclude<keyof Tables, 'store_meta'>;
type ColumnOf<Table extends ProfileTable> = keyof Tables[Table] & string;
type Condition<Column = string> = readonly [column: Column, operator: '=' | '!=' | '>', value: string | number];

interface Lookup {
  table: string;
  column: string;
  values: readonly unknown[] | ValuesInRows;
  conditions: readonly Condition[];
  /** Keeps only the `count` rows with the highest values in the column `by`. It needs `values` to be a single value. */
  last?: { by: string; count: number };
}

/**
 * The values that some rows hold in the `picked` columns. A lookup can take them in place of a list, and then need not
 * wait for those rows.
 */
export interface ValuesInRows extends Lookup {
  picked: readonly string[];
}

/** Describes the values in the `picked` columns of the rows that `selectByValues` would find. */
export const valuesInRows = <Table extends ProfileTable, Column extends ColumnOf<Table>>(
  table: Table,
  column: Column,
  values: Iterable<Tables[Table][Column]> | ValuesInRows,
  picked: readonly ColumnOf<Table>[],
  conditions: readonly Condition<ColumnOf<Table>>[] = [],
): ValuesInRows => ({ table, column, values: distinct(values), conditions, picked });

/** Describes the values in the `picked` columns of the last `count` rows that have `value` in `column`, in the order of `by`. */
export const valuesInLastRows = <Table extends ProfileTable, Column extends ColumnOf<Table>>(
  table: Table,
  column: Column,
  value: Tables[Table][Column],
  picked: readonly ColumnOf<Table>[],
  last: { by: ColumnOf<Table>; count: number },
): ValuesInRows => ({ table, column, values: [value], conditions: [], picked, last });

/** Reads the profile's rows that have one of the values in `column`, and meet the conditions. They come in no set order. */
export async function selectByValues<Table extends ProfileTable, Column extends ColumnOf<Table>>(
  { db, profile }: { db: Database; profile: string },
  table: Table,
  column: Column,
  values: Iterable<Tables[Table][Column]> | ValuesInRows,
  columns = '*',
  conditions: readonly Condition<ColumnOf<Table>>[] = [],
): Promise<Tables[Table][]> {
  const lookup: Lookup = { table, column, values: distinct(values), conditions };
  const list = listAtRootOf(lookup);
  if (list.length === 0) return [];
  const syntax = syntaxOf(db);
  const type = typeof list[0] === 'number' ? 'number' : typeof list[0] === 'string' ? 'text' : 'bytes';
  const json = JSON.stringify(type === 'bytes' ? list.map((bytes) => (bytes as Buffer).toString('hex')) : list);
  const query = syntax.compile(sqlOf(lookup, columns, syntax, type));
  const parameters = [json, ...parametersOf(lookup, profile)];
  return (await db.getExecutor().executeQuery<Tables[Table]>({ ...query, parameters })).rows;
}

/** Builds the SQL that reads bytes as a text in lower-case hex. Both drivers return a text faster than a Buffer. */
export const asHex = (db: Database, bytes: string): string => syntaxOf(db).hex(bytes);

/** Builds the condition that a binary column contains these bytes. */
export const containsBytes = (db: Database, column: string, bytes: Buffer): RawBuilder<boolean> =>
  sql`${sql.raw(syntaxOf(db).findBytes)}(${sql.ref(column)}, ${bytes}) > 0`;

const syntaxOf = (db: Database): Syntax => (db.getExecutor().adapter instanceof PostgresAdapter ? POSTGRES : SQLITE);

const distinct = (values: Iterable<unknown> | ValuesInRows): Lookup['values'] =>
  'picked' in values ? values : [...new Set(values)];

const listAtRootOf = ({ values }: Lookup): readonly unknown[] => ('picked' in values ? listAtRootOf(values) : values);

const parametersOf = ({ values, conditions }: Lookup, profile: string): unknown[] => [
  ...('picked' in values ? parametersOf(values, profile) : []),
  profile,
  ...conditions.map(([, , value]) => value),
];

function sqlOf(
  { table, column, values, conditions, last }: Lookup,
  columns: string,
  syntax: Syntax,
  type: ValueType,
): string {
  const wanted =
    'picked' in values
      ? syntax.valuesOfRows(
          sqlOf(values, values.picked.join(), syntax, type),
          values.picked.map((name) => `referring.${name}`).join(),
        )
      : syntax.valuesOfList[type];
  const tests = conditions.map(([name, operator]) => ` and "${name}" ${operator} ?`).join('');
  const limit = last ? ` order by "${last.by}" desc limit ${last.count}` : '';
  return syntax.lookUp(wanted, table, columns, `"${column}" = wanted.value and profile = ?${tests}${limit}`);
}

type ValueType = 'number' | 'text' | 'bytes';

/** The pieces of SQL that differ between the databases. `valuesOfList` and `valuesOfRows` select one column, named `value`. */
interface Syntax {
  valuesOfList: Record<ValueType, string>;
  /** `columns` refers to `rows` by the name `referring`. */
  valuesOfRows(rows: string, columns: string): string;
  /** `test` compares a row of the table with `wanted.value`, and may end in an order and a limit. */
  lookUp(values: string, table: string, columns: string, test: string): string;
  hex(bytes: string): string;
  /** The function that returns the position of its second argument in its first. */
  findBytes: string;
  compile(sql: string): CompiledQuery;
}

const MAX_STATEMENTS = 200;

const SQLITE: Syntax = {
  valuesOfList: {
    number: 'select value from json_each(?)',
    text: 'select value from json_each(?)',
    bytes: 'select unhex(value) as value from json_each(?)',
  },
  valuesOfRows: (rows, columns) =>
    `select distinct value from (${rows}) as referring, json_each(json_array(${columns}))`,
  // A cross join fixes the order of the loops, and unlike an `in` list it needs no temporary index.
  lookUp: (values, table, columns, test) =>
    `select ${columns === '*' ? 'found.*' : columns} from (${values}) as wanted cross join ${table} as found where ${test}`,
  hex: (bytes) => `lower(hex(${bytes}))`,
  findBytes: 'instr',
  compile: memoize((text: string) => CompiledQuery.raw(text), MAX_STATEMENTS),
};

const POSTGRES: Syntax = {
  valuesOfList: {
    number: 'select value::bigint from json_array_elements_text(?::json)',
    text: 'select value from json_array_elements_text(?::json)',
    bytes: "select decode(value, 'hex') as value from json_array_elements_text(?::json)",
  },
  valuesOfRows: (rows, columns) => `select distinct unnest(array[${columns}]) as value from (${rows}) as referring`,
  // `offset 0` makes PostgreSQL look up each value in the index. Given an `in` list, it plans for a profile of average
  // size, and reads all the rows of a large one.
  lookUp: (values, table, columns, test) =>
    `select found.* from (${values}) as wanted, lateral (select ${columns} from ${table} where ${test} offset 0) as found`,
  hex: (bytes) => `encode(${bytes}, 'hex')`,
  findBytes: 'pg_catalog.position',
  compile: memoize((text: string) => CompiledQuery.raw(withNumberedParameters(text)), MAX_STATEMENTS),
};
