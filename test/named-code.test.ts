import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { githubToken, privateKey } from './support/credentials.ts';
import { pathsOf, reasonFor, setUp } from './support/docket.ts';
import { commitAll, folderWith, git, repositoryWith, writeFiles } from './support/scratch.ts';

const filler = (name, count) =>
  Array.from({ length: count }, (_, at) => `  const ${name}${at} = ${at} * 2;\n`).join('');

describe('named files', () => {
  const files = {
    'src/cart.ts': 'export const cartTotal = () => applyDiscount(1);\n',
    'src/discount.ts': 'export const applyDiscount = (price) => price;\n',
    'app/[id]/page.tsx': 'export default 1;\n',
    'docs/a.md': '# A\n',
    'docs/b.md': '',
    'out/built.js': 'built();\n',
    '.gitignore': 'out/\n',
  };

  test('are shown whole and once each, when named by path, folder or glob', async () => {
    const { owner } = await setUp();
    const project = folderWith(files);
    const named = ['docs', '*.md', 'app/[id]/page.tsx', join(project, 'out/built.js'), './src/../src/cart.ts'];
    const { items } = await owner.context.build({ project, files: named });
    expect(items.filter(({ score }) => score === 1).map(({ path }) => path)).toEqual([
      ...['app/[id]/page.tsx', 'docs/a.md', 'docs/b.md', 'out/built.js', 'src/cart.ts'],
    ]);
  });

  test('bring related code with `fill` when there is no task text', async () => {
    const { owner } = await setUp();
    const packet = await owner.context.build({ project: folderWith(files), files: ['src/cart.ts'], fill: true });
    expect(pathsOf(packet).slice(0, 2)).toEqual(['src/cart.ts', 'src/discount.ts']);
    expect(packet.text).not.toContain('# Task');
  });

  test('are never cut, and a name that matches nothing is an error', async () => {
    const { owner } = await setUp();
    const project = folderWith({ 'long.ts': filler('value', 200), 'short.ts': '1;\n' });
    const build = (task) => owner.context.build({ project, ...task });
    await expect(build({ files: ['long.ts'], maxTokens: 500 })).rejects.toThrow(
      /need [\d,]+ tokens, and the budget is 500/,
    );
    await expect(build({ files: ['*.ts'], maxItems: 1 })).rejects.toThrow('need 2 items');
    for (const name of ['lnog.ts', '*.py'])
      await expect(build({ files: [name] })).rejects.toMatchObject({ code: 'not_found' });
    await expect(build({ files: ['../x.ts'] })).rejects.toThrow('outside the project');
  });
});

describe('a diff', () => {
  const source = (step) =>
    `export function untouched() {\n${filler('other', 12)}}\n\nexport function total(cart) {\n${filler('part', 40)}  return ${step};\n}\n`;

  test('shows each kind of change, with the symbol around it', async () => {
    const { owner } = await setUp();
    const project = repositoryWith({ 'cart.ts': source(1), 'old.txt': 'going\n', 'before.txt': 'moved as it is\n' });
    git(project, 'mv', 'before.txt', 'after.txt');
    rmSync(join(project, 'old.txt'));
    writeFiles(project, { 'cart.ts': source(2), 'new.txt': 'brand new\n', 'photo.png': Buffer.of(1, 0, 0, 0, 2) });
    const packet = await owner.context.build({ project, diff: true });
    for (const text of [
      '-  return 1;\n+  return 2;',
      '## after.txt (renamed from before.txt)',
      '-going',
      'brand new',
    ]) {
      expect(packet.text).toContain(text);
    }
    expect(packet.items).toContainEqual(
      expect.objectContaining({ path: 'cart.ts', endLine: 58, reason: 'total encloses a change' }),
    );
    expect(reasonFor(packet, 'photo.png')).toBe('binary');
  });

  test('keeps the signature when the symbol does not fit, and says so', async () => {
    const { owner } = await setUp();
    const project = writeFiles(repositoryWith({ 'cart.ts': source(1) }), { 'cart.ts': source(2) });
    const packet = await owner.context.build({ project, diff: true, maxTokens: 150 });
    expect(packet.text).toContain('export function total(cart) {\n```');
    expect(packet.receipt.excluded[0]).toMatchObject({ path: 'cart.ts', reason: 'budget', named: true });
  });

  test("against a branch holds only this branch's changes, also from a subfolder", async () => {
    const { owner } = await setUp();
    const top = repositoryWith({ 'app/a.txt': 'one\n', 'app/b.txt': 'one\n', 'c.txt': 'one\n' });
    git(top, 'branch', 'feature');
    commitAll(writeFiles(top, { 'app/b.txt': 'theirs\n' }));
    git(top, 'checkout', '-q', 'feature');
    commitAll(writeFiles(top, { 'app/a.txt': 'mine\n', 'c.txt': 'mine\n' }));
    const { items } = await owner.context.build({ project: join(top, 'app'), diff: 'main' });
    expect(items.filter(({ kind }) => kind === 'diff').map(({ path }) => path)).toEqual(['a.txt']);
  });

  test('shows no secret from either side, nor a line from the middle of a key', async () => {
    const { owner } = await setUp();
    const { pem, lines } = privateKey(30);
    const project = repositoryWith({ 'keys.py': `TOKEN = "${githubToken()}"\nKEY = """\n${pem}\n"""\n` });
    writeFiles(project, { 'keys.py': `TOKEN = read()\nKEY = """\n${pem.replace(lines[15], lines[0])}\n"""\n` });
    const { text } = await owner.context.build({ project, diff: true });
    expect(text).toContain('-TOKEN = "[REDACTED:');
    expect([githubToken(), ...lines].filter((secret) => text.includes(secret))).toEqual([]);
  });

  test('works before the first commit, and explains what it cannot do', async () => {
    const { owner } = await setUp();
    const project = folderWith({ 'a.txt': 'first\n' });
    await expect(owner.context.build({ project, diff: true })).rejects.toThrow('not in a repository');
    git(project, 'init', '-q');
    expect((await owner.context.build({ project, diff: true })).text).toContain('first');
    commitAll(project);
    expect((await owner.context.build({ project, diff: true })).receipt.notes).toEqual([
      'There are no changes to show since HEAD.',
    ]);
    for (const diff of ['nowhere', '--output=x'])
      await expect(owner.context.build({ project, diff })).rejects.toThrow('knows no commit');
  });
});

