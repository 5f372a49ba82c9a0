/** Gives every text that a profile holds, decrypted, together with its ledger. */
export async function everythingHeld({ lineage }) {
  let all = '';
  for await (const line of await lineage.export()) all += line;
  return all;
}

/** Gives every value in every table, as text. An export leaves out the columns that hold no text of a user's by design. */
export async function everyColumn({ sql, database }) {
  const tables = await sql(
    database
      ? 'select table_name as name from information_schema.tables where table_schema = current_schema()'
      : "select name from sqlite_schema where type = 'table'",
  );
  const lines = [];
  for (const { name } of tables)
    for (const row of await sql(`select * from ${name}`)) lines.push(`${name} ${Object.values(row).join(' ')}`);
  return lines.join('\n');
}
