import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const documents: Migration = async (db, { textType }) => {
  await profileTable(db, 'documents')
    .addColumn('id', textType, required)
    .addColumn('seq', 'bigint', required)
    .addColumn('status', textType, required)
    .addColumn('name_id', 'bigint')
    .addColumn('name_hash', textType)
    .addColumn('folder_id', textType)
    .addColumn('input_hash', textType)
    .addColumn('format', textType, required)
    .addColumn('version', 'integer', required)
    .addColumn('pages', 'integer')
    .addColumn('passages', 'integer', required)
    .addColumn('trust', textType, required)
    .addColumn('local_only', 'integer', required)
    .addColumn('created_at', 'bigint', required)
    .addColumn('updated_at', 'bigint', required)
    .addPrimaryKeyConstraint('documents_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'documents', 'by_name', ['name_hash']);
  await createIndex(db, 'documents', 'by_seq', ['seq']);

  await profileTable(db, 'document_passages')
    .addColumn('id', 'bigint', required)
    .addColumn('document_id', textType, required)
    .addColumn('position', 'integer')
    .addColumn('page', 'integer')
    .addColumn('heading_id', 'bigint', required)
    .addColumn('text_id', 'bigint', required)
    .addPrimaryKeyConstraint('document_passages_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'document_passages', 'by_document', ['document_id', 'position']);

  await profileTable(db, 'document_folders')
    .addColumn('id', textType, required)
    .addColumn('seq', 'bigint', required)
    .addColumn('settings_id', 'bigint', required)
    .addPrimaryKeyConstraint('document_folders_key', ['profile', 'id'])
    .execute();
};
