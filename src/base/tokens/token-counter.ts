import { statSync } from 'node:fs';
import { memoize } from '../collections.ts';
import { DocketError, messageOf } from '../errors.ts';
import { sha256 } from '../hashing.ts';
import { readTextFile } from '../text.ts';
import { countO200kTokens, isO200kBoundary } from './o200k.ts';

export interface TokenCounter {
  /** The tokenizer's name. It never contains a path. */
  readonly name: string;
  /** The share that is added to the o200k_base count. It is set only if counts are estimates. */
  readonly margin?: number;
  count(text: string): number;
  /** Checks whether the counts of two adjacent texts are certain to add up to the count of both. @internal */
  isBoundary?(before: string, after: string): boolean;
}

export const DEFAULT_TOKEN_MARGIN = 0.25;

export const o200k: TokenCounter = { name: 'o200k_base', count: countO200kTokens, isBoundary: isO200kBoundary };

/** Equal margins get the same counter, because counts are cached under the function that made them. */
const estimatorWith = memoize(
  (margin: number): TokenCounter => ({
    name: 'estimate',
    margin,
    count: (text) => Math.ceil(o200k.count(text) * (1 + margin)),
  }),
  20,
);

/** Returns the counter for `tokenizer`, which is `o200k_base`, `estimate`, or the path of a tokenizer.json. */
export async function loadTokenCounter(tokenizer: string, margin = DEFAULT_TOKEN_MARGIN): Promise<TokenCounter> {
  if (tokenizer === o200k.name) return o200k;
  if (tokenizer === 'estimate') return estimatorWith(margin);
  const stats = statSync(tokenizer, { throwIfNoEntry: false });
  if (!stats) {
    throw new DocketError('invalid_input', `Unknown tokenizer "${tokenizer}"`, {
      hint: 'Use o200k_base, estimate, or the path of a tokenizer.json.',
    });
  }
  return loadedFiles(`${stats.mtimeMs} ${tokenizer}`);
}

export const isTokenizerFile = (tokenizer: string): boolean => tokenizer !== o200k.name && tokenizer !== 'estimate';

const loadedFiles = memoize((version: string) => loadFile(version.slice(version.indexOf(' ') + 1)), 4);

async function loadFile(path: string): Promise<TokenCounter> {
  const json = readTextFile(path);
  const { Tokenizer } = await import('@huggingface/tokenizers');
  try {
    const tokenizer = new Tokenizer(JSON.parse(json), {});
    return {
      name: `tokenizer.json:${sha256(json).slice(0, 12)}`,
      count: (text) => tokenizer.encode(text, { add_special_tokens: false }).ids.length,
    };
  } catch (error) {
    const why = error instanceof SyntaxError ? 'it is not JSON' : messageOf(error);
    throw new DocketError('invalid_input', `${path} is not a tokenizer.json: ${why}`);
  }
}
