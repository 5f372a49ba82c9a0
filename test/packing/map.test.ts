import { expect, test } from 'vitest';
import { githubToken } from '../support/credentials.ts';
import { bytesUnder, pathsOf, reasonFor, referenceCount, setUp } from '../support/docket.ts';
import { folderWith } from '../support/scratch.ts';

const route = (name) =>
  `import { Store } from '../store.ts';\n\nexport function list${name}(store: Store): string[] {\n  return store.load('${name}');\n}\n`;

const SHOP = {
  'README.md':
    '<p align="center"><img src="logo.png"></p>\n\n# Shop\n\n[![CI](https://ci.invalid/b.svg)](https://ci.invalid)\n\nShop sells [tea](https://tea.invalid) by post.\n\n## License\n\nAll rights reserved.\n',
  'package.json': JSON.stringify({
    name: 'shop',
    bin: { shop: 'dist/run.js' },
    dependencies: { hono: '4' },
    devDependencies: { prettier: '3' },
  }),
  'src/run.ts': "import { listOrders } from './routes/Orders.ts';\n\nlistOrders(undefined);\n",
  'src/store.ts':
    "export class Store {\n  load(\n    table: string, // its name\n  ): string[] {\n    return ['body of load'];\n  }\n}\n",
  'src/authentication.ts': 'export function checkLogin(user: string): boolean {\n  return user !== "";\n}\n',
  ...Object.fromEntries(
    ['Orders', 'Carts', 'Teas', 'Prices', 'Parcels'].map((name) => [`src/routes/${name}.ts`, route(name)]),
  ),
  'test/fixtures/overview.ts': 'export function overview() {}\n',
  '.github/workflows/overview.yml': 'name: overview\n',
};

const signatureFiles = (packet) => packet.items.filter(({ symbols }) => symbols).map(({ path }) => path);

test('a map has the README, the manifest, the entry points and the most used symbols first', async () => {
  const { owner } = await setUp();
  const project = folderWith(SHOP);
  const packet = await owner.context.build({ project, map: true });
  expect(packet.text).toContain('# Shop\nShop sells tea by post.\n```');
  expect(packet.text).toContain('dependencies: hono');
  expect(packet.text).toContain('src/run.ts (program)');
  expect(packet.text).toContain('1: export class Store\n  2: load(table: string): string[]\n');
  expect(packet.text).not.toMatch(/logo|ci\.invalid|prettier|body of load|overview/);
  expect(signatureFiles(packet)[0]).toBe('src/store.ts');
  expect((await owner.context.build({ project, map: true })).hash).toBe(packet.hash);
});

test.each(['markdown', 'xml'])('a map in %s fits every budget', async (format) => {
  const { owner } = await setUp();
  const project = folderWith(SHOP);
  for (const maxTokens of [1, 60, 120, 200, 300, 50_000]) {
    const packet = await owner.context.build({ project, map: true, maxTokens, format });
    expect(referenceCount(packet.text)).toBeLessThanOrEqual(maxTokens);
    if (maxTokens >= 200) expect(packet.text).toContain('class Store');
    if (maxTokens === 120) expect(packet.receipt.leftOut.budget).toBeGreaterThan(0);
  }
});

test('a request for an overview gets the map, and a task that only has the word does not', async () => {
  const { owner } = await setUp();
  const project = folderWith(SHOP);
  const build = (summary, more = {}) => owner.context.build({ project, summary, ...more });
  const isMap = ({ items }) => items.some(({ kind }) => kind === 'map');
  for (const summary of [
    'give me an overview',
    'What is this project?',
    'how is this codebase structured?',
    'explain the architecture',
    'where do I start',
    "I'm new here. Can you give me a high-level overview of this repo, please?",
    'What does this repo do and how is it organized?',
  ]) {
    const packet = await build(summary);
    expect([summary, isMap(packet), packet.receipt.unmatched]).toEqual([summary, true, []]);
  }
  for (const summary of [
    'overview page shows the wrong total',
    'the overview of orders is missing a total',
    'add an overview of parcels',
    'where do I start the server?',
    'explain the structure of a parcel',
  ]) {
    expect([summary, isMap(await build(summary))]).toEqual([summary, false]);
  }
  expect(isMap(await build('give me an overview', { map: false }))).toBe(false);
  expect(isMap(await build('give me an overview', { files: ['src/store.ts'] }))).toBe(false);
});

