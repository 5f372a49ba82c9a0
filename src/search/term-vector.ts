/** A document's keyed terms with their counts. A count of 0 marks a scope: it is matched on, but never scored. */
export type TermVector = Map<number, number>;

const ENTRY_BYTES = 9;

export function packVector(vector: TermVector): Buffer {
  const bytes = Buffer.allocUnsafe(vector.size * ENTRY_BYTES);
  let at = 0;
  for (const [term, count] of vector) at = bytes.writeUInt8(Math.min(count, 255), bytes.writeDoubleLE(term, at));
  return bytes;
}

export function visitVector(bytes: Buffer, visit: (term: number, count: number) => void): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length; at += ENTRY_BYTES) visit(view.getFloat64(at, true), view.getUint8(at + 8));
}

/** Encodes a term's hash as a token for the database's full-text index. */
export const tokenOf = (term: number): string => `t${halfOf(Math.floor(term / HALF))}${halfOf(term % HALF)}`;

// The hash is encoded in two halves, because V8 converts small integers to text many times faster than large ones.
const HALF = 2 ** 26;
const halfOf = (bits: number): string => (bits | 0).toString(36).padStart(6, '0');

// A key's low bits hold the document's length, so that matches can be ranked roughly before any row is read.
export const KEY_STEP = 256;

export const keyFor = (number: number, length: number): number => number * KEY_STEP + Math.min(length, KEY_STEP - 1);

export const lengthInKey = (key: number): number => key % KEY_STEP;

export function tokensOf(vector: Buffer): string[] {
  const tokens: string[] = [];
  visitVector(vector, (term) => tokens.push(tokenOf(term)));
  return tokens;
}
