// Changes a store directly with SQL, as someone would who has access to the database but not to the keys.

/** Returns the name of every table that has a `profile` column. */
export async function profileTables({ sql, database }) {
  const rows = await sql(
    database
      ? "select table_name as name from information_schema.columns where table_schema = current_schema() and column_name = 'profile'"
      : "select t.name from sqlite_schema as t, pragma_table_info(t.name) as c where t.type = 'table' and c.name = 'profile'",
  );
  // A distributed store's shard_group never has a row.
  return rows
    .map(({ name }) => name)
    .filter((name) => name !== 'shard_group')
    .sort();
}

export function insertRow(sql, table, row) {
  const columns = Object.keys(row);
  const [names, marks] = [columns.map((column) => `"${column}"`), columns.map(() => '?')];
  return sql(`insert into ${table} (${names}) values (${marks})`, ...Object.values(row));
}

export function deleteRow(sql, table, row) {
  const filled = Object.entries(row).filter(([, value]) => value !== null);
  const tests = Object.entries(row).map(([column, value]) => `"${column}" ${value === null ? 'is null' : '= ?'}`);
  return sql(`delete from ${table} where ${tests.join(' and ')}`, ...filled.map(([, value]) => value));
}

/** Saves the tables' rows, and returns a function that restores them. */
export async function saveTables(sql, ...tables) {
  const saved = await Promise.all(tables.map((table) => sql(`select * from ${table}`)));
  return async () => {
    for (const [at, table] of tables.entries()) {
      await sql(`delete from ${table}`);
      for (const row of saved[at]) await insertRow(sql, table, row);
    }
  };
}
