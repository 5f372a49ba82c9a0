import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const guard: Migration = async (db, { textType }) => {
  await profileTable(db, 'attachments')
    .addColumn('owner', textType, required)
    .addColumn('payload_id', 'bigint')
    .addColumn('packet_id', textType)
    .addColumn('session_id', textType)
    .addColumn('created_at', 'bigint', required)
    .execute();
  await createIndex(db, 'attachments', 'by_owner', ['owner']);

  await profileTable(db, 'grants')
    .addColumn('id', textType, required)
    .addColumn('seq', 'bigint', required)
    .addColumn('scope', textType, required)
    .addColumn('level', textType, required)
    .addColumn('status', textType, required)
    .addColumn('uses_left', 'integer', required)
    .addColumn('secret_hash', textType)
    .addColumn('created_at', 'bigint', required)
    .addColumn('expires_at', 'bigint', required)
    .addPrimaryKeyConstraint('grants_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'grants', 'by_status', ['status', 'seq']);

  await profileTable(db, 'approvals')
    .addColumn('id', textType, required)
    .addColumn('seq', 'bigint', required)
    .addColumn('hash', textType, required)
    .addColumn('level', textType, required)
    .addColumn('status', textType, required)
    .addColumn('payload_id', 'bigint', required)
    .addColumn('actor', textType, required)
    .addColumn('session_id', textType)
    .addColumn('run_id', textType)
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
    .addColumn('hash', textType, required)
    .addPrimaryKeyConstraint('passphrases_key', ['profile'])
    .execute();

  await profileTable(db, 'runs')
    .addColumn('id', textType, required)
    .addColumn('seq', 'bigint', required)
    .addColumn('kind', textType, required)
    .addColumn('status', textType, required)
    .addColumn('escalated', 'integer', required)
    .addColumn('session_id', textType)
    .addColumn('payload_id', 'bigint', required)
    .addColumn('created_at', 'bigint', required)
    .addPrimaryKeyConstraint('runs_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'runs', 'by_seq', ['seq']);
};
