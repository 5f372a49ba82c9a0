import { type Migration, profileTable, required } from './migration.ts';

export const referenceLists: Migration = async (db, { bytesType }) => {
  await profileTable(db, 'packet_reference_lists')
    .addColumn('seq', 'bigint', required)
    .addColumn('targets', bytesType, required)
    .addPrimaryKeyConstraint('packet_reference_lists_key', ['profile', 'seq'])
    .execute();
};
