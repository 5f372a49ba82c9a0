/**
 * Finds cues: the keywords at which detectors start looking. One pass for all of them is several times as fast as a
 * regular expression for each.
 */
import { matchAt } from './patterns.ts';
import type { Detection, Detector } from './types.ts';

export interface Cue {
  word: string;
  start: number;
  end: number;
}

/** A detector that runs only on texts that contain one of its keywords. */
export interface CuedDetector {
  /**
   * The keywords, in ASCII and at least two characters long. If several start at one offset, only the longest is
   * reported.
   */
  words: readonly string[];
  /** Matches the keywords in any case. They must then be listed in lower case. */
  ignoresCase?: boolean;
  /** Finds the secrets. It is called only for a text with at least one cue. */
  detect(text: string, cues: readonly Cue[]): Detection[];
}

interface Keyword {
  word: string;
  detector: number;
  /** A mask that is ORed into each character before comparing, to ignore case. */
  fold: number;
}

const LOWER_CASE = 0x20;
const CODES = 64;

/**
 * Maps a byte to a six-bit code. Both cases of a letter share a code, and bytes that occur in no keyword get the code
 * of a space.
 */
const CODE_OF = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte < 0x20 || byte > 0x7e ? 0 : byte - (byte < 0x60 ? 0x20 : 0x40),
);

const withByte = (trigram: number, byte: number): number => ((trigram & 0xfff) << 6) | (CODE_OF[byte] ?? 0);

/** Indexes the keywords by their first trigram, longest first. */
function indexWords(detectors: readonly CuedDetector[]): Map<number, Keyword[]> {
  const byTrigram = new Map<number, Keyword[]>();
  const all = detectors.flatMap(({ words, ignoresCase }, detector) =>
    words.map((word) => ({ word, detector, fold: ignoresCase ? LOWER_CASE : 0 })),
  );
  for (const keyword of all.sort((a, b) => b.word.length - a.word.length)) {
    const start = Buffer.from(keyword.word.padEnd(3).slice(0, 3)).reduce(withByte, 0);
    for (let trigram = start; trigram < start + (keyword.word.length > 2 ? 1 : CODES); trigram++)
      byTrigram.set(trigram, [...(byTrigram.get(trigram) ?? []), keyword]);
  }
  return byTrigram;
}

function occursAt(text: string, start: number, { word, fold }: Keyword): boolean {
  if (start < 0 || start + word.length > text.length) return false;
  for (let at = word.length - 1; at >= 0; at--)
    if ((text.charCodeAt(start + at) | fold) !== (word.charCodeAt(at) | fold)) return false;
  return true;
}

/**
 * The text is copied into a buffer in blocks, because bytes are read several times as fast as the characters of a
 * string.
 */
const BLOCK_LENGTH = 8192;
const block = Buffer.alloc(BLOCK_LENGTH);
/** Pairs of an offset in the block and the trigram that ends there. */
const hits = new Int32Array(2 * BLOCK_LENGTH + 2);

/** How many characters after a trigram the scan checks before it compares whole keywords. */
const LOOKAHEAD = 4;

/** Lookup tables that let the scan rule out nearly every offset where no keyword starts. */
interface Filter {
  /** For each trigram, its index in `wordLists`, or 0 if no keyword starts with it. */
  listNumbers: Uint16Array;
  wordLists: Keyword[][];
  /**
   * A bit mask for each word list and character code. Bit N is set if some keyword in the list allows that character at
   * position N after the trigram.
   */
  followers: Uint8Array;
}

