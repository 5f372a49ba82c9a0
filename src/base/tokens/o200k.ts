import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { O200K_TOKEN_SPLIT_REGEX } from 'gpt-tokenizer/encodingParams/constants';
import { memoize, once } from '../collections.ts';
import { countBytePairTokens } from './byte-pairs.ts';
import { openVocabulary } from './vocabulary.ts';

// gpt-tokenizer takes 0.3 s to load, so the build packs its vocabulary, and tests hold this count to its count.
const vocabulary = once(() =>
  openVocabulary(readFileSync(createRequire(import.meta.url).resolve('#assets/o200k_base.bin'))),
);

const countPiece = (piece: string): number => countBytePairTokens(Buffer.from(piece), vocabulary());
const countCommonPiece = memoize(countPiece, 100_000);
const LONGEST_COMMON_PIECE = 64;

const CONTRACTION = "(?:'(?:[sSdDmMtT]|[lL][lL]|[vVrR][eE]))?";
/** What o200k_base's pattern comes to for ASCII. The full one takes far longer to compile and to run. */
const ASCII_PIECE = new RegExp(
  [
    String.raw`[^\r\nA-Za-z\d]?(?:[A-Z]*[a-z]+|[A-Z]+)${CONTRACTION}`,
    String.raw`\d{1,3}| ?[^\sA-Za-z\d]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`,
  ].join('|'),
  'g',
);
const BEYOND_ASCII = /[\u0080-\uffff]/;
/** No piece spans a line break and a letter after it, so a text can be counted in blocks that are cut there. */
const BLOCK_END = /\n(?=[A-Za-z])/g;
const BLOCK_LENGTH = 16_384;

/** The exact number of o200k_base tokens. The names of special tokens count as ordinary text. */
export function countO200kTokens(text: string): number {
  let tokens = 0;
  for (let start = 0; start < text.length; ) {
    BLOCK_END.lastIndex = start + BLOCK_LENGTH;
    const end = BLOCK_END.test(text) ? BLOCK_END.lastIndex : text.length;
    tokens += countBlock(text.slice(start, end));
    start = end;
  }
  return tokens;
}

function countBlock(text: string): number {
  let tokens = 0;
  for (const piece of text.match(BEYOND_ASCII.test(text) ? O200K_TOKEN_SPLIT_REGEX : ASCII_PIECE) ?? []) {
    // Every byte is a token.
    if (piece.length === 1 && piece.charCodeAt(0) < 0x80) tokens++;
    else tokens += piece.length > LONGEST_COMMON_PIECE ? countPiece(piece) : countCommonPiece(piece);
  }
  return tokens;
}
