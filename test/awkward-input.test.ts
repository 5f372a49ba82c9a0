import { expect, it, vi } from 'vitest';
import { cliIn, setUp } from './support/docket.ts';
import { folderWith } from './support/scratch.ts';

const DEEP = `${'['.repeat(20_000)}${']'.repeat(20_000)}`;
const FILES = {
  'comma.json': '{\n  "messages": [],\n}\n',
  'edits.yaml': 'edits:\n  - { op: insert, content: Tea }\n  - { op: insert, content: "" }\n',
  'empty.json': '\n',
  'fenced.yaml': '```yaml\nsummary: Tea\n```\n',
  'pasted.yaml': 'type: general\nsummary:\u00a0Tea\n',
  'checkpoint.json': '{ "root": "00", "signature": "00" }',
  'deep.json': `{ "memory": "Tea", "metadata": { "a": ${DEEP} }, "messages": [{ "role": "user", "content": ${DEEP} }] }`,
  'src/a.py': 'a = 1\n',
};

it.each([
  [['verify', 'comma.json'], 'line 3: it is not JSON'],
  [['session', 'import', 'comma.json'], 'line 3: it is not JSON'],
  [['memory', 'import', 'comma.json'], 'line 3: it is not JSON'],
  [['memory', 'import', 'empty.json'], 'empty.json is empty'],
  [['context', '--spec', 'fenced.yaml'], 'Remove the ``` lines'],
  [['context', '--spec', 'pasted.yaml'], 'Line 2 has a no-break space'],
  [['memory', 'commit', 'edits.yaml'], 'edits.yaml: edits[1].content: must not be empty (line 3)'],
  [['verify', 'checkpoint.json'], 'ledger verify --checkpoint'],
  [['verify', 'deep.json'], 'nested deeper than 256 levels'],
  [['session', 'import', 'deep.json'], 'nested deeper than 256 levels'],
  [['memory', 'import', 'deep.json'], 'nested deeper than 256 levels'],
  [['packet', 'list', '--limit', '1001'], 'limit: must be at most 1,000'],
  [['tools', 'call', 'read_file', '--arg', 'path=src'], 'src is a folder'],
  [['fix', 'headers', '--write', '--template', '{path} {yaer}'], 'has {yaer}'],
])('%j reports the cause of the error', async (args, cause) => {
  const docket = cliIn(folderWith(FILES));
  expect(await docket(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});

it('refuses an input that is nested too deeply or is circular', async () => {
  const { owner } = await setUp();
  const circular = {};
  circular.items = circular;
  for (const inputSchema of [{ enum: JSON.parse(DEEP) }, circular]) {
    const build = owner.context.build({ summary: 'Tea', tools: [{ name: 'brew', inputSchema }] });
    await expect(build).rejects.toMatchObject({ code: 'limit_exceeded' });
  }
});

it('searches with only the start and the end of a very long query', async () => {
  const { owner } = await setUp();
  await owner.memory.commit({ edits: ['Tea', 'Milk', 'Sugar'].map((content) => ({ op: 'insert', content })) });
  const found = await owner.memory.search(['tea', 'milk', 'sugar'].join(' line'.repeat(20_000).concat(' ')));
  expect(found.map(({ content }) => content).sort()).toEqual(['Sugar', 'Tea']);
});

it("treats the NFC and NFD forms of a mem0 user's name as one user", async () => {
  const records = ['NFC', 'NFD'].map((form) => ({ memory: `Likes ${form}`, user_id: 'Zoë'.normalize(form) }));
  const docket = cliIn(folderWith({ 'mem0.json': JSON.stringify(records) }));
  await docket.json(['memory', 'import', 'mem0.json', '--user', 'Zoë'.normalize('NFD')]);
  expect((await docket.json(['memory', 'list'])).items).toHaveLength(2);
});

it('treats \\n in --template as a line break', async () => {
  const docket = cliIn(folderWith(FILES));
  const { stdout } = await docket(['fix', 'headers', 'src', '--template', String.raw`{path}\nMIT`]);
  expect(stdout).toContain('+# src/a.py\n+# MIT\n');
});

it('refuses a task that exceeds the budget before it calls any source', async () => {
  const offer = vi.fn(async () => ({ candidates: [] }));
  const { owner } = await setUp({ sources: [{ name: 'tickets', offer }] });
  const summary = 'line '.repeat(30_000);
  await expect(owner.context.build({ summary })).rejects.toMatchObject({ code: 'over_budget' });
  expect(offer).not.toHaveBeenCalled();
  await owner.context.build({ summary, maxTokens: 40_000 });
  expect(offer).toHaveBeenCalled();
});
