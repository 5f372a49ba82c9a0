import { createIndex, type Migration, profileTable, required } from './migration.ts';

const ROWS_PER_READ = 1000;

export const factsInTime: Migration = async (db, { textType }) => {
  await db.schema.alterTable('messages').addColumn('utc_offset', 'integer').execute();
  await createIndex(db, 'messages', 'by_time', ['created_at']);
  await db.schema.alterTable('sessions').addColumn('learn_failures', 'integer').execute();
  await db.schema.alterTable('sessions').addColumn('learn_after', 'bigint').execute();
  await db.schema.alterTable('memory_revisions').addColumn('standing', textType).execute();
  await db.schema.alterTable('memory_revisions').addColumn('valid_from', 'bigint').execute();
  await profileTable(db, 'memory_sources')
    .addColumn('source', textType, required)
    .addColumn('target', textType, required)
    .addPrimaryKeyConstraint('memory_sources_key', ['profile', 'source', 'target'])
    .execute();

  for (const { profile } of await db.selectFrom('memory_revisions').select('profile').distinct().execute()) {
    const stored = db.selectFrom('memory_revisions').select(['id', 'target', 'state']).where('profile', '=', profile);
    for (let last: number | undefined = 0; last !== undefined; ) {
      const rows: { id: number; target: string; state: string | null }[] = await stored
        .where('id', '>', last)
        .orderBy('id')
        .limit(ROWS_PER_READ)
        .execute();
      for (const { id, target, state } of rows) {
        if (state === null) continue;
        const { pinned, createdAt, provenance } = JSON.parse(state);
        await db
          .updateTable('memory_revisions')
          .set({ standing: pinned ? 'pinned' : null, valid_from: createdAt })
          .where('profile', '=', profile)
          .where('id', '=', id)
          .execute();
        for (const source of provenance.derivedFrom.filter((from: string) => from.includes(':')))
          await db
            .insertInto('memory_sources')
            .values({ profile, source, target })
            .onConflict((conflict) => conflict.doNothing())
            .execute();
      }
      last = rows.at(-1)?.id;
    }
  }
  await createIndex(db, 'memory_revisions', 'by_standing', ['standing']);
  await createIndex(db, 'memory_revisions', 'by_valid_from', ['valid_from']);
  await createIndex(db, 'memory_revisions', 'by_successor', ['superseded_by']);
};
