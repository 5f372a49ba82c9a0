/** Returns a profile's export, which has every text that the profile holds, decrypted, and its ledger. */
export async function exportedText({ lineage }) {
  let all = '';
  for await (const line of await lineage.export()) all += line;
  return all;
}

/**
 * Returns every value in every table as text. This includes the columns that an export omits because they should hold
 * no user text.
 */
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
