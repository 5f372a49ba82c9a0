import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const ledgerAndPackets: Migration = async (db, { textType, bytesType }) => {
  await db.schema
    .createTable('store_meta')
    .addColumn('key', textType, (column) => column.primaryKey())
    .addColumn('value', textType, required)
    .execute();

  await profileTable(db, 'ledger_heads')
    .addColumn('size', 'bigint', required)
    .addColumn('frontier', bytesType, required)
    .addColumn('signed_at', 'bigint', required)
    .addColumn('signature', bytesType, required)
    .addPrimaryKeyConstraint('ledger_heads_key', ['profile'])
    .execute();

  await profileTable(db, 'ledger_entries')
    .addColumn('seq', 'bigint', required)
    .addColumn('type', textType, required)
    .addColumn('at', 'bigint', required)
    .addColumn('leaf', bytesType, required)
    .addColumn('seal', bytesType, required)
    .addColumn('peak', bytesType, required)
    .addPrimaryKeyConstraint('ledger_entries_key', ['profile', 'seq'])
    .execute();
  await createIndex(db, 'ledger_entries', 'by_type', ['type', 'seq']);

  await profileTable(db, 'payloads')
    .addColumn('id', 'bigint', required)
    .addColumn('seq', 'bigint', required)
    .addColumn('commitment', bytesType, required)
    .addColumn('address', bytesType)
    .addColumn('salt', bytesType)
    .addColumn('erased_seq', 'bigint')
    .addColumn('body', bytesType)
    .addPrimaryKeyConstraint('payloads_key', ['profile', 'id'])
    .addUniqueConstraint('payloads_by_address', ['profile', 'address'])
    .execute();

  await profileTable(db, 'packets')
    .addColumn('seq', 'bigint', required)
    .addColumn('id', textType, required)
    .addColumn('hash', textType)
    .addColumn('task_id', textType, required)
    .addColumn('task_type', textType, required)
    .addColumn('privacy', textType, required)
    .addColumn('trust', textType, required)
    .addColumn('tokens', 'integer', required)
    .addColumn('max_tokens', 'integer', required)
    .addColumn('redactions', 'integer', required)
    .addColumn('actor', textType, required)
    .addColumn('session_id', textType)
    .addColumn('parent_id', textType)
    .addColumn('summary_id', 'bigint')
    .addColumn('created_at', 'bigint', required)
    .addPrimaryKeyConstraint('packets_key', ['profile', 'seq'])
    .addUniqueConstraint('packets_by_id', ['profile', 'id'])
    .execute();
  await createIndex(db, 'packets', 'by_task', ['task_id', 'seq']);
  await createIndex(db, 'packets', 'by_actor', ['actor', 'created_at']);

  await profileTable(db, 'packet_references')
    .addColumn('target', 'bigint', required)
    .addColumn('seq', 'bigint', required)
    .addPrimaryKeyConstraint('packet_references_key', ['profile', 'target', 'seq'])
    .execute();
};
