import { allPages, DocketError, plural, sum } from '../../../base/index.ts';
import { closeCore, openCore } from '../../../core.ts';
import { docketOver } from '../../../docket.ts';
import { backUpStore, copyStore, distributeStore, rotateKeys } from '../../../maintenance/index.ts';
import { storeSelectionOf, withCore } from '../client.ts';
import { type GlobalOptions, print, printStatus } from '../output.ts';
import { textFrom } from '../scope.ts';

export async function backup(options: GlobalOptions, given: string): Promise<void> {
  const folder = await withCore(options, {}, ({ ledger, folders }) => backUpStore(ledger.store, folders.data, given));
  print(options, { folder }, () => [
    `Backed up to ${folder}. It opens with --home, and holds the keys: keep it private.`,
  ]);
}

export async function copy(options: GlobalOptions & { to: string }): Promise<void> {
  const database = (await textFrom(options.to)).trim();
  const result = await withCore(options, {}, async (source) => {
    const { home, keys } = storeSelectionOf(options);
    const target = await openCore({ home, keys, database });
    try {
      const rows = await copyStore(source.ledger.store, target.ledger.store);
      const as = (profile: string) => docketOver(target).as({ profile, role: 'system', surface: 'cli' });
      const profiles = await allPages((cursor) => as('default').profiles.list({ cursor, limit: 1000 }));
      for (const { name } of profiles) {
        const { fault } = await as(name).ledger.verify();
        if (fault)
          throw new DocketError(
            'storage_error',
            `The copy of the ledger of "${name}" does not verify: ${fault.message}`,
            { hint: 'Run `docket ledger verify --all-profiles` on the source.' },
          );
      }
      return { profiles: profiles.length, rows };
    } finally {
      await closeCore(target);
    }
  });
  print(options, result, ({ profiles, rows }) => [
    `Copied ${plural(sum(Object.values(rows), Number), 'row')} of ${plural(profiles, 'profile')}, and every ledger verifies.`,
  ]);
  printStatus('Set DOCKET_DATABASE_URL to use it, with the same keys.json. Later writes to SQLite are not copied.');
}

export async function distribute(options: GlobalOptions & { shards?: number }): Promise<void> {
  const result = await withCore(options, {}, ({ ledger }) => distributeStore(ledger.store, options.shards));
  print(options, result, ({ tables, shards, workers }) => [
    `${tables > 0 ? `Distributed ${plural(tables, 'table')}` : 'The store is already distributed,'} in ${plural(shards, 'shard')} on ${plural(workers, 'worker')}.`,
  ]);
}

export async function rotate(options: GlobalOptions & { output?: string }): Promise<void> {
  const { output } = options;
  if (output === undefined && storeSelectionOf(options).keys !== undefined)
    throw new DocketError('invalid_input', 'The keys come from DOCKET_KEYS, so there is no keys.json to replace', {
      hint: 'Name a file for the new keys with --output, and then set DOCKET_KEYS from it.',
    });
  const rotation = await withCore(options, {}, ({ ledger }) => rotateKeys(ledger, output));
  print(options, rotation, ({ profiles, signer, retiredKeys }) => [
    `Rotated the keys of ${plural(profiles, 'profile')}. New signer: ${signer}`,
    retiredKeys === null
      ? `The store now opens only with the keys in ${output}.`
      : `The old keys are in ${retiredKeys}. Earlier backups need them: keep the file with those backups, or delete both.`,
  ]);
  printStatus(
    'Back up the new keys, give them to every other machine that uses this store, and restart what is running.',
  );
}
