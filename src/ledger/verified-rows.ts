import { DocketError } from '../base/index.ts';
import type { Tables } from '../store/index.ts';
import { DAMAGE_HINT } from './damage.ts';
import { readDigests } from './head.ts';
import type { SealedTable } from './tables.ts';
import type { View } from './view.ts';

/**
 * Reads all the profile's rows of a table, and refuses them unless they are the ones that Docket last wrote. Rows that
 * allow something are read this way before they are used, so that neither a changed row nor an earlier copy passes.
 */
export async function verifiedRows<Table extends SealedTable>(view: View, table: Table): Promise<Tables[Table][]> {
  const rows: object[] = [];
  for await (const page of view.rows.scan(table)) rows.push(...page);
  const digests = view.rows.digestsOfWrite ?? (await readDigests(view));
  if (digests?.matches(table, rows) ?? rows.length === 0) return rows as Tables[Table][];
  throw new DocketError('storage_error', `The table ${table} of "${view.profile}" was changed outside Docket`, {
    hint: DAMAGE_HINT,
  });
}
