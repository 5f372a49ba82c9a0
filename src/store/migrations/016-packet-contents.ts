import { type Migration, profileTable, required } from './migration.ts';

export const packetContents: Migration = async (db, { bytesType }) => {
  await profileTable(db, 'packet_contents')
    .addColumn('seq', 'bigint', required)
    .addColumn('targets', bytesType, required)
    .addPrimaryKeyConstraint('packet_contents_key', ['profile', 'seq'])
    .execute();
};
