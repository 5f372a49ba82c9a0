const FIRST_CAPACITY = 1 << 12;
const MAX_LOAD_FACTOR = 0.6;
const TABLE_FULL = -1;
const [PLUS, HASH] = ['+'.charCodeAt(0), '#'.charCodeAt(0)];

/** Holds 1 for each UTF-16 code unit that can be part of a word. */
const IN_WORD = new Uint8Array(2 ** 16).fill(1, 0xaa);
for (let code = 0; code < 128; code++) IN_WORD[code] = Number(/\w/.test(String.fromCharCode(code)));

const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;

/**
 * Counts the words of texts, split exactly as `splitWords` splits them. A large repository has millions of words and
 * few distinct ones, so a word is recognised by two hashes of its characters, and only a new word becomes a string.
 */
export class WordCounter {
  /** The distinct words so far. A word's index in this list is its number. */
  readonly words: string[] = [];
  /** A hash table with open addressing. Each slot has a word's two hashes, its number plus one, and its count. */
  #slots = new Int32Array(FIRST_CAPACITY * 4);

  #codes = new Uint16Array(0);
  /** The slots of the distinct words in the current text. */
  #seen = new Int32Array(FIRST_CAPACITY);

  /** Calls `visit` once for each distinct word of the text, and returns the total number of words. */
  count(text: string, visit: (word: number, count: number) => void): number {
    const codes = this.#codesOf(text);
    let distinct = this.#scan(text, codes);
    while (distinct === TABLE_FULL) {
      this.#grow();
      distinct = this.#scan(text, codes);
    }
    const slots = this.#slots;
    let total = 0;
    for (let at = 0; at < distinct; at++) {
      const slot = this.#seen[at] ?? 0;
      const count = slots[slot + 3] ?? 0;
      slots[slot + 3] = 0;
      total += count;
      visit((slots[slot + 2] ?? 0) - 1, count);
    }
    return total;
  }

  /** Counts the text's words in their slots, and returns the number of distinct ones, or TABLE_FULL. */
  #scan(text: string, codes: Uint16Array): number {
    const slots = this.#slots;
    const seen = this.#seen;
    const inWord = IN_WORD;
    const { length } = text;
    const mask = slots.length / 4 - 1;
    let distinct = 0;
    for (let at = 0; at < length; at++) {
      let code = codes[at] ?? 0;
      if (inWord[code] === 0) continue;
      const start = at;
      let first = 0x1f3d5b79;
      let second = 0;
      do {
        first = Math.imul(first ^ code, 0x01000193);
        second = Math.imul(second + code, 0x2c1b3c6d) ^ (second >>> 15);
        code = codes[++at] ?? 0;
      } while (inWord[code] === 1);
      const suffix = at === start + 1 ? languageSuffixAt(codes, start) : 0;
      at += suffix;
      second ^= suffix << 20;
      let slot = ((first ^ (first >>> 16)) & mask) * 4;
      while (slots[slot + 2] !== 0 && (slots[slot] !== first || slots[slot + 1] !== second))
        slot = (slot + 4) & (mask * 4);
      if (slots[slot + 2] === 0) {
        if (this.words.length > mask * MAX_LOAD_FACTOR) return TABLE_FULL;
        slots[slot] = first;
        slots[slot + 1] = second;
        // A slice keeps its whole file in memory, so the word is copied.
        slots[slot + 2] = this.words.push(` ${text.slice(start, at)}`.slice(1));
      }
      const count = slots[slot + 3] ?? 0;
      if (count === 0) seen[distinct++] = slot;
      slots[slot + 3] = count + 1;
      at--;
    }
    return distinct;
  }

  /** Copies a text into an array, which V8 reads several times faster than a string. Two zeros follow the text. */
  #codesOf(text: string): Uint16Array {
    if (this.#codes.length < text.length + 2) this.#codes = new Uint16Array(2 * text.length + 2);
    Buffer.from(this.#codes.buffer).write(text, 'utf16le');
    return this.#codes.fill(0, text.length, text.length + 2);
  }

  /** Moves the words to a larger table. Their counts are dropped, so the current text must be counted again. */
  #grow(): void {
    const old = this.#slots;
    const capacity = (old.length / 4) * 2;
    const slots = new Int32Array(capacity * 4);
    for (let from = 0; from < old.length; from += 4) {
      if (old[from + 2] === 0) continue;
      const first = old[from] ?? 0;
      let slot = ((first ^ (first >>> 16)) & (capacity - 1)) * 4;
      while (slots[slot + 2] !== 0) slot = (slot + 4) % slots.length;
      for (let part = 0; part < 3; part++) slots[slot + part] = old[from + part] ?? 0;
    }
    this.#slots = slots;
    this.#seen = new Int32Array(capacity);
  }
}

/**
 * Returns the length of the `++` or `#` in a word such as C++ or C#, or 0 if the word at `start` has no such suffix.
 */
function languageSuffixAt(codes: Uint16Array, start: number): number {
  const next = codes[start + 1];
  const after = codes[start + 2] ?? 0;
  if ((next !== PLUS && next !== HASH) || !isLetter(codes[start] ?? 0)) return 0;
  if (next === PLUS) return after === PLUS ? 2 : 0;
  return after < 128 && IN_WORD[after] === 1 ? 0 : 1;
}
