import { createIndex, type Migration } from './migration.ts';

export const interception: Migration = async (db) => {
  await db.schema.alterTable('conversations').addColumn('last_exchange', 'bigint').execute();
  await createIndex(db, 'conversations', 'by_last_exchange', ['last_exchange']);
  for (const count of ['would_mask', 'withheld'])
    await db.schema
      .alterTable('model_calls')
      .addColumn(count, 'integer', (column) => column.notNull().defaultTo(0))
      .execute();
};
