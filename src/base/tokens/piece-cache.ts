// A text repeats the same few thousand short pieces. Their counts are kept in one typed array, where finding a piece
// takes a single memory access and no string, unlike a lookup in the vocabulary or in a Map.

const SLOTS = 1 << 15;
/** A slot is four 32-bit words. The first three hold a piece's bytes, and the last its length and its count. */
const WORDS_PER_SLOT = 4;
export const MAX_SHORT_PIECE_LENGTH = 12;

/**
 * Wraps a function that counts the tokens of `bytes[start..end)`, for pieces of up to `MAX_SHORT_PIECE_LENGTH` bytes. A
 * new piece replaces the one in its slot.
 */
export function withPieceCache(count: (bytes: Buffer, start: number, end: number) => number): typeof count {
  const slots = new Int32Array(SLOTS * WORDS_PER_SLOT);
  return (bytes, start, end) => {
    const length = end - start;
    const first = wordAt(bytes, start, end);
    const second = wordAt(bytes, start + 4, end);
    const third = wordAt(bytes, start + 8, end);
    const mixed = Math.imul(first ^ Math.imul(second ^ Math.imul(third, 0x85ebca6b), 0xc2b2ae35), 0x9e3779b1);
    const at = (mixed >>> Math.clz32(SLOTS - 1)) * WORDS_PER_SLOT;
    const last = slots[at + 3] ?? 0;
    if (slots[at] === first && slots[at + 1] === second && slots[at + 2] === third && last >> 8 === length)
      return last & 0xff;
    const tokens = count(bytes, start, end);
    slots[at] = first;
    slots[at + 1] = second;
    slots[at + 2] = third;
    slots[at + 3] = (length << 8) | tokens;
    return tokens;
  };
}

/** Packs up to four bytes, from `start` and before `end`, into a 32-bit word. */
function wordAt(bytes: Buffer, start: number, end: number): number {
  let word = 0;
  for (let at = start; at < end && at < start + 4; at++) word = (word << 8) | (bytes[at] ?? 0);
  return word;
}
