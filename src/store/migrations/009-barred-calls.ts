import { type Migration, profileTable, required } from './migration.ts';

export const barredCalls: Migration = async (db) => {
  await profileTable(db, 'barred_calls')
    .addColumn('call_hash', 'bigint', required)
    .addPrimaryKeyConstraint('barred_calls_key', ['profile', 'call_hash'])
    .execute();
};
