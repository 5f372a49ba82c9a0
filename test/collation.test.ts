import { expect, it } from 'vitest';
import { POSTGRES_URL, postgres } from './support/databases.ts';
import { setUp } from './support/docket.ts';

// In Danish, "aa" sorts after "z", so the ids that start with "1a" would not form a contiguous range.
it.skipIf(!POSTGRES_URL)("orders ids by their bytes, whatever PostgreSQL's locale", async () => {
  const { sql } = await setUp({ on: postgres });
  const columns = await sql(
    `select distinct collation_name from information_schema.columns
     where table_schema = current_schema() and data_type = 'text' and column_name in ('id', 'hash')`,
  );
  expect(columns).toEqual([{ collation_name: 'C' }]);
});
