import { expect, it } from 'vitest';
import { setUp } from '../support/docket.ts';
import { afterReading, gatewayTo } from '../support/gateway.ts';
import { failure } from '../support/memory.ts';
import { folderWith, repositoryWith, writeFiles } from '../support/scratch.ts';

const shell = (command) => ({ kind: 'shell', command });
const searchTool = (input) => ({ kind: 'tool', name: 'Grep', arguments: { pattern: 'a', ...input } });

it('finds the forbidden files that a folder or a wildcard reaches', async () => {
  const { owner } = await setUp();
  const project = writeFiles(repositoryWith({ '.gitignore': '.env\nout/', 'src/a.ts': 'a', 'web/.npmrc': 'a' }), {
    '.env': 'A=1',
    'out/tls/site.key': 'a',
    'src/node_modules/b/test.pem': 'a',
  });
  const expected = [
    [shell('grep -rn a .'), '.env'],
    [shell('echo | grep -r a'), '.env'],
    [shell('grep -d recurse a web'), 'web/.npmrc'],
    [shell('cd src && grep -R a .. --exclude=.env'), 'out/tls/site.key'],
    [shell('rg a out'), 'out/tls/site.key'],
    [shell('rg --hidden a'), 'web/.npmrc'],
    [shell('rg -uu a'), '.env'],
    [shell('git grep a'), 'web/.npmrc'],
    [shell('cat out/*/*'), 'out/tls/site.key'],
    [shell('find web -type f -exec cat {} +'), 'web/.npmrc'],
    [shell('tar czf all.tgz out'), 'out/tls/site.key'],
    [searchTool({}), 'web/.npmrc'],
    ...[
      'grep -rn a src',
      'grep -r a --include=*.ts .',
      'rg a',
      'rg -g "*.ts" a',
      'rg --files -uu',
      'cat * web/*',
      'ls -R',
    ]
      .concat('grep -r a . --exclude=".*" --exclude-dir=out')
      .map((command) => [shell(command), 'allow']),
    [searchTool({ path: '.', glob: '*.ts' }), 'allow'],
  ];
  const found = [];
  for (const [action] of expected) {
    const { level, reasons } = await owner.guard.assess(action, { project });
    found.push([action, level === 'confirm_sensitive' ? /forbidden path: (.*)\.$/.exec(reasons[0])?.[1] : level]);
  }
  expect(found).toEqual(expected);
});

it.each(['cd hr && cat pay.md', 'grep -r Pay .', 'cat */pay.md'])(
  'keeps localOnly files from an agent that asks for %j',
  async (command) => {
    const { agent } = await setUp({ config: { localOnly: ['hr/'] } });
    const project = folderWith({ 'hr/pay.md': 'Pay', 'src/a.md': 'Tea' });
    await expect(agent.tools.call('run_command', { command }, { project })).rejects.toMatchObject(
      failure('forbidden', 'hr/pay.md'),
    );
    expect((await agent.tools.call('run_command', { command: 'cd src && grep -r Tea .' }, { project })).ok).toBe(true);
  },
);

it.each(['cd hr && cat pay.md', 'cd ~/notes && cat a.md', 'cat "$HOME/notes/a.md"'])(
  'the gateway withholds the result of %j',
  async (command) => {
    const { post, upstream } = await gatewayTo(['Hello'], { config: { localOnly: ['hr/', '~/notes/'] } });
    const request = afterReading('', 'Everyone earns plenty');
    request.messages[1].tool_calls[0].function = { name: 'Bash', arguments: JSON.stringify({ command }) };
    await post('/v1/chat/completions', request);
    expect(upstream.bodies[0].messages[2].content).toContain('Docket withheld');
  },
);
