import { hash } from 'node:crypto';

// RFC 9162, section 2.1.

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

  /** Adds a leaf's hash, and returns the root of the largest complete subtree that ends with it. */
  append(leaf: Buffer): Buffer {
    let peak = leaf;
    for (let size = this.#size; size % 2 === 1; size = (size - 1) / 2) {
      peak = nodeHash(this.#peaks.pop() ?? Buffer.alloc(0), peak);
    }
    this.#peaks.push(peak);
    this.#size++;
    return peak;
  }

  root(): Buffer {
    return this.#peaks.length === 0 ? digest() : this.#peaks.reduceRight((right, left) => nodeHash(left, right));
  }

  pack(): Buffer {
    return Buffer.concat(this.#peaks);
  }
}
