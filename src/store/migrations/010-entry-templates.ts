import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const entryTemplates: Migration = async (db, { textType }) => {
  await profileTable(db, 'entry_templates')
    .addColumn('id', 'integer', required)
    .addColumn('hash', textType, required)
    .addColumn('text', textType, required)
    .addPrimaryKeyConstraint('entry_templates_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'entry_templates', 'by_hash', ['hash']);
  await db.schema.alterTable('ledger_entries').addColumn('template_id', 'integer').execute();
};
