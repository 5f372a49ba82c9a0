import { expect, test } from 'vitest';
import { cliIn, setUp } from '../support/docket.ts';
import { folderWith } from '../support/scratch.ts';

const filler = (count) => Array.from({ length: count }, (_, at) => `  const step${at} = ${at} * 2;\n`).join('');
const build = async (files, task) => (await setUp()).owner.context.build({ project: folderWith(files), ...task });
const related = ({ items }) => items.filter(({ score }) => score > 0.9).map(({ path, reason }) => `${path}: ${reason}`);

const shop = {
  'cart.ts': `import { round } from './money';\nimport type { Tax } from './tax';\nexport function total(tax: Tax) {\n  return round(1);\n}\n`,
  'money.ts': `export function round(amount: number) {\n${filler(40)}}\n`,
  'tax.ts': 'export interface Tax {\n  rate: number;\n}\n',
  'checkout.ts': `import { total } from './cart';\nexport function checkout() {\n${filler(40)}  return total(vat);\n}\n`,
};

test('a target brings its callees, its callers and the types that it uses', async () => {
  expect(related(await build(shop, { target: 'total' }))).toEqual([
    'cart.ts: the target',
    'money.ts: called by total',
    'checkout.ts: calls total',
    'tax.ts: a type used by total',
  ]);
});

test('a target brings its overrides', async () => {
  const files = {
    'auth.py': 'class Auth:\n    def flow(self): pass\n',
    'basic.py': 'from auth import Auth\nclass Basic(Auth):\n    def flow(self): pass\n',
  };
  expect(related(await build(files, { target: 'Auth.flow' }))).toContain('basic.py: overrides Auth.flow');
});

test('under a tight budget a caller is reduced to its signature and its call', async () => {
  const { text, receipt } = await build(shop, { target: 'total', maxTokens: 250 });
  for (const line of ['export function checkout() {', 'return total(vat);', 'export function round(']) {
    expect(text).toContain(line);
  }
  expect(text).not.toContain('step20');
  expect(receipt.excluded).toContainEqual(expect.objectContaining({ path: 'checkout.ts', reason: 'budget' }));
});

test('every caller is offered, however many there are', async () => {
  const callers = Array.from({ length: 70 }, (_, at) => [
    `c${at}.py`,
    `from pay import pay\ndef c${at}():\n    pay()\n`,
  ]);
  const packet = await build(
    { ...Object.fromEntries(callers), 'pay.py': 'def pay(): pass\n' },
    { target: 'pay', maxItems: 200 },
  );
  expect(related(packet).filter((item) => item.endsWith('calls pay'))).toHaveLength(70);
});

test('a name-only match is marked as such, and is only counted if nothing suggests the class', async () => {
  const packet = await build(
    {
      'client.py': 'class HttpClient:\n    def send(self): pass\n',
      'named.py': 'def get(client):\n    client.send()\n',
      'sure.py': 'from client import HttpClient\ndef post():\n    HttpClient().send()\n',
      'other.py': 'def step(generator, send):\n    generator.send(1)\n    send(2)\n',
    },
    { target: 'HttpClient.send' },
  );
  expect(related(packet).slice(1)).toEqual([
    'sure.py: calls HttpClient.send',
    'named.py: calls HttpClient.send (by name only)',
  ]);
  expect(packet.receipt.notes).toContain(
    'Not shown as callers: 1 other line uses the name send with no sign of meaning HttpClient.send.',
  );
});

test('a file outside the scope is not used, even when the target imports it', async () => {
  const packet = await build(shop, { target: 'total', exclude: ['money.ts', 'checkout.ts'] });
  expect(related(packet)).toEqual(['cart.ts: the target', 'tax.ts: a type used by total']);
});

test('a field and a function in a Svelte file can be targets', async () => {
  const files = {
    'conf.go': 'package conf\ntype Config struct {\n\tTimeout int\n}\n',
    'wait.go': 'package conf\nfunc wait(c Config) int { return c.Timeout }\n',
    'App.svelte': `<script>\n  function increment() {}\n</script>\n${'<br>\n'.repeat(20)}<button on:click={increment} />\n`,
  };
  expect(related(await build(files, { target: 'Config.Timeout' }))).toEqual([
    'conf.go: the target',
    'wait.go: uses Config.Timeout',
  ]);
  expect(related(await build(files, { target: 'increment', summary: 'Simplify' }))).toEqual([
    'App.svelte: the target',
    'App.svelte: uses increment',
  ]);
});

test('a name in an unparsed language is not reported as undefined', async () => {
  await expect(build({ 'Main.hs': 'quickSort [] = []\n' }, { target: 'quickSort' })).rejects.toThrow(
    'Docket cannot tell where the target "quickSort" is defined. It is mentioned in Main.hs (Docket does not parse Haskell)',
  );
});

test('a file that the parser gave up on is named as a possible caller', async () => {
  const files = { 'a.rb': 'def pay\nend\n', 'b.rb': `pay\n<<${'E'.repeat(256)}\nx\n` };
  expect((await build(files, { target: 'pay' })).receipt.notes).toContain(
    'Callers of pay may be missing from b.rb (the parser gave up on it).',
  );
});

test('the built command finds the grammars that the build copies', async () => {
  const docket = cliIn(folderWith({ 'Cart.kt': 'class Cart {\n  fun add() {}\n}\n' }));
  const { items } = await docket.json(['context', '--target', 'Cart.add']);
  expect(items[0]).toMatchObject({ path: 'Cart.kt', reason: 'the target' });
});
