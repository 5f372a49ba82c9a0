import { expect, it } from 'vitest';
import { cliIn } from './support/docket.ts';
import { folderWith } from './support/scratch.ts';

it.each([
  [['verify', 'comma.json'], 'line 3: it is not JSON'],
  [['session', 'import', 'comma.json'], 'line 3: it is not JSON'],
  [['tools', 'call', 'read_file', '--arg', 'path=src'], 'src is a folder'],
  [['fix', 'headers', '--write', '--template', '{path} {yaer}'], 'has {yaer}'],
])('%j names the cause', async (args, cause) => {
  const docket = cliIn(folderWith({ 'comma.json': '{\n  "messages": [],\n}\n', 'src/a.py': 'a = 1\n' }));
  expect(await docket(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});
