import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const vectors: Migration = async (db, dialect) => {
  const { textType } = dialect;
  await profileTable(db, 'vectors')
    .addColumn('key', 'bigint', required)
    .addColumn('model', textType, required)
    .addColumn('content', textType, required)
    .addPrimaryKeyConstraint('vectors_key', ['profile', 'key', 'model'])
    .execute();
  await createIndex(db, 'vectors', 'by_content', ['model', 'content']);
  await dialect.vectors.create(db);
};
