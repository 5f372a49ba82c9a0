import { ENCRYPTING, readMetaValue, writeMetaValue } from '../meta.ts';
import { type Migration, profileTable, required } from './migration.ts';

/**
 * Creates the tables for encryption, but changes no rows. ledger/upgrade.ts encrypts and seals the rows of existing
 * profiles afterwards.
 */
export const encryption: Migration = async (db, { textType, bytesType, keepOutOfStatistics }) => {
  await profileTable(db, 'profile_keys')
    .addColumn('wrapped', bytesType, required)
    .addPrimaryKeyConstraint('profile_keys_key', ['profile'])
    .execute();

  await profileTable(db, 'sign_outs')
    .addColumn('ticket_hash', textType, required)
    .addColumn('expires_at', 'bigint', required)
    .addPrimaryKeyConstraint('sign_outs_key', ['profile', 'ticket_hash'])
    .execute();

  await profileTable(db, 'erasure_marks')
    .addColumn('mark', 'bigint', required)
    .addColumn('erased_at', 'bigint', required)
    .addPrimaryKeyConstraint('erasure_marks_key', ['profile', 'mark'])
    .execute();

  await keepOutOfStatistics(db, 'profile_keys', 'wrapped', bytesType);
  await keepOutOfStatistics(db, 'payloads', 'body', bytesType);
  await keepOutOfStatistics(db, 'packs', 'document', bytesType);
  await keepOutOfStatistics(db, 'memory_drafts', 'document', textType);
  await keepOutOfStatistics(db, 'ledger_entries', 'leaf', bytesType);

  const isNewStore = (await readMetaValue(db, 'version')) === undefined;
  if (!isNewStore) await writeMetaValue(db, ENCRYPTING, '{}');
};
