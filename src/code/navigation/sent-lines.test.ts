import { expect, test } from 'vitest';
import { SentLines } from './sent-lines.ts';

test('the range reported as sent excludes adjacent blank lines that were never sent', () => {
  const lines = ['one', '', 'three', 'four', '', 'six', '', '', 'nine'];
  const sent = new SentLines();
  sent.add('a.ts', lines, { start: 3, end: 6 });
  expect(sent.divide('a.ts', () => lines, { start: 1, end: 9 })).toEqual({
    fresh: [
      { start: 1, end: 1 },
      { start: 9, end: 9 },
    ],
    known: [{ start: 3, end: 6 }],
  });
});
