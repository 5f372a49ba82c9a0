import { hash } from 'node:crypto';

// This file implements the Merkle tree of RFC 9162, section 2.1.

export const HASH_BYTES = 32;

const digest = (...parts: Uint8Array[]): Buffer => hash('sha256', Buffer.concat(parts), 'buffer');

export const leafHash = (leaf: string | Uint8Array): Buffer => digest(Buffer.of(0), Buffer.from(leaf));

export const nodeHash = (left: Uint8Array, right: Uint8Array): Buffer => digest(Buffer.of(1), left, right);

/** The right edge of a Merkle tree: the roots of its complete subtrees, which is all that appending needs. */
export class Frontier {
  readonly #peaks: Buffer[] = [];
  #size: number;

  constructor(size = 0, packed: Buffer = Buffer.alloc(0)) {
    this.#size = size;
    for (let at = 0; at < packed.length; at += HASH_BYTES) this.#peaks.push(packed.subarray(at, at + HASH_BYTES));
  }

  get size(): number {
    return this.#size;
  }

  /** Adds a leaf's hash, or the root of `width` leaves. Returns the root of the largest complete subtree that ends there. */
  append(hash: Buffer, width = 1): Buffer {
    let peak = hash;
    for (let size = this.#size / width; size % 2 === 1; size = (size - 1) / 2) {
      peak = nodeHash(this.#peaks.pop() ?? Buffer.alloc(0), peak);
    }
    this.#peaks.push(peak);
    this.#size += width;
    return peak;
  }

  root(): Buffer {
    return this.#peaks.length === 0 ? digest() : this.#peaks.reduceRight((right, left) => nodeHash(left, right));
  }

  /** Returns the inclusion proof that the next leaf will have while it is the last leaf. */
  nextPath(): Buffer[] {
    return this.#peaks.toReversed();
  }

  pack(): Buffer {
    return Buffer.concat(this.#peaks);
  }
}

/** Lists, in order, the fewest complete subtrees that cover the leaves from index `from` up to `to`. */
export function subtreesCovering(from: number, to: number): { start: number; width: number }[] {
  if (from >= to) return [];
  let width = 1;
  while (from % (width * 2) === 0 && from + width * 2 <= to) width *= 2;
  return [{ start: from, width }, ...subtreesCovering(from + width, to)];
}

/**
 * Computes the root that an inclusion proof leads to. Returns undefined if the proof has the wrong length for that leaf
 * and size.
 */
export function rootFromPath(leaf: Buffer, index: number, size: number, path: readonly Buffer[]): Buffer | undefined {
  if (index < 0 || index >= size) return undefined;
  const sibling = path.at(-1);
  if (size === 1 || !sibling) return size === 1 && !sibling ? leaf : undefined;
  let split = 1;
  while (split * 2 < size) split *= 2;
  const isLeft = index < split;
  const own = rootFromPath(leaf, isLeft ? index : index - split, isLeft ? split : size - split, path.slice(0, -1));
  return own && (isLeft ? nodeHash(own, sibling) : nodeHash(sibling, own));
}
