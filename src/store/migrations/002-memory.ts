import { createIndex, type Migration, profileTable, required } from './migration.ts';

export const memory: Migration = async (db, { textType, bytesType, fullText }) => {
  await profileTable(db, 'search_documents')
    .addColumn('key', 'bigint', required)
    .addColumn('collection', textType, required)
    .addColumn('owner', 'bigint', required)
    .addColumn('start', 'integer', required)
    .addColumn('stop', 'integer', required)
    .addColumn('length', 'integer', required)
    .addColumn('terms', bytesType, required)
    .addPrimaryKeyConstraint('search_documents_key', ['profile', 'key'])
    .execute();
  await createIndex(db, 'search_documents', 'by_owner', ['collection', 'owner']);
  await fullText.create(db);

  await profileTable(db, 'search_counts')
    .addColumn('term', 'bigint', required)
    .addColumn('count', 'bigint', required)
    .addPrimaryKeyConstraint('search_counts_key', ['profile', 'term'])
    .execute();

  await profileTable(db, 'memory_commits')
    .addColumn('id', textType, required)
    .addColumn('seq', 'bigint', required)
    .addColumn('status', textType, required)
    .addColumn('kind', textType, required)
    .addColumn('message_id', 'bigint', required)
    .addColumn('actor', textType, required)
    .addColumn('role', textType, required)
    .addColumn('trust', textType, required)
    .addColumn('session_id', textType)
    .addColumn('packet_id', textType)
    .addColumn('parent_id', textType)
    .addColumn('reverts_id', textType)
    .addColumn('created_at', 'bigint', required)
    .addColumn('decided_seq', 'bigint')
    .addColumn('decided_at', 'bigint')
    .addColumn('decided_by', textType)
    .addColumn('changes', 'integer', required)
    .addColumn('tokens', 'integer', required)
    .addColumn('findings', textType, required)
    .addPrimaryKeyConstraint('memory_commits_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'memory_commits', 'by_seq', ['seq']);
  await createIndex(db, 'memory_commits', 'by_status', ['status', 'decided_seq']);
  await createIndex(db, 'memory_commits', 'by_actor', ['actor', 'created_at']);

  await profileTable(db, 'memory_revisions')
    .addColumn('id', 'bigint', required)
    .addColumn('commit_id', textType, required)
    .addColumn('target', textType, required)
    .addColumn('version', 'integer', required)
    .addColumn('base', 'bigint', required)
    .addColumn('same_as', 'bigint', required)
    .addColumn('state', textType)
    .addColumn('superseded_by', textType)
    .addColumn('from_seq', 'bigint')
    .addColumn('to_seq', 'bigint')
    .addColumn('live', textType)
    .addColumn('namespace', textType)
    .addColumn('expires_at', 'bigint')
    .addColumn('key_hash', 'bigint')
    .addColumn('repeat_hash', 'bigint')
    .addPrimaryKeyConstraint('memory_revisions_key', ['profile', 'id'])
    .execute();
  await createIndex(db, 'memory_revisions', 'by_target', ['target']);
  await createIndex(db, 'memory_revisions', 'by_commit', ['commit_id']);
  await createIndex(db, 'memory_revisions', 'by_live', ['live', 'namespace', 'id']);
  await createIndex(db, 'memory_revisions', 'by_key', ['key_hash']);
  await createIndex(db, 'memory_revisions', 'by_repeat', ['repeat_hash']);

  await profileTable(db, 'memory_drafts')
    .addColumn('id', textType, required)
    .addColumn('actor', textType, required)
    .addColumn('role', textType, required)
    .addColumn('trust', textType, required)
    .addColumn('created_at', 'bigint', required)
    .addColumn('document', textType, required)
    .addPrimaryKeyConstraint('memory_drafts_key', ['profile', 'id'])
    .execute();

  await profileTable(db, 'exposures')
    .addColumn('seq', 'bigint', required)
    .addColumn('actor', textType, required)
    .addColumn('session_id', textType)
    .addColumn('created_at', 'bigint', required)
    .addPrimaryKeyConstraint('exposures_key', ['profile', 'actor', 'seq'])
    .execute();

  await profileTable(db, 'job_states')
    .addColumn('name', textType, required)
    .addColumn('holder', textType)
    .addColumn('leased_until', 'bigint', required)
    .addColumn('last_seq', 'bigint')
    .addColumn('last_at', 'bigint')
    .addPrimaryKeyConstraint('job_states_key', ['profile', 'name'])
    .execute();
};
