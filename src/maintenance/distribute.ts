import { DocketError } from '../base/index.ts';
import { PROFILE_TABLES } from '../ledger/index.ts';
import type { Distribution, Store } from '../store/index.ts';

/** The largest number of shards that Citus allows. */
const MAX_SHARDS = 64_000;

/** Moves every profile's rows to the workers of a Citus cluster, in one transaction. Running it again changes nothing. */
export async function distributeStore(store: Store, shards?: number): Promise<Distribution> {
  const { cluster } = store.dialect;
  if (shards !== undefined && (shards < 2 || shards > MAX_SHARDS))
    throw new DocketError('invalid_input', `The number of shards must be from 2 to ${MAX_SHARDS}`);
  if (!cluster)
    throw new DocketError('invalid_input', 'Only a store on PostgreSQL can be distributed', {
      hint: 'Move it to the Citus coordinator with `docket store copy --to URL`, and set DOCKET_DATABASE_URL.',
    });
  return store.write(null, (db) => cluster.distribute(db, PROFILE_TABLES, shards));
}
