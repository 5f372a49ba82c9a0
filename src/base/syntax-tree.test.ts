import { expect, test } from 'vitest';
import { withSyntaxTree } from './syntax-tree.ts';

// The grammar keeps the length of a heredoc's name in one byte, and fails an assertion when that overflows.
const CRASHING = `<<${'E'.repeat(256)}\nx\n`;

const firstOf = (text: string, grammar: string) => withSyntaxTree(text, grammar, (root) => root.firstChild?.type);

test('a text that crashes the parser gets no tree, and concurrent and later texts still parse', async () => {
  for (let round = 0; round < 2; round++) {
    expect(await Promise.all([firstOf(CRASHING, 'ruby'), firstOf('a = 1', 'ruby'), firstOf('ls', 'bash')])).toEqual([
      undefined,
      'assignment',
      'command',
    ]);
  }
});

test('an error from the callback is rethrown, and not mistaken for a crash', async () => {
  const read = () => {
    throw new TypeError('mistaken');
  };
  await expect(withSyntaxTree('ls', 'bash', read)).rejects.toThrow('mistaken');
  expect(await firstOf('ls', 'bash')).toBe('command');
});
