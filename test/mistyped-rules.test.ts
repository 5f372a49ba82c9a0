import { describe, expect, it } from 'vitest';
import { diagnose } from '../src/setup/index.ts';
import { pathsOf, setUp } from './support/docket.ts';
import { failure } from './support/memory.ts';
import { folderWith, repositoryWith, writeFiles } from './support/scratch.ts';

const FILES = { 'deploy/secrets/db.txt': 'launch codes', 'deploy/run.txt': 'launch script' };

const MISTYPED = [
  String.raw`deploy\secrets`,
  String.raw`.\deploy\secrets\*`,
  String.raw`deploy\\secrets`,
  '“deploy/secrets”',
  '‘deploy/secrets/’,',
  '"deploy/secrets"',
  '`deploy/secrets`',
  '-deploy/secrets',
  '– deploy/secrets',
  './deploy/secrets',
  'deploy//secrets',
  'deploy/./secrets/.',
  '  deploy/secrets\u00a0',
  'deploy/\u200bsecrets',
  'deploy/secrets # the database',
  'deploy/secrets\t# after a tab',
  'keys, deploy/secrets',
  'keys/old deploy/secrets',
  '[keys, deploy/secrets]',
  'deploy/{keys, secrets}',
  'ROOT/deploy/secrets',
];

const packed = async (owner, project, task = {}) =>
  pathsOf(await owner.context.build({ project, all: true, include: '**/*.txt', ...task }));

describe('a mistyped rule', () => {
  it.each([
    ['forbidden', (rule) => ({ 'docket.yaml': JSON.stringify({ forbidden: rule }) })],
    ['localOnly', (rule) => ({ 'docket.yaml': JSON.stringify({ localOnly: [rule] }) })],
    ['.docketignore', (rule) => ({ '.docketignore': `${rule}\r\n` })],
  ])('still excludes its files, in %s', async (_, filesWith) => {
    const { owner } = await setUp({ config: { privacy: 'remote_allowed' } });
    // Each rule is in a separate folder, so that one packet tests all of them.
    const project = folderWith({});
    for (const [at, rule] of MISTYPED.entries())
      writeFiles(`${project}/${at}`, { ...FILES, ...filesWith(rule.replace('ROOT', `${project}/${at}`)) });
    expect((await packed(owner, project)).sort()).toEqual(MISTYPED.map((_, at) => `${at}/deploy/run.txt`).sort());
    expect(await packed(owner, `${project}/${MISTYPED.length - 1}`)).toEqual(['deploy/run.txt']);
  });

  it("applies in the user's config, in a task and in the guard", async () => {
    const project = folderWith(FILES);
    const { owner } = await setUp({ config: { forbidden: String.raw`“deploy\secrets”` } });
    expect(await packed(owner, project)).toEqual(['deploy/run.txt']);
    const plain = (await setUp()).owner;
    expect(await packed(plain, project, { exclude: String.raw`deploy\secrets` })).toEqual(['deploy/run.txt']);
    const { tags } = await owner.guard.assess({ kind: 'shell', command: 'cat /srv/deploy/secrets/db.txt' });
    expect(tags).toContain('forbidden-path');
  });

  it('is not assumed where the rule is valid as written', async () => {
    const { owner } = await setUp();
    const rules = ['*,v', '-*', String.raw`\*`, 'deploy notes', String.raw`*\ run.txt`, '#deploy', '  # deploy'];
    const project = folderWith({ ...FILES, '.docketignore': rules.join('\n'), '.gitignore': './deploy' });
    expect(await packed(owner, project)).toHaveLength(2);
  });

  it.each([
    ['docket.yaml', 'version: 1\nforbidden: ["deploy\\tokens"]', 'control character'],
    ['docket.yaml', 'version: 1\nforbidden: ["deploy\\secrets"]', 'escape'],
    ['docket.yaml', 'forbidden:\n  -deploy/secrets\n  -keys', 'several lines'],
    ['docket.yaml', 'localOnly:\n  - keys\n    secrets', 'several lines'],
    ['docket.yaml', 'forbidden: [keys,\n  ../secrets]', 'leads out'],
    ['docket.yaml', "version: 1\nexclude: '.*\\.pem$'", 'regular expression'],
    ['.docketignore', 'keys\n^deploy/secrets', 'regular expression'],
  ])('is refused with its line where its meaning is unclear: %s %j', async (name, text, problem) => {
    const { owner } = await setUp();
    const error = await packed(owner, folderWith({ ...FILES, [name]: text })).catch((thrown) => thrown);
    expect(error).toMatchObject(failure('invalid_input', problem));
    expect(error.message).toContain('(line 2)');
  });

  it('is reported by doctor if it matches no file', async () => {
    const project = repositoryWith({
      ...FILES,
      '.gitignore': 'private',
      'private/diary.txt': 'ignored by git',
      'docket.yaml': 'forbidden: [deploy/secret, deploy\\secrets, diary.txt]',
      'deploy/docket.yaml': 'localOnly: [run.txt, deploy/run.txt]',
      '.docketignore': '# Notes\n./private\nDeploy',
    });
    const home = folderWith({ 'config.yaml': `exclude: [dist]\nforbidden: [${folderWith({})}]` });
    const checks = await diagnose({ home, profile: 'ana', project: `${project}/deploy` });
    const { status, detail } = checks.find(({ name }) => name === 'rules');
    expect([status, detail.split(' matches ')[1]]).toEqual([
      'warning',
      '"deploy/secret" (forbidden in docket.yaml), "deploy/run.txt" (localOnly in deploy/docket.yaml), ' +
        '"dist" (exclude in config.yaml), "Deploy" (.docketignore, line 3)',
    ]);
  });
});
