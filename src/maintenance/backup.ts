import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { sql } from 'kysely';
import { DocketError, makePrivateFolder } from '../base/index.ts';
import type { Store } from '../store/index.ts';

/**
 * Backs up a SQLite store into an empty folder, while writers keep running. The keys are copied too, since the store
 * cannot be opened without them, so the folder can be used as a Docket home.
 */
export async function backUpStore(store: Store, dataFolder: string, given: string): Promise<string> {
  if (store.dialect.name !== 'sqlite')
    throw new DocketError('invalid_input', 'This store is on PostgreSQL', {
      hint: 'Back it up with pg_dump, together with keys.json.',
    });
  const folder = resolve(given);
  makePrivateFolder(folder);
  if (readdirSync(folder).length > 0)
    throw new DocketError('conflict', `${folder} is not empty`, { hint: 'Name a new folder.' });
  // The copy is written under a temporary name, so that an incomplete backup cannot be mistaken for a complete one.
  const partial = join(folder, 'store.db.partial');
  try {
    await sql`vacuum into ${partial}`.execute(store.dialect.db);
    chmodSync(partial, 0o600);
    const keys = join(dataFolder, 'keys.json');
    // The key file is flushed, because a power cut could otherwise leave a complete store next to an empty key file.
    if (existsSync(keys)) writeFileSync(join(folder, 'keys.json'), readFileSync(keys), { mode: 0o600, flush: true });
    renameSync(partial, join(folder, 'store.db'));
    return folder;
  } catch (error) {
    rmSync(partial, { force: true });
    throw store.explain(error);
  }
}
