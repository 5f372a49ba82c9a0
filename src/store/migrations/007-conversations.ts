import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const conversations: Migration = async (db, { textType }) => {
  await profileTable(db, 'conversations')
    .addColumn('session_id', textType, required)
    .addColumn('alias', 'bigint')
    .addColumn('asked', 'bigint', required)
    .addColumn('answered', 'bigint')
    .addColumn('response', 'bigint')
    .addColumn('packet_id', textType, required)
    .addColumn('packet_turns', 'integer', required)
    .addColumn('packet_digest', 'bigint', required)
    .addColumn('memory_id', textType)
    .addPrimaryKeyConstraint('conversations_key', ['profile', 'session_id'])
    .execute();
  for (const column of ['alias', 'asked', 'answered', 'response'])
    await createIndex(db, 'conversations', `by_${column}`, [column]);
};
