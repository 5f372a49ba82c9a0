import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { O200K_TOKEN_SPLIT_REGEX } from 'gpt-tokenizer/encodingParams/constants';
import { memoize, once } from '../collections.ts';
import { endOfPiece } from './ascii-pieces.ts';
import { countBytePairTokens } from './byte-pairs.ts';
import { MAX_SHORT_PIECE_LENGTH, withPieceCache } from './piece-cache.ts';
import { openVocabulary } from './vocabulary.ts';

// gpt-tokenizer takes 0.3 s to load, so the build packs its vocabulary into a file. Tests check that both count alike.
const vocabulary = once(() =>
  openVocabulary(readFileSync(createRequire(import.meta.url).resolve('#assets/o200k_base.bin'))),
);

const countPiece = (piece: string): number => countBytePairTokens(Buffer.from(piece), vocabulary());
const countCommonPiece = memoize(countPiece, 100_000);
const MAX_CACHED_PIECE_LENGTH = 64;

const NON_ASCII = /[\u0080-\uffff]/g;
/** No piece spans a letter and a space after it, so a text can be counted in runs that are cut there. */
const CUT = /[A-Za-z] /g;
const LAST_CUT = /^.*[A-Za-z](?= )/s;

/** Returns the exact number of o200k_base tokens. The names of special tokens count as ordinary text. */
export function countO200kTokens(text: string): number {
  let tokens = 0;
  for (let start = 0; start < text.length; ) {
    NON_ASCII.lastIndex = start;
    if (!NON_ASCII.test(text)) return tokens + countAscii(text.slice(start));
    const ascii = LAST_CUT.exec(text.slice(start, NON_ASCII.lastIndex))?.[0] ?? '';
    CUT.lastIndex = NON_ASCII.lastIndex;
    const end = CUT.test(text) ? CUT.lastIndex - 1 : text.length;
    tokens += countAscii(ascii);
    tokens += countByPattern(text.slice(start + ascii.length, end));
    start = end;
  }
  return tokens;
}

/**
 * Counts tokens with the tokenizer's own split pattern. That pattern overflows V8's stack on a run of some million
 * letters, as the reference tokenizer does. Such a text is counted in halves, which can be off by a token at the cut.
 */
function countByPattern(text: string): number {
  let tokens = 0;
  try {
    for (const piece of text.match(O200K_TOKEN_SPLIT_REGEX) ?? []) tokens += countAnyPiece(piece);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const middle = text.length >> 1;
    return countByPattern(text.slice(0, middle)) + countByPattern(text.slice(middle));
  }
  return tokens;
}

const countAnyPiece = (piece: string): number =>
  piece.length > MAX_CACHED_PIECE_LENGTH ? countPiece(piece) : countCommonPiece(piece);

const countShortPiece = withPieceCache((bytes, start, end) =>
  vocabulary().rankOf(bytes, start, end) >= 0 ? 1 : countBytePairTokens(bytes.subarray(start, end), vocabulary()),
);

function countAscii(text: string): number {
  const bytes = Buffer.from(text, 'latin1');
  let tokens = 0;
  for (let start = 0; start < bytes.length; ) {
    const end = endOfPiece(bytes, start);
    // A piece of one byte needs no lookup, because every byte is a token.
    if (end - start === 1) tokens++;
    else if (end - start <= MAX_SHORT_PIECE_LENGTH) tokens += countShortPiece(bytes, start, end);
    else tokens += vocabulary().rankOf(bytes, start, end) >= 0 ? 1 : countAnyPiece(text.slice(start, end));
    start = end;
  }
  return tokens;
}

/**
 * Checks whether two texts have as many tokens together as apart. That is certain if the first ends a line, because only
 * whitespace and slashes can continue a piece after a line break.
 */
export const isO200kBoundary = (before: string, after: string): boolean =>
  before.endsWith('\n') && /^[^\s/]/.test(after);
