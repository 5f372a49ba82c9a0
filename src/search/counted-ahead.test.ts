import fc from 'fast-check';
import { expect, it } from 'vitest';
import { termHasher } from '../base/index.ts';
import type { ProfileServices, View } from '../ledger/index.ts';
import { Collection } from './collection.ts';
import { countAhead, countedAhead } from './counted-ahead.ts';

const words = (maxLength: number) =>
  fc
    .array(fc.constantFrom('tea ', 'Teas', 'greenTea ', 'C#', 'C++', '漢字', 'é', '. ', '\n\n', 'a '.repeat(300)), {
      maxLength,
      size: 'max',
    })
    .map((parts) => parts.join(''));

it('builds the same index rows whether or not the terms of a text were counted in advance', () => {
  fc.assert(
    fc.property(words(40), words(4), (text, labels) => {
      const profileServices = { hashTerm: termHasher(Buffer.alloc(32)) } as ProfileServices;
      const rows = () =>
        new Collection({ profileServices, profile: 'ana' } as View, 'notes').documentsOf({
          owner: 1,
          text,
          labels,
          scopes: ['a'],
        });
      const usual = rows();
      countAhead(profileServices, 'notes', [text]);
      expect(countedAhead(profileServices, 'notes', text)).toHaveLength(usual.length);
      expect(rows()).toEqual(usual);
    }),
    { seed: 24, numRuns: 100 },
  );
});
