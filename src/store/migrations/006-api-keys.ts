import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const apiKeys: Migration = async (db) => {
  await profileTable(db, 'api_keys')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('seq', 'bigint', required)
    .addColumn('hash', 'text', required)
    .addColumn('name', 'text', required)
    .addColumn('role', 'text', required)
    .addColumn('prefix', 'text')
    .addColumn('for_sign_in', 'integer', required)
    .addColumn('created_at', 'bigint', required)
    .addColumn('expires_at', 'bigint')
    .addColumn('revoked_at', 'bigint')
    .execute();
  await createIndex(db, 'api_keys', 'by_seq', ['seq']);
  await db.schema.createIndex('packs_by_id').on('packs').column('id').execute();
};
