import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const spendingAndSchedule: Migration = async (db, { textType }) => {
  const addToCalls = db.schema.alterTable('model_calls');
  await addToCalls.addColumn('model_id', textType).execute();
  for (const column of [
    'cached_tokens',
    'cache_write_tokens',
    'reasoning_tokens',
    'estimated_input',
    'estimated_output',
  ])
    await addToCalls.addColumn(column, 'integer').execute();
  await addToCalls.addColumn('cost', 'bigint').execute();

  let spending = profileTable(db, 'spending')
    .addColumn('day', 'integer', required)
    .addColumn('model', textType, required)
    .addColumn('key_id', textType, required);
  for (const column of [
    'calls',
    'input_tokens',
    'cached_tokens',
    'cache_write_tokens',
    'output_tokens',
    'reasoning_tokens',
    'cost',
    'reserved_tokens',
    'reserved_cost',
  ])
    spending = spending.addColumn(column, 'bigint', required);
  await spending.addPrimaryKeyConstraint('spending_key', ['profile', 'day', 'model', 'key_id']).execute();

  await profileTable(db, 'job_schedule')
    .addColumn('seen_size', 'bigint', required)
    .addColumn('settings', textType, required)
    .addColumn('planned_at', 'bigint', required)
    .addColumn('wake_at', 'bigint')
    .addPrimaryKeyConstraint('job_schedule_key', ['profile'])
    .execute();

  await profileTable(db, 'holds')
    .addColumn('id', textType, required)
    .addColumn('seq', 'bigint', required)
    .addPrimaryKeyConstraint('holds_key', ['profile', 'id'])
    .execute();

  await createIndex(db, 'memory_commits', 'by_revert', ['reverts_id']);
  await createIndex(db, 'attachments', 'by_session', ['session_id']);

  // These indexes serve the few queries that span profiles: the metrics, a service key's budget, and the scheduler.
  await db.schema.createIndex('spending_by_day').on('spending').column('day').execute();
  await db.schema.createIndex('spending_by_key').on('spending').columns(['key_id', 'day']).execute();
  await db.schema.createIndex('job_schedule_by_wake').on('job_schedule').column('wake_at').execute();
  await db.schema.createIndex('ledger_heads_by_time').on('ledger_heads').column('signed_at').execute();
};
