import { expect, it } from 'vitest';
import { canonicalJson } from '../src/base/index.ts';
import { Frontier, leafHash, rootFromPath } from '../src/ledger/merkle.ts';
// The verifier in clients/python passes the same values.
import published from './fixtures/pack-vectors/published.json' with { type: 'json' };

const { numbers, sortedKeys } = published.rfc8785;
const { leaves, roots, proofs } = published.rfc9162;
const bytes = (hex) => Buffer.from(hex, 'hex');

it.each(Object.entries(numbers))('writes the double %s as %s', (bits, text) => {
  expect(canonicalJson(bytes(bits).readDoubleBE())).toBe(text);
});

it.each([Number.NaN, Number.POSITIVE_INFINITY, '\ud800'])('has no canonical form for %j', (value) => {
  expect(() => canonicalJson([value])).toThrow();
});

it('sorts keys by UTF-16 code units', () => {
  expect(canonicalJson(Object.fromEntries(sortedKeys.toReversed().map((key) => [key, 0])))).toBe(
    `{${sortedKeys.map((key) => `${JSON.stringify(key)}:0`).join()}}`,
  );
});

it.each([...roots.entries()])('computes the root of %i leaves', (size, root) => {
  const frontier = new Frontier();
  for (const leaf of leaves.slice(0, size)) frontier.append(leafHash(bytes(leaf)));
  expect(frontier.root()).toEqual(bytes(root));
});

it.each(proofs)('accepts the proof of leaf $index among $size at that index only', ({ index, size, path }) => {
  const holdsAt = (at) =>
    rootFromPath(leafHash(bytes(leaves[index])), at, size, path.map(bytes))?.equals(bytes(roots[size]));
  expect(Array.from({ length: size + 2 }, (_, at) => at - 1).filter(holdsAt)).toEqual([index]);
});
