import { expect, test } from 'vitest';
import { cliIn } from '../support/docket.ts';
import { scratch } from '../support/scratch.ts';

test('the command revokes a key that is given whole, and points to --profile when it cannot find it', async () => {
  const docket = cliIn(scratch());
  const { key, id } = await docket.json(['keys', 'create', '--profile', 'ana', '--role', 'agent']);

  const { stderr } = await docket(['keys', 'revoke', key]);
  expect(stderr).toContain(`There is no key ${id.slice(0, 8)} in the profile "default". Pass the --profile`);

  expect(await docket.json(['keys', 'revoke', key, '--profile', 'ana'])).toMatchObject({ id, status: 'revoked' });
  expect((await docket(['ledger', 'verify', '--profile', 'ana'])).stdout).toContain('This is the profile "ana"');
});
