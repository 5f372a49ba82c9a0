import fc from 'fast-check';
import { expect, test } from 'vitest';
import { combineDetectors } from './cues.ts';

const reporting = (kind, words, ignoresCase = false) => ({
  words,
  ignoresCase,
  detect: (_, cues) => cues.map(({ start, end }) => ({ kind, start, end })),
});

const DETECTORS = [reporting('exact', ['SK', 'sk-', 'sk-ant-', '.G']), reporting('any', ['pw', 'key', 'token'], true)];

function searchedOneByOne(text) {
  return DETECTORS.flatMap(({ words, ignoresCase, detect }) => {
    const longestFirst = words.toSorted((a, b) => b.length - a.length).map((word) => word.replace('.', '\\.'));
    const matches = text.matchAll(new RegExp(`(?=(${longestFirst.join('|')}))`, ignoresCase ? 'gi' : 'g'));
    return detect(
      text,
      [...matches].map(({ index, 1: word }) => ({ start: index, end: index + word.length })),
    );
  });
}

test('finds the same cues as a plain search, at either end of a text and across blocks', () => {
  // The low bytes of the last two spell "SK".
  const piece = fc.constantFrom('SK', 'sk', '-', 'ant-', '.G', 'P', 'w', 'Key', 'TOKEN', ' ', '\n', '😀', 'œ', 'ŋ');
  const detect = combineDetectors(DETECTORS);
  fc.assert(
    fc.property(fc.oneof(fc.constant(0), fc.integer({ min: 8170, max: 8192 })), fc.array(piece), (before, pieces) => {
      const text = 'x'.repeat(before) + pieces.join('');
      expect(detect(text)).toEqual(searchedOneByOne(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
