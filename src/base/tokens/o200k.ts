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

/** The exact number of o200k_base tokens. The names of special tokens count as ordinary text. */
export function countO200kTokens(text: string): number {
  let tokens = 0;
  for (const piece of text.match(O200K_TOKEN_SPLIT_REGEX) ?? []) {
    // Every byte is a token.
    if (piece.length === 1 && piece.charCodeAt(0) < 0x80) tokens++;
    else tokens += piece.length > LONGEST_COMMON_PIECE ? countPiece(piece) : countCommonPiece(piece);
  }
  return tokens;
}
