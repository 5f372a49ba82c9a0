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
