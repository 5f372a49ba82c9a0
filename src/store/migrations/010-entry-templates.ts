import { type Migration, profileTable, required } from './migration.ts';

export const entryTemplates: Migration = async (db, { textType }) => {
  await profileTable(db, 'entry_templates')
    .addColumn('id', 'bigint', required)
    .addColumn('text', textType, required)
    .addPrimaryKeyConstraint('entry_templates_key', ['profile', 'id'])
    .execute();
  await db.schema.alterTable('ledger_entries').addColumn('template_id', 'bigint').execute();
};
