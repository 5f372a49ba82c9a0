import type { ColumnDefinitionBuilder } from 'kysely';
import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const modelCalls: Migration = async (db, { textType }) => {
  await profileTable(db, 'model_calls')
    .addColumn('id', textType, required)
    .addColumn('seq', 'bigint', required)
    .addColumn('packet_id', textType, required)
    .addColumn('task_type', textType, required)
    .addColumn('model', textType, required)
    .addColumn('remote', 'integer', required)
    .addColumn('observed', 'integer', required)
    .addColumn('status', textType, required)
    .addColumn('input_tokens', 'integer')
    .addColumn('output_tokens', 'integer')
    .addColumn('milliseconds', 'integer')
    .addColumn('text_id', 'bigint')
    .addColumn('outcome_id', 'bigint')
    .addColumn('message_id', textType)
    .addColumn('created_at', 'bigint', required)
    .addPrimaryKeyConstraint('model_calls_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'model_calls', 'by_packet', ['packet_id']);

  const zero = (column: ColumnDefinitionBuilder) => column.notNull().defaultTo(0);
  await db.schema.alterTable('packets').addColumn('stays', 'integer', zero).execute();
  await db.schema.alterTable('messages').addColumn('stays', 'integer', zero).execute();
  await db.schema.alterTable('sessions').addColumn('learned', 'integer', zero).execute();
};
