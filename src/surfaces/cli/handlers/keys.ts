import { locateKey } from '../../../access/index.ts';
import { DocketError, shortId } from '../../../base/index.ts';
import type { ApiKey, Role } from '../../../index.ts';
import { storeSelectionOf, withClient, withCore } from '../client.ts';
import { type GlobalOptions, type PageOptions, print, printPage, printStatus, table, toSeconds } from '../output.ts';

const rowOf = ({ id, status, role, name, profile, prefix, expiresAt }: ApiKey): string[] => [
  shortId(id),
  status,
  role,
  name,
  prefix === null ? profile : `${prefix}*`,
  expiresAt ? toSeconds(expiresAt) : 'never',
];

export async function create(
  options: GlobalOptions & { role: Role; name?: string; prefix?: string; expires?: string },
): Promise<void> {
  const { role, name, prefix, expires: expiresAt } = options;
  const created = await withClient(options, ({ keys }) => keys.create({ role, name, prefix, expiresAt }));
  print(options, created, ({ key }) => [key]);
  if (options.json) return;
  printStatus('Save the key now: only its hash is stored.');
  printStatus(`To revoke it, run "docket keys revoke ${shortId(created.id)}" in the profile "${created.profile}".`);
}

export async function list(options: PageOptions): Promise<void> {
  const { limit, cursor } = options;
  printPage(
    options,
    await withClient(options, ({ keys }) => keys.list({ limit, cursor })),
    ['KEY', 'STATUS', 'ROLE', 'NAME', 'SERVES', 'EXPIRES'],
    rowOf,
  );
}

/**
 * Revokes a key by its id or by the whole key. After a leak, a person has the key but may not know its profile, so a
 * whole key is looked up in every profile.
 */
export async function revoke(options: GlobalOptions, idOrKey: string): Promise<void> {
  const found = await withCore(options, {}, ({ ledger }) => locateKey(ledger, idOrKey));
  const { id, profile } = found ?? { id: idOrKey, profile: storeSelectionOf(options).profile };
  const revoked = await withClient({ ...options, profile }, ({ keys }) => keys.revoke(id)).catch((error: unknown) => {
    if (!(error instanceof DocketError && error.code === 'not_found')) throw error;
    throw new DocketError('not_found', `There is no key ${shortId(id)} in the profile "${profile}"`, {
      hint: 'Pass the --profile that the key was created with, or give the whole key.',
    });
  });
  print(options, revoked, (key) => table([rowOf(key)]));
}
