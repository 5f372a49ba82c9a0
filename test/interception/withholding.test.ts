import { expect, it } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { afterCalling, gatewayTo } from '../support/gateway.ts';
import { folderWith } from '../support/scratch.ts';

const config = { localOnly: ['hr/'] };
const diffOf = (path, line) => `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n+${line}\n`;

async function sentAfter(calls) {
  const { post, upstream } = await gatewayTo(['Hi'], { config });
  for (const call of calls) await post('/v1/chat/completions', afterCalling(...call));
  return upstream.bodies.map(({ messages }) => messages[2].content);
}

it('withholds the result of any call that names a restricted path and may print it', async () => {
  const callsWith = (path) => [
    ...[`git diff -- ${path}`, `git show HEAD:${path}`, `git blame ${path}`, `pdftotext ${path} -`, `cat ${path}*`].map(
      (command) => ['Bash', { command }, 'Text'],
    ),
    ['Edit', { file_path: path, old_string: 'a', new_string: 'b' }, 'Text'],
    ['read_file', { files: [{ path }] }, 'Text'],
  ];
  for (const path of ['hr/pay.csv', '.env'])
    expect(await sentAfter(callsWith(path))).toEqual(Array(7).fill(expect.stringMatching(/^\[Docket withheld/)));
  const harmless = [...callsWith('src/pay.csv'), ['Bash', { command: 'cp .env.example .env && npm test' }, 'Text']];
  expect(await sentAfter(harmless)).toEqual(Array(8).fill('Text'));
});

it("removes a restricted file's part from diffs and grouped searches, even inside JSON", async () => {
  const line = '[Docket withheld this line: hr/pay.csv is marked localOnly.]';
  const cases = [
    [
      'git log -p',
      `${diffOf('hr/pay.csv', 'Salary')}commit 0123abc\n${diffOf('a.ts', 'code')}`,
      `[Docket withheld this diff: hr/pay.csv is marked localOnly.]\ncommit 0123abc\n${diffOf('a.ts', 'code')}`,
    ],
    ...[
      'diff --cc hr/pay.csv',
      'diff --git hr/pay.csv hr/pay.csv',
      '\x1b[1mdiff --git a/hr/pay.csv b/hr/pay.csv\x1b[m',
    ].map((head) => [
      'git diff',
      `${head}\n+Salary\n`,
      '[Docket withheld this diff: hr/pay.csv is marked localOnly.]\n',
    ]),
    ['git grep pay main', 'main:hr/pay roll.csv:Salary', line.replace('pay.csv', 'pay roll.csv')],
    ['grep -rn pay .', 'Output: hr/pay.csv:2:Salary\na.ts:1:pay', `${line}\na.ts:1:pay`],
    ['rg --json pay', '{"type":"match","data":{"path":{"text":"hr/pay.csv"},"lines":{"text":"Salary"}}}', line],
    [
      'git diff',
      `Output: ${diffOf('hr/pay.csv', 'Salary')}`,
      'Output: [Docket withheld this diff: hr/pay.csv is marked localOnly.]\n',
    ],
    [
      'git ls-files | xargs head',
      '==> hr/pay.csv <==\nSalary\n\n==> a.ts <==\ncode',
      '[Docket withheld this result: hr/pay.csv is marked localOnly.]\n==> a.ts <==\ncode',
    ],
    ['ls -la .env hr; git status', 'Listed', 'Listed'],
    ['git grep pay main', 'main:hr/pay.csv:Salary', line],
    [
      'grep -rn pay .',
      'old-2024-01/.env:1:Salary',
      '[Docket withheld this line: old-2024-01/.env is a forbidden path.]',
    ],
    ['grep -A1 env a.ts', 'process.env\n  .PORT', 'process.env\n  .PORT'],
    ['rg pay', 'a.ts:1:pay\nhr/pay.csv:2:Salary\n', `a.ts:1:pay\n${line}\n`],
    [
      'rg --heading pay',
      'hr/pay.csv\n2:Salary\n\na.ts\n1-process.env\n2:pay',
      `hr/pay.csv\n${line}\n\na.ts\n1-process.env\n2:pay`,
    ],
    ['rg pay', 'hr/pay.csv:\n  Line 2: Salary\na.ts:\n  Line 1: pay', `hr/pay.csv:\n${line}\na.ts:\n  Line 1: pay`],
  ];
  for (const wrap of [String, (output) => JSON.stringify({ output, metadata: { exit_code: 0 } })]) {
    expect(await sentAfter(cases.map(([command, output]) => ['Bash', { command }, wrap(output)]))).toEqual(
      cases.map(([, , shown]) => wrap(shown)),
    );
  }
});

it('resolves the paths of a search against the folder that it ran in', async () => {
  const { post, upstream } = await gatewayTo(['Hi'], { config: { forbidden: ['deploy/secrets'] } });
  await post(
    '/v1/chat/completions',
    afterCalling('Bash', { command: 'cd deploy && grep -r a .' }, './secrets/a:1\n./b:2'),
  );
  expect(upstream.bodies[0].messages[2].content).toMatch(/^\[Docket withheld.*\n\.\/b:2$/);
});

it('withholds restricted project files that a wildcard or a list of files reaches', async () => {
  const project = folderWith({ 'hr/pay.csv': 'Salary', 'src/a.ts': 'code' });
  const { post, upstream } = await gatewayTo(['Hi'], { config, project });
  const commands = {
    'cat */*.csv': true,
    'find . -name "*.csv" -exec cat {} +': true,
    'grep -rh Sal .': true,
    'ls hr/* | xargs cat': true,
    'cat */*.ts': false,
    'grep -rn code . | head -5': false,
  };
  for (const command of Object.keys(commands))
    await post('/v1/chat/completions', afterCalling('Bash', { command }, 'Text'));
  expect(upstream.bodies.map(({ messages }) => messages[2].content !== 'Text')).toEqual(Object.values(commands));
});

it("follows Claude Code's shell into the folder that an earlier call left it in", async () => {
  const { post, upstream } = await gatewayTo(['Hi'], { config: { localOnly: ['/hr/'] } });
  const commands = ['cat pay.csv', 'cd hr', 'cat pay.csv', 'cd .. && (cd hr)', 'cat pay.csv'];
  const messages = commands.flatMap((command, at) => [
    {
      role: 'assistant',
      tool_calls: [
        { id: `c${at}`, type: 'function', function: { name: 'Bash', arguments: JSON.stringify({ command }) } },
      ],
    },
    { role: 'tool', tool_call_id: `c${at}`, content: 'Text' },
  ]);
  await post('/v1/chat/completions', { messages });
  expect([1, 5, 9].map((at) => upstream.bodies[0].messages[at].content)).toEqual([
    'Text',
    '[Docket withheld this result: hr/pay.csv is marked localOnly.]',
    'Text',
  ]);
});

describeOnBoth('where the provider keeps the history', (on) => {
  const ways = {
    previous_response_id: [{}, { previous_response_id: 'resp_1' }, []],
    conversation: [{ conversation: 'conv_1' }, { conversation: { id: 'conv_1' } }, []],
    item_reference: [{}, {}, [{ type: 'item_reference', id: 'fc_call_Read_0' }]],
  };
  it.each(Object.keys(ways).flatMap((way) => [false, true].map((metadataOnly) => [way, metadataOnly])))(
    'a result is withheld by %s, after a restart and on a retry (metadata only: %s)',
    async (way, metadataOnly) => {
      const [opening, going, before] = ways[way];
      const calls = ['hr/pay.md', 'a.md'].map((path) => ['Read', { path }]);
      const { post, upstream, settle } = await gatewayTo([{ calls }, 'Done'], {
        on,
        config: { ...config, gateway: { metadataOnly } },
      });
      const first = await post('/v1/responses', { input: 'Look', stream: true, ...opening });
      await settle();
      const results = ['Salaries', 'Plain'].map((output, at) => ({
        type: 'function_call_output',
        call_id: `call_Read_${at}`,
        output,
      }));
      const answer = () => post('/v1/responses', { input: [...before, ...results], ...going });
      const second = await answer();
      await answer();
      expect(upstream.bodies.slice(1).map(({ input }) => input.slice(-2).map(({ output }) => output))).toEqual(
        Array(2).fill([expect.stringMatching(/^\[Docket withheld/), 'Plain']),
      );
      expect(second.headers.get('docket-session') === first.headers.get('docket-session')).toBe(before.length === 0);
    },
  );
});
