import fc from 'fast-check';
import { expect, test } from 'vitest';
import { increment, splitWords } from '../../base/index.ts';
import { WordCounter } from './word-counter.ts';

function expectSameAsSplitting(counter, text) {
  const [counted, split] = [new Map(), new Map()];
  const total = counter.count(text, (word, count) => counted.set(counter.words[word], count));
  for (const word of splitWords(text)) increment(split, word);
  expect([...counted].join()).toBe([...split].join());
  expect(total).toBe(splitWords(text).length);
}

test('counts the words that splitWords finds', () => {
  const counter = new WordCounter();
  const pieces = fc.constantFrom(...'aCz_9+# \n.@[`{', '++', 'é', '©', '語', '🙂');
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 30 }), (parts) => expectSameAsSplitting(counter, parts.join(''))),
    { seed: 1, numRuns: 2000 },
  );
});

test('keeps its words when its table grows', () => {
  const counter = new WordCounter();
  for (const size of [10, 100_000, 10]) {
    expectSameAsSplitting(counter, Array.from({ length: size }, (_, at) => `w${at}`).join(' '));
  }
  expect(counter.words).toHaveLength(100_000);
});
