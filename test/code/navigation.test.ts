import { describe, expect, it } from 'vitest';
import { githubToken, password, privateKey } from '../support/credentials.ts';
import { bytesUnder, cliIn, setUp } from '../support/docket.ts';
import { folderWith, writeFiles } from '../support/scratch.ts';
import { serving } from '../support/server.ts';

const SHOP = {
  'src/cart.ts': [
    'export class Cart {',
    '  items = [];',
    '  total(discount: number): number {',
    '    return this.items.length - discount;',
    '  }',
    '}',
    'export function emptyCart() {',
    '  return new Cart();',
    '}',
    '',
  ].join('\n'),
  'src/app.ts': [
    "import { Cart } from './cart';",
    'export function pay(cart: Cart, other) {',
    '  other.total(0);',
    '  return cart.total(1) + cart.total(2);',
    '}',
    '',
  ].join('\n'),
  'src/report.ts': 'export class Report {\n  total() {\n    return 0;\n  }\n}\nnew Report().total();\n',
  'tools/sum.pl': 'print total();\n',
  'README.md': '# Shop\n\nThe total is rounded.\n',
};

async function shop(more = {}) {
  const parts = await setUp();
  return { ...parts, project: folderWith({ ...SHOP, ...more }), code: parts.agent.code };
}

const placesOf = ({ items }) => items.map(({ path, line }) => `${path}:${line}`);

describe('code.search', () => {
  it('puts definitions first, and pages through every hit once', async () => {
    const { code, project } = await shop();
    const all = await code.search({ project, query: 'total' });
    expect(placesOf(all).slice(0, 2).sort()).toEqual(['src/cart.ts:3', 'src/report.ts:2']);
    expect(placesOf(all).slice(2).sort()).toEqual(['README.md:3', 'src/app.ts:3', 'src/report.ts:6', 'tools/sum.pl:1']);
    const first = await code.search({ project, query: 'total', limit: 4 });
    const second = await code.search({ project, query: 'total', limit: 4, cursor: first.nextCursor });
    expect([[...first.items, ...second.items], second.nextCursor]).toEqual([all.items, null]);
    await expect(code.search({ project, query: 'total', cursor: '60' })).rejects.toThrow('past the last of 6');
    expect((await code.search({ project, query: 'Cart.total' })).items[0]).toEqual({
      path: 'src/cart.ts',
      startLine: 3,
      endLine: 5,
      symbol: 'Cart.total',
      line: 3,
      text: 'total(discount: number): number {',
    });
  });

  it.each([
    ['a.go', 'package a\n\ntype Config struct {\n\tgrace int\n}\n'],
    ['a.go', 'package a\n\ntype T struct{}\n\nfunc (t *T) grace() {}\n'],
    ['a.py', 'class A:\n    def grace(self):\n        pass\n'],
    ['A.java', 'class A {\n  private static List<String> grace(int a) { return null; }\n}\n'],
    ['a.rs', 'struct A;\nimpl A {\n    pub fn grace(&self) {}\n}\n'],
    ['a.ts', 'class A {\n  grace: Period = () => 1;\n}\n'],
  ])('finds a member in %s before a file that only mentions it', async (path, text) => {
    const { code, project } = await shop({ [path]: text, 'grace.ts': '// grace, grace and grace\n' });
    expect((await code.search({ project, query: 'grace' })).items.map((hit) => hit.path)).toEqual([path, 'grace.ts']);
  });

  it('ranks several words, omits weak matches and lists the missing words', async () => {
    const { code, project } = await shop();
    expect(placesOf(await code.search({ project, query: 'items discount' }))).toEqual(['src/cart.ts:4']);
    const missed = await code.search({ project, query: 'kafka partition total' });
    expect(missed).toMatchObject({ items: [], unmatched: ['kafka', 'partition'] });
    expect(missed.text).toContain('No file in scope mentions: kafka, partition.');
    expect((await code.search({ project, query: 'emptyCarf' })).text).toContain('Did you mean src/cart.ts:emptyCart?');
    expect(placesOf(await code.search({ project, query: 'total', include: ['tools'] }))).toEqual(['tools/sum.pl:1']);
    await expect(code.search({ project, query: 'total', include: ['lib'] })).rejects.toThrow('matches lib');
    await expect(code.search({ project, query: ' ' })).rejects.toMatchObject({ code: 'invalid_input' });
  });
});

