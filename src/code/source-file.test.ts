import { expect, test } from 'vitest';
import { redact } from '../redact/index.ts';
import { notebookAsScript } from './files/notebook.ts';
import { SourceFile } from './source-file.ts';

const outline = async (path, text) =>
  (await new SourceFile(path, text).symbols()).map(
    ({ qualifiedName, start, end }) => `${qualifiedName} ${start}-${end}`,
  );

test.each([
  [
    'a.ts',
    'interface Item {}\n/** Doc. */\nexport class Cart<T> {\n  add = () => {\n    const n = save<T>(1);\n  };\n}\nexport const LIMIT = 3;\n',
    ['Item 1-1', 'Cart 2-7', 'Cart.add 4-6', 'LIMIT 8-8'],
  ],
  [
    'a.tsx',
    'const Page = () => {\n  return <p onClick={save()}>é🙂</p>;\n};\nfunction last() {}\n',
    ['Page 1-3', 'last 4-4'],
  ],
  [
    'a.js',
    'Cart.prototype.add = function () {\n  this.store.save();\n};\nconst api = { get() {} };\n',
    ['Cart.add 1-3', 'api 4-4', 'api.get 4-4'],
  ],
  [
    'a.py',
    'class Cart:\n    @cached\n    def add(self):\n        self.save()\n\ndef free(): pass\n',
    ['Cart 1-4', 'Cart.add 2-4', 'free 6-6'],
  ],
  [
    'a.go',
    'package a\ntype Cart struct{}\n// Add adds.\nfunc (c *Cart[T]) Add() {\n\tc.save()\n}\n',
    ['Cart 2-2', 'Cart.Add 3-6'],
  ],
  [
    'a.rs',
    '#[derive(Debug)]\nstruct Cart;\nimpl<T> Add for Cart<T> {\n    fn add(&self) { db::save(); }\n}\n',
    ['Cart 1-2', 'Cart 3-5', 'Cart.add 4-4'],
  ],
  [
    'A.java',
    'class Cart {\n  Cart() {}\n  @Override\n  void add() { db.save(); }\n}\n',
    ['Cart 1-5', 'Cart.Cart 2-2', 'Cart.add 3-4'],
  ],
  [
    'A.cs',
    'namespace Shop;\nclass Cart {\n  int Size { get; }\n  void Add() { db.save(); }\n}\n',
    ['Cart 2-5', 'Cart.Size 3-3', 'Cart.Add 4-4'],
  ],
  [
    'a.cpp',
    'struct Item { int n; };\nItem *Cart::add(struct Item i) {\n  db->save();\n}\nint &at() {}\n',
    ['Item 1-1', 'Item.n 1-1', 'Cart.add 2-4', 'at 5-5'],
  ],
  [
    'a.rb',
    'module Shop\n  class Cart\n    def add\n      db.save(1)\n    end\n  end\nend\n',
    ['Shop 1-7', 'Shop.Cart 2-6', 'Shop.Cart.add 3-5'],
  ],
  [
    'a.php',
    '<?php\nclass Cart {\n  function add() { $this->save(); }\n}\nfunction free() {}\n',
    ['Cart 2-4', 'Cart.add 3-3', 'free 5-5'],
  ],
])('finds the symbols of %s', async (path, text, expected) => {
  expect(await outline(path, text)).toEqual(expected);
});

test('a syntax error does not hide the symbols after it', async () => {
  expect(await outline('a.ts', 'function good() {}\nconst = = ;\nfunction later() {}\n')).toContain('later 3-3');
});

test('Markdown is cut at headings, but not at those in fences or front matter', async () => {
  const text = '---\ntitle: x\n---\n# One\n```sh\n# comment\n```\n## Two\n\nThree\n=====\ntext\n';
  expect(await outline('a.md', text)).toEqual(['One 4-9', 'Two 8-9', 'Three 10-12']);
});

test('a notebook is read as its cells, without outputs', async () => {
  const cells = [
    { cell_type: 'markdown', source: '# Title' },
    { cell_type: 'code', source: ['a = 1\n', 'print(a)'], outputs: [{ text: ['printed'] }] },
  ];
  const script = notebookAsScript(JSON.stringify({ cells }));
  expect(script).toBe('# %% [markdown] cell 1\n# Title\n\n# %% cell 2\na = 1\nprint(a)\n');
  expect(await outline('a.ipynb', script)).toEqual(['cell 1 1-3', 'cell 2 4-6']);
});

test.each(['', '\n', 'a', 'a\r\nb\r\n', 'a\n\n'])('the full range of %j equals its lines joined', (text) => {
  const file = new SourceFile('a.txt', text);
  expect(file.maskedText(redact, { start: 1, end: Math.max(file.lines.length, 1) })).toBe(file.lines.join('\n'));
});
