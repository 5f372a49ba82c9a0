import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { Frontier, leafHash } from './merkle.ts';

const sha256 = (...parts) => createHash('sha256').update(Buffer.concat(parts)).digest();

/** The recursive definition in RFC 9162, section 2.1.1. */
function treeHash(leaves) {
  if (leaves.length === 0) return sha256();
  if (leaves.length === 1) return sha256(Buffer.of(0), Buffer.from(leaves[0]));
  const split = 2 ** Math.ceil(Math.log2(leaves.length) - 1);
  return sha256(Buffer.of(1), treeHash(leaves.slice(0, split)), treeHash(leaves.slice(split)));
}

test('the root matches RFC 9162 at every size, even when the frontier is saved and restored after each leaf', () => {
  const leaves = [];
  let frontier = new Frontier();
  for (let size = 0; size <= 70; size++) {
    expect(frontier.root()).toEqual(treeHash(leaves));
    leaves.push(`leaf ${size}`);
    frontier.append(leafHash(`leaf ${size}`));
    frontier = new Frontier(frontier.size, frontier.pack());
  }
});