describe('the outline', () => {
  const paths = Array.from({ length: 300 }, (_, at) => `src/main/java/module${at % 3}/Class${at}.java`);
  const project = () => folderWith(Object.fromEntries([...paths, 'README.md'].map((path) => [path, 'x'])));

  test('lists the files that fit and counts the rest', async () => {
    const { owner } = await setUp();
    const whole = await owner.context.build({ project: project(), tree: true });
    expect(whole.text.match(/Class\d+\.java/g)).toHaveLength(300);
    const short = await owner.context.build({ project: project(), tree: true, maxTokens: 150 });
    expect(short.parts[0].body).toBe(
      'src/main/java/\n  module0/ (100 files)\n  module1/ (100 files)\n  module2/ (100 files)\nREADME.md',
    );
  });
});

describe('a target', () => {
  const files = {
    'cart.ts': `import { round } from './money';\nexport class Cart {\n  /** Adds up. */\n  total() {\n    return round(1);\n  }\n}\n`,
    'money.ts': `export function round(amount: number) {\n${filler('digit', 30)}}\n`,
    'checkout.ts': `import { Cart } from './cart';\nexport function checkout(cart: Cart) {\n${filler('step', 30)}  return cart.total();\n}\n`,
    'report.ts': '// total() is only mentioned here\nexport class Report {\n  total() {}\n}\n',
  };

  test('brings its callers and callees whole, or as signatures when the budget is tight', async () => {
    const { owner } = await setUp();
    const build = (maxTokens) => owner.context.build({ project: folderWith(files), target: 'Cart.total', maxTokens });
    const related = ({ items }) =>
      items.filter(({ score }) => score > 0.9).map(({ path, endLine, reason }) => [path, endLine, reason]);
    expect(related(await build(8000))).toEqual([
      ['cart.ts', 6, 'the target'],
      ['money.ts', 32, 'called by Cart.total'],
      ['checkout.ts', 34, 'calls Cart.total'],
    ]);
    const tight = await build(110);
    expect(tight.text).toContain('  /** Adds up. */\n  total() {\n    return round(1);\n  }');
    expect(tight.text).toContain('export function round(amount: number) {\n```');
    expect(tight.text).toContain('```ts\n  return cart.total();');
  });

  test('that is unknown or ambiguous is an error that says what to write', async () => {
    const { owner } = await setUp();
    const build = (target) => owner.context.build({ project: folderWith(files), target });
    await expect(build('subtotal')).rejects.toMatchObject({ code: 'not_found' });
    await expect(build('total')).rejects.toMatchObject({
      hint: 'Name one of cart.ts:Cart.total, report.ts:Report.total.',
    });
    expect((await build('report.ts:Report.total')).items[0].path).toBe('report.ts');
  });
});

describe('a target as people write it', () => {
  const files = {
    'shop/cart.py': 'MAX_ITEMS = 3\n\n\nclass Cart:\n    def total_price(self):\n        return 1\n',
    'web/context.go': 'package gin\n\nfunc New() int { return 1 }\n\nfunc (c *Context) JSON() {}\n',
    'src/cookie.ts': 'export function parse(text) {\n  return text;\n}\n',
    'src/reader.ts': "import * as cookie from './cookie';\nexport function read() {\n  return cookie.parse('');\n}\n",
    'src/json.ts': "export function load() {\n  return JSON.parse('');\n}\n",
  };
  const build = async (target) => (await setUp()).owner.context.build({ project: folderWith(files), target });

  test.each([
    ['MAX_ITEMS', 'MAX_ITEMS'],
    ['shop.Cart.total_price', 'Cart.total_price'],
    ['gin.New', 'New'],
    ['(*Context).JSON', 'Context.JSON'],
  ])('%s is found', async (target, symbol) => {
    expect((await build(target)).items[0]).toMatchObject({
      reason: 'the target',
      symbols: expect.arrayContaining([symbol]),
    });
  });

  test.each(['Basket.total_price', 'total_prise'])(
    '%s is not found, and the hint suggests a similar name',
    async (target) => {
      await expect(build(target)).rejects.toMatchObject({ hint: 'Did you mean shop/cart.py:Cart.total_price?' });
    },
  );

  test('a call through the module is a caller of a free function, but a method of the same name is not', async () => {
    const callers = (await build('parse')).items.filter(({ reason }) => reason === 'calls parse');
    expect(callers.map(({ path }) => path)).toEqual(['src/reader.ts']);
  });
});
