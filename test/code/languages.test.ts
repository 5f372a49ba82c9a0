import { describe, expect, test } from 'vitest';
import { SourceFile } from '../../src/code/index.ts';
import { syntaxProblem } from '../../src/editing/edits/syntax-problem.ts';

const outline = async (path, text) =>
  (await new SourceFile(path, text).symbols()).map(
    ({ kind, qualifiedName, start, end }) => `${kind} ${qualifiedName} ${start}-${end}`,
  );

test.each([
  [
    'a.kt',
    'class Cart(val id: Int, plain: Int) {\n  /** Adds. */\n  fun add() {\n    val n = 1\n  }\n}\n\nfun Cart.clear() = 0\ninterface Store\n',
    ['class Cart 1-6', 'field Cart.id 1-1', 'method Cart.add 2-5', 'method Cart.clear 8-8', 'interface Store 9-9'],
  ],
  [
    'a.swift',
    'struct Cart {\n  var id = 1\n  init() {}\n}\nextension Cart {\n  var size: Int { 1 }\n}\n',
    [
      'struct Cart 1-4',
      'field Cart.id 2-2',
      'constructor Cart.init 3-3',
      'extension Cart 5-7',
      'property Cart.size 6-6',
    ],
  ],
  [
    'a.scala',
    'trait Store\nobject Cart:\n  val id = 1\n  def add(n: Int) =\n    n\n\nclass Bill\n',
    ['interface Store 1-1', 'class Cart 2-5', 'field Cart.id 3-3', 'method Cart.add 4-5', 'class Bill 7-7'],
  ],
  [
    'a.ex',
    'defmodule Shop.Cart do\n  defstruct [:id]\n\n  @doc """\n  Adds.\n  """\n  def add(n) when n > 0 do\n    n\n  end\nend\n',
    ['module Shop.Cart 1-10', 'field Shop.Cart.id 2-2', 'function Shop.Cart.add 4-9'],
  ],
  [
    'a.dart',
    'class Cart {\n  final int id;\n  void add() {\n  }\n}\nvoid main() {\n  var n = 1;\n}\n',
    ['class Cart 1-5', 'field Cart.id 2-2', 'method Cart.add 3-4', 'function main 6-8'],
  ],
  [
    'a.lua',
    'local M = {}\n-- Adds.\nfunction M:add()\nend\nlocal free = function() end\n',
    ['constant M 1-1', 'method M.add 2-4', 'function free 5-5'],
  ],
  ['a.sh', 'LIMIT=3\n# Logs.\nlog() {\n  local n=1\n}\n', ['constant LIMIT 1-1', 'function log 2-5']],
  [
    'a.zig',
    'const std = @import("std");\npub const Cart = struct {\n    id: u8,\n    fn add() void {}\n};\n',
    ['struct Cart 2-5', 'field Cart.id 3-3', 'method Cart.add 4-4'],
  ],
  [
    'a.tf',
    'variable "region" {}\nresource "aws_vpc" "main" {\n  tags {}\n}\nlocals {\n  zone = 1\n}\n',
    ['block var.region 1-1', 'block aws_vpc.main 2-4', 'constant local.zone 6-6'],
  ],
  [
    'a.vue',
    '<template>é🙂</template>\n<!-- <script>function no() {}</script> -->\n<script>\nfunction one() {}\n</script>\n<script setup lang="ts" generic="T extends A<B>">\nfunction two<T>(n: T) {\n}\n</script>\n',
    ['function one 4-4', 'function two 7-8'],
  ],
  [
    'a.svelte',
    '<p>{count}</p>\r\n<script lang="ts">\r\n  function add(): void {}\r\n</script>\r\n',
    ['function add 3-3'],
  ],
  [
    'a.go',
    'package a\ntype Config struct {\n\t// In seconds.\n\tTimeout, Delay int\n}\n',
    ['struct Config 2-5', 'field Config.Timeout 3-4', 'field Config.Delay 4-4'],
  ],
  [
    'a.py',
    'class Cart:\n    limit: int = 3\n    def __init__(self):\n        self.id = 1\n        self.id = 2\n',
    ['class Cart 1-5', 'field Cart.limit 2-2', 'constructor Cart.__init__ 3-5', 'field Cart.id 4-4'],
  ],
  [
    'a.c',
    'typedef struct {\n  int id;\n} cart_t;\n#define LIMIT 3\nint add(cart_t *cart);\n',
    ['struct cart_t 1-3', 'field cart_t.id 2-2', 'macro LIMIT 4-4', 'function add 5-5'],
  ],
  [
    'a.ts',
    'interface Route {\n  <A>(a: A): Map<A, A>\n  // Two.\n  <A, B>(a: A, b: B): A\n}\nexport type Last = 1\n',
    ['interface Route 1-5', 'type Last 6-6'],
  ],
])('finds the symbols of %s, with their kinds', async (path, text, expected) => {
  expect(await outline(path, text)).toEqual(expected);
});

test('chunks are not cut at fields', async () => {
  const fields = Array.from({ length: 100 }, (_, at) => `\tField${at} int\n`).join('');
  const chunks = await new SourceFile('a.go', `type Config struct {\n${fields}}\n`).chunks();
  expect(chunks.map(({ symbols }) => symbols.map(({ name }) => name))).toEqual([['Config'], ['Config']]);
});

test('a code file reports why it has no symbols, and other files do not', async () => {
  const why = (path, text = 'a') => new SourceFile(path, text).whyUnparsed();
  expect(await why('Main.hs')).toBe('Docket does not parse Haskell');
  // The Ruby grammar fails an assertion on a heredoc with so long a name.
  expect(await why('a.rb', `<<${'E'.repeat(256)}\nx\n`)).toBe('the parser gave up on it');
  for (const path of ['a.rb', 'a.md', 'a.yaml', 'a.csv', 'LICENSE']) expect(await why(path)).toBeUndefined();
});

test('an edit is not refused because of an incomplete grammar', async () => {
  expect(await syntaxProblem('a.kt', '', 'context(log: Log)\nfun run() = $$"""$$a"""\n')).toBeUndefined();
  expect(await syntaxProblem('a.py', '', '# One.\n# Two.\ndef run(:\n')).toMatch(/at line 3$/);
});

describe('text that is slow to parse', () => {
  test.each(['', '    '])('thousands of commented-out lines after a Python function', async (indent) => {
    const comments = `${indent}# value = compute("""text""")\n\n`.repeat(20_000);
    const text = `def first():\n    return 1\n${comments}def last():\n    pass\n`;
    expect((await outline('a.py', text)).at(-1)).toBe('function last 40003-40004');
    expect(await syntaxProblem('a.py', '', text)).toBeUndefined();
  });

  test('lines that look like comments in a Python string stay in it', async () => {
    expect(await outline('a.py', 'A = """\n# one\n# two"""\n# three\ndef last(): pass\n')).toEqual([
      'constant A 1-3',
      'function last 4-5',
    ]);
  });

  test.each([
    ['a.ts', (name) => `function ${name}() {\n`],
    ['a.dart', (name) => `void ${name}() {\n`],
    ['a.kt', (name) => `fun ${name}() {\n`],
  ])('deeply nested functions in %s', async (path, opening) => {
    const depth = 5000;
    const text = Array.from({ length: depth }, (_, at) => opening(`f${at}`)).join('') + '}\n'.repeat(depth);
    const symbols = await new SourceFile(path, text).symbols();
    expect(symbols).toHaveLength(depth);
    const { name, start, end, parent } = symbols.at(-1);
    expect([name, start, end, parent.name]).toEqual(['f4999', depth, depth + 1, 'f4998']);
  });
});
