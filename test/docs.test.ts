import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { configSchema } from '../src/base/index.ts';
import { createProgram } from '../src/surfaces/cli/program.ts';
import { CLI } from './support/docket.ts';
import { repositoryWith, scratch } from './support/scratch.ts';

const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const blocksIn = (page, language) =>
  [...readFileSync(page, 'utf8').matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, 'gms'))].map(
    ([, block]) => block,
  );

it('runs the commands of Getting started', () => {
  const bin = scratch();
  symlinkSync(CLI, join(bin, 'docket'));
  const env = { PATH: [bin, dirname(process.execPath), process.env.PATH].join(delimiter), DOCKET_HOME: scratch() };
  const cwd = repositoryWith({ 'cookie.ts': 'export function parseCookies() {}\n' });
  const output = execFileSync('bash', ['-ec', blocksIn('docs/getting-started.md', 'sh').join('')], {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  });
  expect(output).toMatch(/cookie\.ts:1-1[\s\S]*It waits for review[\s\S]*pnpm[\s\S]*The ledger verifies/);
});

it.each(PAGES)('%s names only commands, flags, config keys and pages that exist', (page) => {
  for (const [, line] of blocksIn(page, 'sh')
    .join('')
    .matchAll(/(?:^|\| )docket ([^#|>\n]*)/gm)) {
    const words = line.replace(/"[^"]*"|'[^']*'/g, 'TEXT').split(/\s+/);
    const path = [createProgram(false)];
    for (const word of words) {
      const { commands } = path.at(-1);
      if (commands.length === 0 || !/^[a-z]/.test(word)) break;
      path.push(commands.find((command) => command.name() === word));
      expect(path.at(-1), line).toBeDefined();
    }
    const flags = [...path, ...path.at(-1).commands].flatMap(({ options }) => options.map(({ long }) => long));
    expect(['--help', ...flags], line).toEqual(expect.arrayContaining(words.filter((word) => word.startsWith('--'))));
  }
  for (const config of blocksIn(page, 'yaml')
    .map((block) => parse(block))
    .filter((value) => Object.keys(value).every((key) => key in configSchema.shape))) {
    expect(configSchema.safeParse(config).error?.issues).toBeUndefined();
  }
  for (const [, file, anchor] of readFileSync(page, 'utf8').matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
    const target = file ? join(dirname(page), file) : page;
    expect(existsSync(target), target).toBe(true);
    if (!anchor) continue;
    const anchors = [...readFileSync(target, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
    expect(anchors, target).toContain(anchor);
  }
});

function referenceOf(command, path) {
  if (command.commands.length > 0)
    return command.commands.flatMap((inner) => referenceOf(inner, `${path} ${inner.name()}`));
  const flags = command.options
    .filter(({ hidden }) => !hidden)
    .map(({ flags, description }) => `- \`${flags}\`: ${description}\n`)
    .join('');
  return `## \`${`${path} ${command.usage().replace('[options]', '').trim()}`.trim()}\`\n\n${command.description()}.\n${flags && `\n${flags}`}`;
}

it('has a reference of the commands as they are', async () => {
  const opening =
    '# Command line\n\nEvery command also takes `--json`, `--profile` and `--home`, and has examples in its `--help`.\n[Configuration](configuration.md#errors-and-exit-codes) has the exit codes.\n';
  await expect([opening, ...referenceOf(createProgram(false), 'docket')].join('\n')).toMatchFileSnapshot(
    '../docs/cli.md',
  );
});