function buildFilter(byTrigram: Map<number, Keyword[]>): Filter {
  const listNumbers = new Uint16Array(CODES ** 3);
  const wordLists: Keyword[][] = [[]];
  const followers = new Uint8Array((byTrigram.size + 1) * CODES);
  for (const [trigram, words] of byTrigram) {
    const row = followers.subarray(wordLists.length * CODES, (wordLists.length + 1) * CODES);
    listNumbers[trigram] = wordLists.push(words) - 1;
    // The last word is the shortest, and anything may follow its end.
    row.fill(0xff << Math.min(LOOKAHEAD, Math.max(0, (words.at(-1)?.word.length ?? 0) - 3)));
    for (const { word } of words) {
      for (let place = 0; place < Math.min(LOOKAHEAD, word.length - 3); place++) {
        const code = CODE_OF[word.charCodeAt(3 + place)] ?? 0;
        row[code] = (row[code] ?? 0) | (1 << place);
      }
    }
  }
  return { listNumbers, wordLists, followers };
}

/**
 * Fills `hits` and returns how many entries it wrote. The block's final trigram is stored in the pair after the last
 * hit, so that the scan of the next block can continue from it.
 */
function scanBlock({ listNumbers, followers }: Filter, length: number, before: number): number {
  let [trigram, filled] = [before, 0];
  for (let at = 0; at < length; at++) {
    trigram = withByte(trigram, block[at] ?? 0);
    const row = (listNumbers[trigram] ?? 0) * CODES;
    if (row === 0 || (at + LOOKAHEAD < length && !mayFollow(followers, row, at + 1))) continue;
    hits[filled++] = at;
    hits[filled++] = trigram;
  }
  hits[filled + 1] = trigram;
  return filled;
}

function mayFollow(followers: Uint8Array, row: number, from: number): boolean {
  for (let place = 0; place < LOOKAHEAD; place++) {
    const code = CODE_OF[block[from + place] ?? 0] ?? 0;
    if (((followers[row + code] ?? 0) & (1 << place)) === 0) return false;
  }
  return true;
}

export function combineDetectors(detectors: readonly CuedDetector[]): Detector {
  const filter = buildFilter(indexWords(detectors));

  function addCues(found: Cue[][], text: string, start: number, trigram: number): void {
    for (const keyword of filter.wordLists[filter.listNumbers[trigram] ?? 0] ?? []) {
      if (!occursAt(text, start, keyword)) continue;
      const { word, detector } = keyword;
      const cues = found[detector] ?? [];
      found[detector] = cues;
      if (cues.at(-1)?.start !== start) cues.push({ word, start, end: start + word.length });
    }
  }

  return (text) => {
    // Only a detector with a cue gets a list, because most texts are short and have none.
    const found: Cue[][] = [];
    let last = 0;
    for (let offset = 0; offset < text.length; offset += BLOCK_LENGTH) {
      const length = block.write(text.slice(offset, offset + BLOCK_LENGTH), 'latin1');
      const filled = scanBlock(filter, length, last);
      for (let at = 0; at < filled; at += 2) addCues(found, text, offset + (hits[at] ?? 0) - 2, hits[at + 1] ?? 0);
      last = hits[filled + 1] ?? 0;
    }
    addCues(found, text, text.length - 2, withByte(last, 0));
    return found.length > 0 ? found.flatMap((cues, at) => detectors[at]?.detect(text, cues) ?? []) : [];
  };
}

/** Visits each cue. The visitor may return an offset, and cues before that offset are then skipped. */
export function eachCue(cues: readonly Cue[], visit: (cue: Cue) => unknown): void {
  let from = 0;
  for (const cue of cues) {
    const resume = cue.start < from ? undefined : visit(cue);
    if (typeof resume === 'number') from = resume;
  }
}

/** Like `eachMatch`, for a sticky expression that can match only at a cue. */
export function eachMatchAt(
  pattern: RegExp,
  text: string,
  cues: readonly Cue[],
  visit: (match: RegExpExecArray) => unknown,
): void {
  eachCue(cues, ({ start }) => {
    const match = matchAt(pattern, text, start);
    if (!match) return;
    const resume = visit(match);
    return Math.max(start + match[0].length, typeof resume === 'number' ? resume : 0);
  });
}
