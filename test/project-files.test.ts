import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openProject } from '../src/base/index.ts';
import { walkProject } from '../src/code/files/walk.ts';
import { cliIn, pathsOf, reasonFor, setUp } from './support/docket.ts';
import { commitAll, folderWith, git, repositoryWith, scratch, writeFiles } from './support/scratch.ts';

const herons = (...paths) => Object.fromEntries(paths.map((path) => [path, 'heron\n']));
const find = async ({ context }, project, task) =>
  pathsOf(await context.build({ summary: 'heron', project, ...task })).sort();

const walked = async (folder) =>
  (await walkProject(await openProject(folder))).flatMap(({ path, cause }) => (cause ? [] : path));

const listedByGit = (folder) =>
  git(folder, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0').slice(0, -1).sort();

describe('ignore rules', () => {
  test('agree with git for any patterns, from the top and from a subfolder', async () => {
    const { owner } = await setUp();
    const paths = [
      'a.log',
      'a.txt',
      'B.txt',
      'out/a.txt',
      'src/a.log',
      'src/b.txt',
      'src/out/a.txt',
      'src/out/b.log',
      'src/x[1]/a.txt',
      'src/x[1]/out/c d.txt',
    ];
    const pattern = fc.tuple(
      fc.constantFrom('', '', '!'),
      fc.constantFrom(
        '*.log',
        'out',
        'out/',
        '/out',
        'out/*',
        '**/a.txt',
        '/a.txt',
        'src/out',
        'b.txt',
        '*.txt ',
        'out/**',
        '[ab].*',
        'c\\ d.txt',
        '# a.txt',
        '*/',
      ),
    );
    const file = fc.array(pattern, { maxLength: 4 }).map((lines) => lines.map((line) => line.join('')).join('\n'));
    const rules = fc.record({
      '.gitignore': file,
      'src/.gitignore': file,
      'src/x[1]/.gitignore': file,
      '.git/info/exclude': file,
    });
    const project = repositoryWith(herons('src/tracked.log'));
    writeFiles(project, herons(...paths));
    const agrees = fc.asyncProperty(rules, async (rules) => {
      writeFiles(project, rules);
      for (const folder of [project, join(project, 'src')]) {
        const listed = git(folder, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
        expect(await find(owner, folder)).toEqual(listed.filter((path) => /\.(txt|log)$/.test(path)).sort());
      }
    });
    await fc.assert(agrees, { seed: 6, numRuns: 60 });
  });

  test('work without git, and .docketignore also covers tracked files', async () => {
    const { owner } = await setUp();
    const files = {
      ...herons('a.txt', 'b.txt', 'sub/c.txt', 'node_modules/d.txt'),
      '.gitignore': 'b.txt\r\n',
      'sub/.docketignore': 'c.txt',
    };
    expect(await find(owner, folderWith(files))).toEqual(['a.txt']);
    expect(await find(owner, repositoryWith(files), { files: ['sub/c.txt'] })).toEqual(['a.txt', 'node_modules/d.txt']);
  });

  test("a linked work tree has its repository's info/exclude, and a nested repository has only its own rules", async () => {
    const { owner } = await setUp();
    const main = repositoryWith({ ...herons('a.txt'), '.gitignore': '*.log' });
    const linked = join(scratch(), 'linked');
    git(main, 'worktree', 'add', '-q', linked);
    writeFiles(main, { '.git/info/exclude': 'b.txt' });
    writeFiles(linked, herons('b.txt', 'c.log', 'nested/d.log'));
    git(join(linked, 'nested'), 'init', '-q');
    expect(await find(owner, linked)).toEqual(['a.txt', 'nested/d.log']);
  });

  test.each([
    ...['?', '??', '????', '[é]', '[!a]', '[^a]', '[]a]', '[c-a]', '[[:upper:]]', '[a', 'a\\', '\\#a', '\\!a', 'a\\ '],
    ...['a  ', ' a', 'd/**/a', 'd//a', './a', 'd[/]a', '**/', '*\n!*/\n!a', 'd/\n!d/a', '{a,A}', 'é', 'É'],
  ])('agree with git on %j, also outside a repository', async (pattern) => {
    const names = ['a', 'A', 'a ', ' a', '#a', '!a', ']', '[a', 'é', '😀', 'd/a', 'd/e/a'];
    const files = { ...herons(...names, ...names.map((name) => `sub/${name}`)), 'sub/.gitignore': pattern };
    const repository = writeFiles(repositoryWith({}), files);
    expect(await walked(folderWith(files))).toEqual(listedByGit(repository));
  });

  test('agree with git on links, submodules, stray .git folders and the spellings of true', async () => {
    const project = repositoryWith({ '.gitignore': '*.LOG\nvendor/\n' });
    writeFiles(project, { ...herons('a.log', 'É.txt', 'stray/b.LOG', 'stray/.git/x', 'linked/c.txt'), rules: '*.txt' });
    symlinkSync('../rules', join(project, 'linked/.gitignore'));
    writeFiles(project, { '.git/info/exclude': 'é.txt' });
    git(project, 'config', 'core.ignorecase', 'Yes');
    const library = join(writeFiles(project, herons('vendor/lib/d.txt')), 'vendor/lib');
    git(library, 'init', '-q');
    commitAll(library);
    git(project, 'add', '-f', 'vendor/lib');
    const listed = listedByGit(project).filter((path) => path !== 'linked/.gitignore');
    expect(await walked(project)).toEqual(listed.map((path) => (path === 'vendor/lib' ? `${path}/d.txt` : path)));
  });

  test('treat composed and decomposed accents alike', async () => {
    const files = { ...herons('a.txt', 'caf\u00e9', 'the\u0301'), '.docketignore': 'cafe\u0301\nth\u00e9' };
    expect(await walked(folderWith(files))).toEqual(['.docketignore', 'a.txt']);
  });

  test('a folder that its repository ignores whole can still be the project', async () => {
    const { owner } = await setUp();
    const top = writeFiles(repositoryWith({ '.gitignore': 'vendor/' }), herons('vendor/lib/a.txt'));
    expect(await find(owner, join(top, 'vendor/lib'))).toEqual(['a.txt']);
  });
});

describe('scope', () => {
  test('comes from the task, or else from docket.yaml', async () => {
    const { owner } = await setUp();
    const project = folderWith({
      ...herons('src/a.ts', 'src/a.md', 'lib/src/b.ts', 'lib/c.ts'),
      'docket.yaml': 'roots: [lib]',
    });
    expect(await find(owner, project)).toEqual(['lib/c.ts', 'lib/src/b.ts']);
    expect(await find(owner, project, { roots: ['src'] })).toEqual(['src/a.md', 'src/a.ts']);
    expect(await find(owner, project, { roots: [join(project, 'src')], exclude: ['*.md'] })).toEqual(['src/a.ts']);
    expect(await find(owner, project, { include: ['*.md'] })).toEqual(['src/a.md']);
    await expect(find(owner, project, { roots: ['scr'] })).rejects.toMatchObject({ code: 'not_found' });
    await expect(find(owner, project, { roots: ['../other'] })).rejects.toThrow('outside the project');
  });
});

describe('awkward files', () => {
  test('are left out with a reason, and never stop the build', async () => {
    const { owner } = await setUp({ config: { maxFileBytes: 50_000 } });
    const outside = folderWith(herons('private.txt'));
    const project = folderWith({
      ...herons('good.txt', 'yarn.lock', 'vanishing.txt'),
      'empty.txt': '',
      'image.bin': Buffer.from('heron\0\0\x01'),
      'big.txt': 'heron\n'.repeat(10_000),
      'bundle.js': 'var heron=1;'.repeat(1000),
      'api.go': '// Code generated by a tool. DO NOT EDIT.\npackage heron\n',
      'broken.ipynb': '{"heron',
    });
    symlinkSync(outside, join(project, 'folder-out'));
    symlinkSync(join(outside, 'private.txt'), join(project, 'file-out.txt'));
    symlinkSync('loop', join(project, 'loop'));
    execFileSync('mkfifo', [join(project, 'pipe')]);
    const vanish = () => rmSync(join(project, 'vanishing.txt'), { force: true });
    const racing = (await setUp({ config: { maxFileBytes: 50_000 }, onIndexProgress: vanish })).owner;

    const packet = await racing.context.build({ summary: 'heron', project });
    expect(pathsOf(packet)).toEqual(['good.txt']);
    expect(Object.fromEntries(packet.receipt.excluded.map(({ path, reason }) => [path, reason]))).toEqual({
      ...{ 'image.bin': 'binary', 'big.txt': 'too_large', pipe: 'special_file' },
      ...{ 'bundle.js': 'generated', 'api.go': 'generated', 'yarn.lock': 'generated' },
      ...{ 'folder-out': 'link', 'file-out.txt': 'link', loop: 'link' },
      ...{ 'broken.ipynb': 'unreadable', 'vanishing.txt': 'unreadable' },
    });
    const named = await owner.context.build({
      project,
      files: ['pipe', 'file-out.txt', 'folder-out/private.txt', 'loop', 'big.txt'],
    });
    expect(named.items).toEqual([]);
    expect(named.receipt.excluded.filter((out) => out.named)).toHaveLength(5);
  });

  const text = 'def café():\n    return "heron – €5"\n';
  const utf16 = (content) => Buffer.from(content, 'utf16le');
  test.each([
    ['a BOM', `\ufeff${text}`],
    ['CRLF', text.replaceAll('\n', '\r\n')],
    ['CR', text.replaceAll('\n', '\r')],
    ['no final newline', text.trimEnd()],
    ['UTF-16 LE', utf16(`\ufeff${text}`)],
    ['UTF-16 BE', utf16(`\ufeff${text}`).swap16()],
    ['UTF-16 without a BOM', utf16(text)],
    ['Windows-1252', Buffer.from(text.replace('–', '\x96').replace('€', '\x80'), 'latin1')],
  ])('%s reads as the plain file does', async (_, content) => {
    const { owner } = await setUp();
    const build = (bytes) => owner.context.build({ summary: 'cafe', project: folderWith({ 'menu.py': bytes }) });
    const packet = await build(content);
    expect(packet.text).toContain(text);
    expect(packet.hash).toBe((await build(text)).hash);
  });
});

describe('forbidden paths', () => {
  test('stay out however they are asked for', async () => {
    const project = repositoryWith(herons('.env', '.env.example', 'certs/site.pem', '.ssh/config', 'Vault/plan.txt'));
    symlinkSync('.env', join(project, 'notes.txt'));
    writeFiles(project, { '.env': 'heron changed\n' });
    const { owner } = await setUp({ home: join(project, 'state'), config: { forbidden: ['vault'] } });
    const files = ['.env', 'notes.txt', 'certs/*', '.ssh', 'Vault/plan.txt', 'state/keys.json'];
    const packet = await owner.context.build({
      summary: 'heron',
      project,
      include: ['**', '.env'],
      files,
      diff: true,
      tree: true,
    });
    expect(pathsOf(packet)).toEqual(['.env.example']);
    expect(packet.text).not.toMatch(/site\.pem|plan\.txt|changed|keys\.json/);
    for (const path of ['.env', 'certs/site.pem', 'Vault/plan.txt', 'state/keys.json'])
      expect(reasonFor(packet, path)).toBe('forbidden_path');
    expect(await find(owner, join(project, '.ssh'))).toEqual([]);
  });
});

describe('the index', () => {
  const indexFiles = (home) =>
    readdirSync(join(home, 'cache'), { recursive: true })
      .filter((path) => path.endsWith('.db'))
      .map((path) => join(home, 'cache', path));

  test('follows edits that keep the size and the time, and reads only what changed', async () => {
    const totals = [];
    const { owner } = await setUp({ onIndexProgress: ({ done, total }) => done === total && totals.push(total) });
    const project = folderWith({ ...herons('a.txt', 'b.txt', 'c.txt'), 'd.txt': 'egret\n' });
    utimesSync(join(project, 'd.txt'), 1000, 1000);
    // Files that were written a moment ago are not trusted to be unchanged.
    await expect.poll(async () => (await find(owner, project)) && totals.splice(0).length, { timeout: 10_000 }).toBe(0);
    writeFiles(project, herons('d.txt'));
    utimesSync(join(project, 'd.txt'), 1000, 1000);
    rmSync(join(project, 'a.txt'));
    expect(await find(owner, project)).toEqual(['b.txt', 'c.txt', 'd.txt']);
    expect(totals).toEqual([1]);
  });

  test('does not grow with the number of edits', async () => {
    const { owner, home } = await setUp();
    const project = scratch();
    for (let edit = 0; edit < 45; edit++) {
      writeFiles(project, { [`${edit % 30}.txt`]: `heron ${edit}` });
      expect(await find(owner, project)).toHaveLength(Math.min(edit + 1, 30));
    }
    const db = new Sqlite(indexFiles(home)[0], { readonly: true });
    expect(db.prepare('select count(*) from segments').pluck().get()).toBeLessThan(20);
    db.close();
  });

  test.each([
    ['is not a database', (path) => writeFileSync(path, 'junk'.repeat(2000))],
    [
      'has lost its postings',
      (path) => new Sqlite(path).exec('update buckets set postings = zeroblob(length(postings))').close(),
    ],
  ])('is built again when it %s', async (_, damage) => {
    const { owner, home } = await setUp();
    const project = repositoryWith(herons('a.txt'));
    await find(owner, project);
    damage(indexFiles(home)[0]);
    expect(await find(owner, project)).toEqual(['a.txt']);
  });

  test('is built by several processes at once, with one result', async () => {
    const files = Array.from({ length: 600 }, (_, at) => [
      `src/${at}.ts`,
      `export const heron${at} = ${'1 + '.repeat(at % 50)}1;\n`,
    ]);
    const docket = cliIn(folderWith(Object.fromEntries(files)));
    const packets = await Promise.all([1, 2, 3].map(() => docket.json(['context', 'heron 77'])));
    expect(packets[0].items[0].path).toBe('src/77.ts');
    expect(new Set(packets.map(({ hash }) => hash)).size).toBe(1);
  });

  test('of a folder that is gone gets pruned', async () => {
    const { owner, home, reopen } = await setUp();
    const [gone, kept] = [folderWith(herons('a.txt')), folderWith(herons('b.txt'))];
    for (const project of [gone, kept]) await find(owner, project);
    expect(indexFiles(home)).toHaveLength(2);
    rmSync(gone, { recursive: true });
    await find((await reopen()).owner, kept);
    expect(indexFiles(home)).toHaveLength(1);
  });
});
