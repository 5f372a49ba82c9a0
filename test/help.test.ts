import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../src/surfaces/cli/program.ts';
import { CLI, cliIn } from './support/docket.ts';
import { scratch } from './support/scratch.ts';

test('--help has every command in a group, with the everyday ones first', async () => {
  expect(createProgram(false).commands.filter((command) => !command.helpGroup())).toEqual([]);
  expect((await cliIn(scratch())(['--help'])).stdout).toMatch(/\nEveryday:\n +context .*\nSetting up:\n +setup /s);
});

test.each(['', 'context', 'memory search'])('"help %s" prints the same as --help', async (command) => {
  const docket = cliIn(scratch());
  const names = command.split(' ').filter(Boolean);
  const { stdout } = await docket([...names, '--help']);
  expect(await docket(['help', ...names])).toMatchObject({ code: 0, stdout });
});

test.each([
  ['contxt', 'context'],
  ['help contxt', 'context'],
  ['memory serach', 'search'],
  // These two have a default subcommand, which must not receive the mistyped word as an argument.
  ['approvals aprove last', 'approve'],
  ['history lst', 'list'],
])('the mistyped command "%s" suggests "%s"', async (typed, meant) => {
  expect(await cliIn(scratch())(typed.split(' '))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Did you mean ${meant}?`),
  });
});

test('Bash completes commands, flags and choices, and leaves paths to the shell', () => {
  const bin = scratch();
  symlinkSync(CLI, join(bin, 'docket'));
  const lines = [
    'led',
    '--profile ledger ledger ver',
    'ledger verify --inc',
    'setup codex --scope ""',
    'setup cl',
    'redact ""',
  ];
  const script = lines.map(
    (line) => `COMP_WORDS=(docket ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _docket; echo "\${COMPREPLY[*]}"`,
  );
  const env = { PATH: [bin, dirname(process.execPath), process.env.PATH].join(delimiter) };
  const output = execFileSync('bash', ['-c', `source <(docket completion bash); ${script.join('; ')}`], {
    env,
    encoding: 'utf8',
  });
  expect(output.split('\n')).toEqual([
    'ledger',
    'verify',
    '--incremental',
    'project user',
    'claude-code claude-desktop',
    '',
    '',
  ]);
});
