import { shortId } from '../../../base/index.ts';
import type { ApiKey, Role } from '../../../index.ts';
import { withClient } from '../client.ts';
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
  print(options, await withClient(options, ({ keys }) => keys.create({ role, name, prefix, expiresAt })), ({ key }) => [
    key,
  ]);
  if (!options.json) printStatus('Save the key now: only its hash is stored.');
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

export async function revoke(options: GlobalOptions, id: string): Promise<void> {
  print(options, await withClient(options, ({ keys }) => keys.revoke(id)), (key) => table([rowOf(key)]));
}
