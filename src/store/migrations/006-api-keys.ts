import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const apiKeys: Migration = async (db, { textType }) => {
  await profileTable(db, 'api_keys')
    .addColumn('id', textType, (column) => column.primaryKey())
    .addColumn('seq', 'bigint', required)
    .addColumn('hash', textType, required)
    .addColumn('name', textType, required)
    .addColumn('role', textType, required)
    .addColumn('prefix', textType)
    .addColumn('for_sign_in', 'integer', required)
    .addColumn('created_at', 'bigint', required)
    .addColumn('expires_at', 'bigint')
    .addColumn('revoked_at', 'bigint')
    .execute();
  await createIndex(db, 'api_keys', 'by_seq', ['seq']);
  await db.schema.createIndex('packs_by_id').on('packs').column('id').execute();
};