test('a map favours the files that its task is about, and reports the words that the project lacks', async () => {
  const { owner } = await setUp();
  const project = folderWith(SHOP);
  const first = async (task) => signatureFiles(await owner.context.build({ project, ...task }))[0];
  expect(await first({ summary: 'overview of the auth code' })).toBe('src/authentication.ts');
  expect(await first({ summary: 'parcels are listed twice', map: true })).toBe('src/routes/Parcels.ts');
  const { receipt } = await owner.context.build({ project, summary: 'give me an overview of the kafka code' });
  expect(receipt.unmatched).toEqual(['kafka']);
});

test('a map is redacted, and keeps forbidden and localOnly files out', async () => {
  const { owner, home } = await setUp({ config: { forbidden: ['src/store.ts'], localOnly: ['src/routes/**'] } });
  const token = githubToken();
  const project = folderWith({
    ...SHOP,
    'README.md': `Log in with ${token}\n`,
    'src/client.ts': `export function connect(token = '${token}') {\n  return token;\n}\n`,
  });
  const packet = await owner.context.build({ project, map: true });
  expect(packet.text).toContain("connect(token = '[REDACTED:");
  expect(packet.text).not.toMatch(/Store|routes/);
  expect(bytesUnder(home).includes(token.slice(0, 20))).toBe(false);
  expect(reasonFor(packet, 'src/store.ts')).toBe('forbidden_path');
  const local = await owner.context.build({ project, map: true, local: true });
  expect(pathsOf(local)).toContain('src/routes/Teas.ts');
  expect(local.receipt.localOnly).toBe(true);
});

test('a map reads the manifests and the imports of other languages', async () => {
  const { owner } = await setUp();
  const project = folderWith({
    'go.mod':
      'module feeds.invalid/app\n\nrequire (\n\tgithub.com/lib/pq v1.0.0\n\tgolang.org/x/sys v1.0.0 // indirect\n)\n',
    'Cargo.toml': '[package]\nname = "feeds"\n\n[dependencies]\nserde = "1"\n\n[dev-dependencies]\ninsta = "1"\n',
    'pyproject.toml': '[project]\nname = "feeds-py"\ndependencies = [\n  "httpx[cli]>=1",\n  "anyio",\n]\n',
    'main.go': 'package main\n\nimport "feeds.invalid/app/used"\n\nfunc main() {\n\tused.Open()\n}\n',
    'idle/idle.go': 'package idle\n\nfunc Open() {\n}\n',
    'used/used.go': 'package used\n\nfunc Open() {\n}\n',
  });
  const packet = await owner.context.build({ project, map: true });
  for (const line of ['require: github.com/lib/pq', 'dependencies: serde', 'dependencies: httpx, anyio']) {
    expect(packet.text).toContain(`${line}\n`);
  }
  expect(signatureFiles(packet)).toEqual(['used/used.go', 'main.go', 'idle/idle.go']);
});

test('a map shows an entry point that only re-exports, and favours what it re-exports', async () => {
  const { owner } = await setUp();
  const project = folderWith({
    'src/index.ts': "export * from './tea/index.ts';\nexport { pour as serve } from './pour.ts';\n",
    'src/tea/index.ts': "export * from './steep.ts';\n",
    'src/tea/steep.ts': 'export function steep() {}\n',
    'src/pour.ts': "import { rinse } from './a.ts';\nexport function pour() {\n  rinse();\n}\n",
    'src/a.ts': 'export function rinse() {}\n',
    'kettle/__init__.py': 'import os\nfrom .boil import boil\n',
    'kettle/boil.py': 'def boil(): pass\n',
  });
  const packet = await owner.context.build({ project, map: true });
  expect(packet.text).toContain('## src/index.ts\n```\nre-exports all of ./tea/index.ts, serve\n');
  expect(packet.text).toContain('re-exports boil\n');
  expect(signatureFiles(packet).slice(-2)).toEqual(['src/tea/steep.ts', 'src/a.ts']);
});