describe('code.outline', () => {
  it('lists symbols, and says why a file has none', async () => {
    const { code, project } = await shop({ '.env': 'A=1\n' });
    const { items } = await code.outline({ project, path: 'src/cart.ts' });
    expect(items.map(({ symbol, kind, startLine, endLine }) => `${kind} ${symbol} ${startLine}-${endLine}`)).toEqual([
      'class Cart 1-6',
      'field Cart.items 2-2',
      'method Cart.total 3-5',
      'function emptyCart 7-9',
    ]);
    expect((await code.outline({ project, path: 'tools/sum.pl' })).notes).toEqual([
      expect.stringContaining('Docket does not parse Perl'),
    ]);
    const failure = (path) => code.outline({ project, path }).catch((error) => error);
    expect(await failure('cart.js')).toMatchObject({ code: 'not_found', hint: expect.stringContaining('src/cart.ts') });
    expect(await failure('src')).toMatchObject({ code: 'invalid_input', message: expect.stringContaining('folder') });
    expect(await failure('.env')).toMatchObject({ code: 'forbidden' });
    expect(await failure('../other.ts')).toMatchObject({ code: 'invalid_input' });
  });
});

describe('code.references', () => {
  it('lists certain references first, and reports files that it cannot resolve', async () => {
    const { code, project } = await shop({ 'src/lib.min.js': 'total()' });
    const result = await code.references({ project, symbol: 'Cart.total' });
    expect(result).toMatchObject({
      total: 3,
      totalCertain: 1,
      items: [
        { path: 'src/app.ts', line: 4, certain: true, symbol: 'pay', text: 'return cart.total(1) + cart.total(2);' },
        { path: 'src/app.ts', line: 3, certain: false },
        { path: 'tools/sum.pl', line: 1, certain: false, relation: 'mention' },
      ],
      notes: [expect.stringContaining('README.md'), expect.stringContaining('1 generated')],
    });
    const scoped = await code.references({ project, symbol: 'Cart.total', include: ['src/app.ts'] });
    expect([scoped.total, scoped.totalCertain, scoped.notes[0]]).toEqual([2, 1, '1 more is outside the given paths.']);
    await expect(code.references({ project, symbol: 'total' })).rejects.toMatchObject({
      details: { choices: ['src/cart.ts:Cart.total', 'src/report.ts:Report.total'] },
    });
  });

  it('never truncates a page, and sees an edit', async () => {
    const calls = (count) =>
      `import { emptyCart } from './cart';\n${`emptyCart(${'1, '.repeat(90)});\n`.repeat(count)}`;
    const { code, project } = await shop({ 'src/many.ts': calls(299) });
    const { items, text, total } = await code.references({ project, symbol: 'emptyCart', limit: 1000 });
    expect([total, items.length, text.match(/^src\/many/gm).length]).toEqual([300, 300, 300]);
    expect(items[1].text).toMatch(/^emptyCart\(.{190}…$/);
    writeFiles(project, { 'src/many.ts': calls(2) });
    expect((await code.references({ project, symbol: 'emptyCart' })).total).toBe(3);
  });
});

describe('a scope that matches nothing', () => {
  it('gets suggestions of similar paths, but never a forbidden one', async () => {
    const { code, project } = await shop({ 'keys/site.pem': 'x\n' });
    const include = ['src', 'tols/**', 'key', 'src/*.rs'];
    const notes = ['tols/**. Did you mean tools?', 'key.', 'src/*.rs.'].map((end) => `No file in scope matches ${end}`);
    expect((await code.search({ project, query: 'total', include })).notes).toEqual(notes);
    expect((await code.references({ project, symbol: 'emptyCart', include })).notes).toEqual(notes);
  });
});

describe('an inherited method', () => {
  it('is found by the name of a subclass', async () => {
    const { code, owner, project } = await shop({
      'src/gift.ts':
        "import { Cart } from './cart';\nclass Basket extends Cart {}\nexport class Gift extends Basket {}\n",
    });
    for (const symbol of ['Gift.total', 'src/gift.ts:Gift.total']) {
      const { definitions } = await code.references({ project, symbol });
      expect(definitions).toMatchObject([{ path: 'src/cart.ts', symbol: 'Cart.total' }]);
    }
    expect(placesOf(await code.search({ project, query: 'Gift.total' }))).toEqual(['src/cart.ts:3']);
    await expect(owner.context.build({ project, target: 'Report.items' })).rejects.toMatchObject({ code: 'not_found' });
  });
});

describe('line ranges', () => {
  it('returns only those lines, and refuses an invalid range', async () => {
    const { agent, project } = await shop({ 'notes:2': 'one\ntwo\nthree\n' });
    const build = (...files) => agent.context.build({ project, files });
    const rangesOf = async (...files) =>
      (await build(...files)).items.map(({ path, startLine, endLine }) => `${path} ${startLine}-${endLine}`);
    expect((await build('src/cart.ts:4')).parts[0].body).toBe('    return this.items.length - discount;');
    expect(await rangesOf('src/cart.ts:2-4', 'src/cart.ts:3-5', 'src/cart.ts:8-')).toEqual([
      'src/cart.ts 2-5',
      'src/cart.ts 8-9',
    ]);
    expect(await rangesOf('src/cart.ts:3-4', 'src/cart.ts')).toEqual(['src/cart.ts 1-9']);
    expect([await rangesOf('notes:2'), await rangesOf('notes:2:3')]).toEqual([['notes:2 1-3'], ['notes:2 3-3']]);
    expect((await build('src/cart.ts:7-90')).receipt.notes).toEqual([
      'src/cart.ts has 9 lines, so the range ends there.',
    ]);
    await expect(build('src/cart.ts:10-12')).rejects.toThrow('has 9 lines, so there is no line 10');
    await expect(build('src/cart.ts:5-3')).rejects.toThrow('ends before it starts');
    await expect(build('src/cart.ts:0-3')).rejects.toThrow('lines count from 1');
    await expect(build('src/*.ts:1-3')).rejects.toThrow('is a glob');
  });

  it('masks a secret that crosses the edge of the range', async () => {
    const { pem, lines } = privateKey(6);
    const { agent, project } = await shop({ 'key.ts': `// The key\nconst key = \`${pem}\`;\nuse(key);\n` });
    for (const range of ['1-4', '4-5', '5-10']) {
      const { text } = await agent.context.build({ project, files: [`key.ts:${range}`] });
      expect([text.includes('[REDACTED:'), lines.some((line) => text.includes(line))]).toEqual([true, false]);
    }
  });
});

describe('every page', () => {
  it('is masked, and is a packet that lineage finds', async () => {
    const [token, secret] = [githubToken(), password()];
    const path = `src/${token}.ts`;
    const { code, owner, project, home } = await shop({
      [path]: `import { emptyCart } from './cart';\nfunction ${token}() {\n  const password = '${secret}'; emptyCart();\n}\n`,
    });
    const pages = [
      await code.search({ project, query: 'emptyCart' }),
      await code.search({ project, query: 'password emptyCart' }),
      await code.references({ project, symbol: 'emptyCart' }),
    ];
    writeFiles(project, { 'src/b.ts': `function ${token}() {}\n` });
    pages.push(await code.outline({ project, path: 'src/b.ts' }));
    for (const page of pages) {
      expect(page.text).toContain('[REDACTED');
      expect((await owner.context.get(page.packetId)).text).toBe(page.text);
    }
    for (const hidden of [token, secret]) {
      expect([JSON.stringify(pages).includes(hidden), bytesUnder(home).includes(hidden)]).toEqual([false, false]);
    }
    expect(JSON.stringify(await owner.lineage.impact('file:src/cart.ts'))).toContain(pages[2].packetId);
  });

  it('obeys localOnly paths and the rules of a nested docket.yaml', async () => {
    const { code, owner, agent, project } = await shop({
      'docket.yaml': 'localOnly: [src/app.ts]',
      'tools/docket.yaml': 'redaction: { values: [moonshot] }',
      'tools/sum.pl': 'print total("moonshot");\n',
    });
    const { text, notes } = await code.references({ project, symbol: 'Cart.total' });
    expect(text).not.toMatch(/app\.ts|moonshot/);
    expect(notes.join()).toContain('1 localOnly');
    await expect(code.search({ project, query: 'pay', local: true })).rejects.toMatchObject({ code: 'forbidden' });
    const local = await owner.code.search({ project, query: 'pay', local: true });
    expect(placesOf(local)).toEqual(['src/app.ts:2']);
    await expect(agent.context.get(local.packetId)).rejects.toMatchObject({ code: 'forbidden' });
  });

  it('keeps a path or a line with control characters on one line', async () => {
    const { code, project } = await shop({ 'a\nsrc/fake.ts': 'const wombat = "\u001b[2J\u2028x";\n' });
    const { items, text } = await code.search({ project, query: 'wombat' });
    expect(items[0].path).toBe('a\nsrc/fake.ts');
    expect(text).toContain('\na\\u{a}src/fake.ts:1 wombat | const wombat = "\\u{1b}[2J\\u{2028}x";\n');
  });

  it('is served over HTTP, from registered projects only', async () => {
    const projects = { shop: { path: folderWith(SHOP), profiles: 'ana' } };
    const { as } = await serving({ config: { server: { projects } } });
    const request = await as('agent');
    for (const [route, input, total] of [
      ['search', { query: 'emptyCart' }, 1],
      ['outline', { path: 'src/cart.ts' }, 4],
      ['references', { symbol: 'Cart.total' }, 3],
    ]) {
      const post = (project) => request(`POST /v1/code/${route}`, { ...input, project });
      expect([(await post('shop')).body.items.length, (await post(folderWith(SHOP))).status]).toEqual([total, 403]);
    }
  });

  it('is printed by the command line', async () => {
    const docket = cliIn(folderWith(SHOP));
    expect((await docket(['search', 'emptyCart'])).stdout).toBe(
      'src/cart.ts:7-9 emptyCart | 7: export function emptyCart() {\n',
    );
    expect((await docket.json(['outline', 'src/cart.ts'])).total).toBe(4);
    expect((await docket(['refs', 'Cart.total', '--limit', '1'])).stdout).toMatch(
      /Certain:\nsrc\/app\.ts:4 pay \|.*\n.*cursor "1"/,
    );
    expect(await docket(['refs', 'total'])).toMatchObject({ code: 2, stderr: expect.stringContaining('Report.total') });
    expect((await docket(['context', '--file', 'src/cart.ts:7-9'])).stdout).toContain('## src/cart.ts:7-9');
  });
});

describe('a query as people type it', () => {
  const store = (verb) =>
    `export function ${verb}User(id) {\n  if (!id) throw new Error('unable to ${verb} user');\n}\n`;
  const files = {
    ...Object.fromEntries(
      Array.from({ length: 35 }, (_, at) => [`user/${at}.ts`, `// fetch a user, if unable\n${store('save')}`]),
    ),
    'z.ts': `${'// other words\n'.repeat(50)}${store('fetch')}`,
    'huge.ts': `walrus(${'1, '.repeat(400_000)});\n`,
  };

  it('finds an exact message first, whichever files rank best, and each of several names', async () => {
    const { code } = (await setUp()).owner;
    const project = folderWith(files);
    for (const query of ['unable to fetch user', '"Unable to fetch user"']) {
      expect(placesOf(await code.search({ project, query }))[0]).toBe('z.ts:52');
    }
    const { items } = await code.search({ project, query: 'saveUser|fetchUser', limit: 2 });
    expect(items.map(({ symbol }) => symbol)).toEqual(['saveUser', 'fetchUser']);
  });

  it('says when a file is too large to search or to read', async () => {
    const { code, context } = (await setUp()).owner;
    const project = folderWith(files);
    expect((await code.search({ project, query: 'walrus' })).notes.join()).toContain('maxFileBytes: huge.ts');
    await expect(context.build({ project, files: ['huge.ts:1-2'] })).rejects.toMatchObject({ code: 'limit_exceeded' });
  });
});
