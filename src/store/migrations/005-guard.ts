import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const guard: Migration = async (db) => {
  await profileTable(db, 'attachments')
    .addColumn('owner', 'text', required)
    .addColumn('payload_id', 'bigint')
    .addColumn('packet_id', 'text')
    .addColumn('session_id', 'text')
    .addColumn('created_at', 'bigint', required)
    .execute();
  await createIndex(db, 'attachments', 'by_owner', ['owner']);

  await profileTable(db, 'grants')
    .addColumn('id', 'text', required)
    .addColumn('seq', 'bigint', required)
    .addColumn('scope', 'text', required)
    .addColumn('level', 'text', required)
    .addColumn('status', 'text', required)
    .addColumn('uses_left', 'integer', required)
    .addColumn('secret_hash', 'text')
    .addColumn('created_at', 'bigint', required)
    .addColumn('expires_at', 'bigint', required)
    .addPrimaryKeyConstraint('grants_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'grants', 'by_status', ['status', 'seq']);

  await profileTable(db, 'approvals')
    .addColumn('id', 'text', required)
    .addColumn('seq', 'bigint', required)
    .addColumn('hash', 'text', required)
    .addColumn('level', 'text', required)
    .addColumn('status', 'text', required)
    .addColumn('payload_id', 'bigint', required)
    .addColumn('actor', 'text', required)
    .addColumn('session_id', 'text')
    .addColumn('run_id', 'text')
    .addColumn('pause_seconds', 'integer', required)
    .addColumn('failures', 'integer', required)
    .addColumn('created_at', 'bigint', required)
    .addColumn('shown_at', 'bigint')
    .addColumn('expires_at', 'bigint', required)
    .addPrimaryKeyConstraint('approvals_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'approvals', 'by_hash', ['hash']);
  await createIndex(db, 'approvals', 'by_status', ['status', 'seq']);

  await profileTable(db, 'passphrases')
    .addColumn('hash', 'text', required)
    .addPrimaryKeyConstraint('passphrases_key', ['profile'])
    .execute();

  await profileTable(db, 'runs')
    .addColumn('id', 'text', required)
    .addColumn('seq', 'bigint', required)
    .addColumn('kind', 'text', required)
    .addColumn('status', 'text', required)
    .addColumn('escalated', 'integer', required)
    .addColumn('session_id', 'text')
    .addColumn('payload_id', 'bigint', required)
    .addColumn('created_at', 'bigint', required)
    .addPrimaryKeyConstraint('runs_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'runs', 'by_seq', ['seq']);
};
