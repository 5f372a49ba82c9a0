import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const sessions: Migration = async (db, { textType, bytesType, refuseUpdates }) => {
  await profileTable(db, 'sessions')
    .addColumn('id', textType, required)
    .addColumn('seq', 'bigint', required)
    .addColumn('title_id', 'bigint')
    .addColumn('title_seq', 'bigint', required)
    .addColumn('project', textType)
    .addColumn('messages', 'integer', required)
    .addColumn('created_at', 'bigint', required)
    .addColumn('updated_at', 'bigint', required)
    .addColumn('closed_at', 'bigint')
    .addColumn('erased_seq', 'bigint')
    .addPrimaryKeyConstraint('sessions_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'sessions', 'by_seq', ['seq']);

  await profileTable(db, 'messages')
    .addColumn('id', 'bigint', required)
    .addColumn('seq', 'bigint', required)
    .addColumn('session_id', textType, required)
    .addColumn('number', 'integer', required)
    .addColumn('role', textType, required)
    .addColumn('trust', textType, required)
    .addColumn('content_id', 'bigint', required)
    .addColumn('extras_id', 'bigint')
    .addColumn('created_at', 'bigint', required)
    .addColumn('erased_seq', 'bigint')
    .addPrimaryKeyConstraint('messages_key', ['profile', 'id'])
    .addUniqueConstraint('messages_in_order', ['profile', 'session_id', 'number'])
    .execute();
  await createIndex(db, 'messages', 'by_seq', ['seq']);

  await profileTable(db, 'append_keys')
    .addColumn('session_id', textType, required)
    .addColumn('key_hash', 'bigint', required)
    .addColumn('request_hash', 'bigint', required)
    .addColumn('seq', 'bigint', required)
    .addPrimaryKeyConstraint('append_keys_key', ['profile', 'session_id', 'key_hash'])
    .execute();

  await profileTable(db, 'packs')
    .addColumn('id', textType, required)
    .addColumn('seq', 'bigint', required)
    .addColumn('session_id', textType, required)
    .addColumn('hash', textType, required)
    .addColumn('first', 'integer', required)
    .addColumn('last', 'integer', required)
    .addColumn('partial', 'integer', required)
    .addColumn('local', 'integer', required)
    .addColumn('bytes', 'bigint', required)
    .addColumn('created_at', 'bigint', required)
    .addColumn('packet_ids', textType, required)
    .addColumn('document', bytesType, required)
    .addPrimaryKeyConstraint('packs_key', ['profile', 'id'])
    .addUniqueConstraint('packs_by_hash', ['profile', 'hash'])
    .execute();
  await createIndex(db, 'packs', 'by_seq', ['seq']);
  await refuseUpdates(db, 'packs');

  await profileTable(db, 'withdrawn_packs')
    .addColumn('id', textType, required)
    .addColumn('seq', 'bigint', required)
    .addPrimaryKeyConstraint('withdrawn_packs_key', ['profile', 'id'])
    .execute();

  await profileTable(db, 'outbox')
    .addColumn('id', textType, required)
    .addColumn('body', textType, required)
    .addColumn('attempts', 'integer', required)
    .addColumn('due_at', 'bigint', required)
    .addColumn('problem', textType)
    .addPrimaryKeyConstraint('outbox_key', ['profile', 'id'])
    .execute();

  await db.schema.alterTable('memory_revisions').addColumn('erased_seq', 'bigint').execute();
  await createIndex(db, 'packets', 'by_session', ['session_id', 'seq']);
};
