import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { referenceCount } from '../../../test/support/docket.ts';
import { countBytePairTokens } from './byte-pairs.ts';
import { countO200kTokens, isO200kBoundary } from './o200k.ts';
import { openVocabulary } from './vocabulary.ts';

const fragment = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: 'grapheme' }),
  fc.lorem(),
  fc.constantFrom(
    '\n',
    '\r\n',
    '    ',
    '\t',
    "'S",
    '<|endoftext|>',
    '日本語',
    'ภาษาไทย',
    '\ufeff',
    '\ud800',
    '```',
    '0000',
  ),
);

test('counts as the reference tokenizer does', () => {
  const agrees = fc.property(fc.array(fragment, { maxLength: 20 }), (fragments) => {
    const text = fragments.join('');
    expect(countO200kTokens(text)).toBe(referenceCount(text));
  });
  fc.assert(agrees, { seed: 1, numRuns: 2000 });
});

test('the counts of two texts add up wherever a boundary is reported', () => {
  const line = fc.array(fc.oneof(fragment, fc.constantFrom('/', '.', '\x85', '\xa0', '\u2028')), { maxLength: 4 });
  const pairs = fc
    .sample(fc.tuple(line, line), { seed: 1, numRuns: 3000 })
    .map(([before, after]) => [`${before.join('')}\n`, after.join('')])
    .filter(([before, after]) => isO200kBoundary(before, after));
  expect(pairs.length).toBeGreaterThan(1000);
  for (const [before, after] of pairs)
    expect(countO200kTokens(before) + countO200kTokens(after)).toBe(referenceCount(before + after));
});

test('counts ASCII as the reference tokenizer does, also across blocks', () => {
  const ascii = fc.oneof(
    fc.string({ unit: 'binary-ascii' }),
    fc.constantFrom(...`\n|\r| |/|'Ll|'vE|AB|ab|12`.split('|')),
  );
  const texts = fc
    .sample(fc.array(ascii, { maxLength: 20 }), { seed: 1, numRuns: 3000 })
    .map((parts) => parts.join(''));
  for (const text of [...texts, texts.join(''), texts.join('é')])
    expect(countO200kTokens(text)).toBe(referenceCount(text));
});

test.each(['a', ' ', '=', 'ab', '\n', '語', '🙂'])('counts a long run of %j', (unit) => {
  const text = unit.repeat(50_000);
  expect(countO200kTokens(text)).toBe(referenceCount(text));
});

test('counts a real file', () => {
  const text = readFileSync('package-lock.json', 'utf8');
  expect(countO200kTokens(text)).toBe(referenceCount(text));
});

test('counts a long word in windows as it does whole, also where a seam is wrong at first', () => {
  const vocabulary = openVocabulary(readFileSync('dist/assets/o200k_base.bin'));
  const words = fc.array(fc.constantFrom(...'a|aaaa|b|ing|tion|the|é|漢|字|の'.split('|')), {
    minLength: 50,
    maxLength: 400,
  });
  for (const word of fc.sample(words, { seed: 1, numRuns: 200 }).map((parts) => parts.join('')))
    for (const window of [4, 16, 64])
      expect(countBytePairTokens(Buffer.from(word), vocabulary, window)).toBe(referenceCount(word));
});

test('counts a run that is too long for the pattern', () => {
  expect(countO200kTokens('語'.repeat(6_000_000))).toBe(6000 * referenceCount('語'.repeat(1000)));
});
