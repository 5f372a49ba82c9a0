import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compress, decompress } from './compression.ts';

test('any text decompresses to the original, and is never stored larger', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 300 }), fc.nat(60), (piece, times) => {
      const text = Buffer.from(piece.repeat(times));
      const stored = compress(text);
      expect(stored.length).toBeLessThanOrEqual(text.length);
      expect(decompress(stored).equals(text)).toBe(true);
    }),
    { seed: 1 },
  );
});

test('a long text shrinks, and a short one is stored as it is', () => {
  expect(compress(Buffer.from('const answer = 42;\n'.repeat(1000))).length).toBeLessThan(500);
  expect(String(compress(Buffer.from('This team uses pnpm')))).toBe('This team uses pnpm');
});
