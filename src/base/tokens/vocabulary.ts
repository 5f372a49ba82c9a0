/** A tokenizer's vocabulary. Its file is a ready-made hash table, so loading it takes a single read. */
export interface Vocabulary {
  /** Returns the rank of the token `bytes[start..end)`, or -1 if there is no such token. */
  rankOf(bytes: Uint8Array, start: number, end: number): number;
}

// The file holds the token count, SLOTS slots of rank + 1, and count + 1 offsets, all 32-bit, and then the tokens'
// bytes.
const SLOTS = 1 << 19;

function firstSlot(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] ?? 0), 0x01000193);
  return (hash ^ (hash >>> 15)) & (SLOTS - 1);
}

const nextSlot = (slot: number): number => (slot + 1) & (SLOTS - 1);

/** Builds the vocabulary file from tokens in order of rank. */
export function packVocabulary(tokens: readonly Uint8Array[]): Buffer {
  const slots = new Uint32Array(SLOTS);
  const offsets = new Uint32Array(tokens.length + 1);
  tokens.forEach((token, rank) => {
    let slot = firstSlot(token, 0, token.length);
    while (slots[slot] !== 0) slot = nextSlot(slot);
    slots[slot] = rank + 1;
    offsets[rank + 1] = (offsets[rank] ?? 0) + token.length;
  });
  const tables = [Uint32Array.of(tokens.length), slots, offsets].map((table) => new Uint8Array(table.buffer));
  return Buffer.concat([...tables, ...tokens]);
}

export function openVocabulary(file: Buffer): Vocabulary {
  const count = file.readUInt32LE(0);
  const slots = new Uint32Array(file.buffer, file.byteOffset + 4, SLOTS);
  const offsets = new Uint32Array(file.buffer, slots.byteOffset + slots.byteLength, count + 1);
  const tokens = new Uint8Array(file.buffer, offsets.byteOffset + offsets.byteLength);
  return {
    rankOf(bytes, start, end) {
      const length = end - start;
      for (let slot = firstSlot(bytes, start, end); slots[slot] !== 0; slot = nextSlot(slot)) {
        const rank = (slots[slot] ?? 0) - 1;
        const offset = offsets[rank] ?? 0;
        if ((offsets[rank + 1] ?? 0) - offset !== length) continue;
        let same = 0;
        while (same < length && tokens[offset + same] === bytes[start + same]) same++;
        if (same === length) return rank;
      }
      return -1;
    },
  };
}
