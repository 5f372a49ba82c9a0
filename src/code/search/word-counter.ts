const FIRST_CAPACITY = 1 << 12;
const FULLEST = 0.6;
const [PLUS, HASH] = ['+'.charCodeAt(0), '#'.charCodeAt(0)];

const IS_ASCII_WORD = Uint8Array.from({ length: 128 }, (_, code) => Number(/\w/.test(String.fromCharCode(code))));

const isWordCode = (code: number): boolean => (code < 128 ? IS_ASCII_WORD[code] === 1 : code >= 0xaa);
const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;

/**
 * Counts the words of texts, split exactly as `splitWords` splits them. A large repository has millions of words and
 * few distinct ones, so a word is recognised by two hashes of its characters, and only a new word becomes a string.
 */
export class WordCounter {
  /** The distinct words so far. A word's place in this list is its number. */
  readonly words: string[] = [];
  /** A hash table with open addressing. Each slot has a word's two hashes, its number plus one, and its count. */
  #slots = new Int32Array(FIRST_CAPACITY * 4);

  /** Calls `visit` once for each distinct word of the text, and returns the number of words in all. */
  count(text: string, visit: (word: number, count: number) => void): number {
    const slots = this.#slots;
    const mask = slots.length / 4 - 1;
    const seen: number[] = [];
    let total = 0;
    for (let at = 0; at < text.length; at++) {
      if (!isWordCode(text.charCodeAt(at))) continue;
      const start = at;
      const suffix = languageSuffixAt(text, start);
      let first = 0x811c9dc5 | 0;
      let second = 0;
      for (; at < text.length; at++) {
        const code = text.charCodeAt(at);
        if (suffix > 0 ? at > start + suffix : !isWordCode(code)) break;
        first = Math.imul(first ^ code, 0x01000193);
        second = Math.imul(second + code, 0x9e3779b1) ^ (second >>> 15);
      }
      let slot = ((first ^ (first >>> 16)) & mask) * 4;
      while (slots[slot + 2] !== 0 && (slots[slot] !== first || slots[slot + 1] !== second))
        slot = (slot + 4) & (mask * 4);
      if (slots[slot + 2] === 0) {
        if (this.words.length > mask * FULLEST) return this.#grow().count(text, visit);
        slots[slot] = first;
        slots[slot + 1] = second;
        // A slice keeps its whole file in memory, so the word is copied.
        slots[slot + 2] = this.words.push(` ${text.slice(start, at)}`.slice(1));
      }
      const count = slots[slot + 3] ?? 0;
      if (count === 0) seen.push(slot);
      slots[slot + 3] = count + 1;
      total++;
      at--;
    }
    for (const slot of seen) {
      visit((slots[slot + 2] ?? 0) - 1, slots[slot + 3] ?? 0);
      slots[slot + 3] = 0;
    }
    return total;
  }

  /** Moves the words to a larger table. Their counts are dropped, so the text in hand must be counted again. */
  #grow(): this {
    const old = this.#slots;
    const capacity = (old.length / 4) * 2;
    const slots = new Int32Array(capacity * 4);
    for (let from = 0; from < old.length; from += 4) {
      if (old[from + 2] === 0) continue;
      const first = old[from] ?? 0;
      let slot = ((first ^ (first >>> 16)) & (capacity - 1)) * 4;
      while (slots[slot + 2] !== 0) slot = (slot + 4) % slots.length;
      slots.set(old.subarray(from, from + 3), slot);
    }
    this.#slots = slots;
    return this;
  }
}

/** Gives the length of the `++` or `#` that makes one word of C++ or C#, or 0 if the word at `start` has none. */
function languageSuffixAt(text: string, start: number): number {
  const next = start + 1 < text.length ? text.charCodeAt(start + 1) : 0;
  if ((next !== PLUS && next !== HASH) || !isLetter(text.charCodeAt(start))) return 0;
  const after = start + 2 < text.length ? text.charCodeAt(start + 2) : 0;
  if (next === PLUS) return after === PLUS ? 2 : 0;
  return IS_ASCII_WORD[after] === 1 ? 0 : 1;
}
