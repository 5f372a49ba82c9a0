import { expect, test } from 'vitest';
import { cliIn } from '../support/docket.ts';
import { scratch } from '../support/scratch.ts';
import { clientOf, serving } from '../support/server.ts';

test('the command revokes a whole key in any profile, and points to --profile for an id that it cannot find', async () => {
  const docket = cliIn(scratch());
  const { key, id } = await docket.json(['keys', 'create', '--profile', 'ana', '--role', 'agent']);

  expect((await docket(['keys', 'revoke', id])).stderr).toMatch(/no key \w+ in the profile "default".*--profile/s);
  expect((await docket(['keys', 'revoke', key.replace(id, '0'.repeat(24))])).stderr).toContain('has no key 00000000');

  expect(await docket.json(['keys', 'revoke', key])).toMatchObject({ id, profile: 'ana', status: 'revoked' });
  expect((await docket(['ledger', 'verify', '--profile', 'ana'])).stdout).toContain('This is the profile "ana"');
});

test('the log names a revoked key that is still used, but not a key whose secret is wrong', async () => {
  const { docket, url, log } = await serving();
  const { keys } = docket.as({ profile: 'ana', role: 'owner' });
  const { key, id } = await keys.create({ role: 'agent' });
  await keys.revoke(id);

  await clientOf(url, key)('GET /v1/sessions');
  await clientOf(url, `${key}0`)('GET /v1/sessions');
  await expect
    .poll(() => log.filter(({ status }) => status === 401).map(({ keyId }) => keyId))
    .toEqual([id, undefined]);
});
