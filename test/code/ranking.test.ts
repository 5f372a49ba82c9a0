import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { pathsOf, setUp } from '../support/docket.ts';
import { folderWith } from '../support/scratch.ts';

const routine = (name, body) => `def ${name}(value):\n${'    value = value + 1\n'.repeat(12)}    ${body}\n\n\n`;

const project = () =>
  folderWith({
    'shop/cookies.py': routine('parse_cookie', 'return value or None  # drop empty') + routine('sign', 'return 1'),
    'shop/orders.py': ['place', 'cancel', 'refund', 'archive']
      .map((name) => routine(`${name}_order`, 'return value'))
      .join(''),
    'tests/test_cookies.py': routine('test_parse_cookie', 'assert parse_cookie("") is None  # empty cookie'),
    'docs/cookies.md': '# Cookies\n\nAn empty cookie is dropped when it is parsed.\n',
    'docs/install.md': '# Install\n\nUse the wheel for your platform.\n',
  });

async function first(summary, task) {
  const { owner } = await setUp();
  return (await owner.context.build({ summary, project: project(), ...task })).items[0];
}

test.each([
  ['empty cookies are dropped', 'shop/cookies.py'],
  ['the test for empty cookies fails', 'tests/test_cookies.py'],
  ['update the docs on empty cookies', 'docs/cookies.md'],
  ['which wheel for my platform?', 'docs/install.md'],
])('"%s" starts with %s', async (summary, path) => {
  expect((await first(summary)).path).toBe(path);
});

test('a tight budget goes to the symbol that the task names, and the reason says so', async () => {
  expect(await first('`refund_order` is wrong', { maxTokens: 150 })).toMatchObject({
    symbols: ['refund_order'],
    reason: expect.stringContaining('defines refund_order'),
  });
});

test('a stack frame leads to its line', async () => {
  const trace = 'It crashes\nFile "/srv/app/shop/orders.py", line 55';
  expect((await first(trace, { maxTokens: 160 })).symbols).toEqual(['archive_order']);
});

test('a task that matches nothing gets no code, and a note', async () => {
  const { owner } = await setUp();
  const packet = await owner.context.build({ summary: 'zeppelin', project: project() });
  expect(pathsOf(packet)).toEqual([]);
  expect(packet.receipt.notes).toContain('No file in scope shares a word with the task.');
});

test('a licence header is left out, unless the task is about it', async () => {
  const { owner } = await setUp();
  const header = '/*\n * Copyright The Shop.\n * Licensed to all.\n */\n';
  const project = folderWith({ 'Cart.java': `${header}import shop.Coupon;\n\nclass Cart {}\n` });
  expect((await owner.context.build({ summary: 'coupon', project })).items[0].startLine).toBe(5);
  expect((await owner.context.build({ summary: 'update the copyright', project })).items[0].startLine).toBe(1);
});

test('a long doc comment comes with what it documents', async () => {
  const { owner } = await setUp();
  const project = folderWith({
    'lock.rs': `${'/// Guards against a stale record.\n'.repeat(15)}fn optimistic() {\n}\n`,
  });
  const { text } = await owner.context.build({ summary: 'what guards against stale records?', project });
  expect(text).toContain('fn optimistic() {\n}');
});

test('a guessed encoding and a language that is not parsed are on the receipt of a packet that shows the file', async () => {
  const { owner } = await setUp();
  const comment = '/* 注文の合計を計算します。割引がある場合は、それを引きます。 */';
  const project = folderWith({
    'total.c': iconv.encode(`${comment}\nint total(void) { return 1; }\n`, 'Shift_JIS'),
    'Refund.hs': 'refund :: Int\nrefund = 1\n',
  });
  const total = await owner.context.build({ summary: 'total', project });
  expect(total.text).toContain(comment);
  expect(total.receipt.notes).toEqual(['total.c was read as Shift_JIS, which is a guess from its bytes.']);
  const { receipt } = await owner.context.build({ summary: 'refund', project });
  expect(receipt.notes).toEqual([expect.stringMatching(/^Refund.hs .* Docket does not parse Haskell/)]);
});
