import fc from 'fast-check';
import { expect, it } from 'vitest';
import { thoughtFilter, withoutThoughts } from './thoughts.ts';

it.each([
  ['\n<think>Hm.\n</think>\n\nYes.', 'Yes.'],
  ['Write <think>so</think>.', 'Write <think>so</think>.'],
  ['<think>Cut off', '<think>Cut off'],
  ['  <th', '  <th'],
])('the answer in %j is %j', (text, answer) => expect(withoutThoughts(text)).toBe(answer));

it('gives the same text however the stream is split', () => {
  const pieces = fc.array(fc.constantFrom('<think>', '<th', 'ink>', '</think>', '</th', '\n', ' ', 'a', ''));
  fc.assert(
    fc.property(pieces, (stream) => {
      let shown = '';
      const filter = thoughtFilter((text) => {
        shown += text;
      });
      for (const piece of stream) filter.onText(piece);
      filter.end();
      expect(shown).toBe(withoutThoughts(stream.join('')));
    }),
    { numRuns: 3000, seed: 1 },
  );
});

it('does not hold an answer back', () => {
  const shown = [];
  const filter = thoughtFilter((text) => shown.push(text));
  for (const piece of ['<think>a</thi', 'nk>\n', 'Yes', '.']) filter.onText(piece);
  expect(shown).toEqual(['Yes', '.']);
});
