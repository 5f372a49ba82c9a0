import { expect, test } from 'vitest';
import { readTree } from '../parsing.ts';
import { shapeOf } from './program-shape.ts';

/** Whether replacing the `|` with `added` leaves the program unchanged. */
async function isSame(path, text, added) {
  const shape = (source, docs?) => readTree(path, source, (root) => shapeOf(root, source, docs));
  const start = text.indexOf('|');
  const after = await shape(text.replace('|', added), [{ start, end: start + added.length }]);
  return after === (await shape(text.replace('|', '')));
}

test.each([
  ['a.ts', '|f()', '/** Doc. */\n', true],
  ['a.ts', '|f()', '/** Doc. */ g(); /* */\n', false],
  ['a.ts', 'const a = `\n|`', '/** Doc. */\n', false],
  ['a.js', 'function f() { return |1 }', '/**\n */\n', false],
  ['a.py', 'def f():\n|  pass', '  """Doc."""\n', true],
  ['a.py', 'def f():\n|  pass', '  """Doc."""; g(); """"""\n', false],
  ['a.py', "a = '''\\n\n|'''", '"""Doc."""\n', false],
])('%s: %j with %j is the same program: %s', async (path, text, added, expected) => {
  expect(await isSame(path, text, added)).toBe(expected);
});
