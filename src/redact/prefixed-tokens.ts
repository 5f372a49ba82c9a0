/** Finds tokens in unlisted formats by the shape that most vendors use: a short prefix and a long random part. */
import { KIND } from './kinds.ts';
import { atLeast, behind, isAt, matchAt, raw, setOf, sticky } from './patterns.ts';
import { looksRandom } from './randomness.ts';
import type { Detection } from './types.ts';

/** Object ids have the same shape, but are nearly always shorter or hexadecimal. */
const MIN_LENGTH = 32;
const RANDOM_PART = sticky(`_${atLeast(MIN_LENGTH, '[A-Za-z0-9]')}`);
const ZERO = 0x30;
const PREFIX = behind(raw`(?:^|[\s"'\x60=:(>]|\\[nt])([a-z]{2,10}(?:_[a-z]{2,10})?)`);
const CONTINUES = sticky(raw`[\w/+=(-]|\.\w`);
const MIXED = /^(?=.*\d)(?=(?:.*?[a-z][A-Z]){3})/;
const JUDGED_LENGTH = 96;
/** These prefixes mark an id or a public key. */
const PUBLIC_PREFIXES = setOf(`
  pk pub public publishable phc cs id ids call tool toolu fc msg req resp run file user org client evt txn tx hash sha sig
`);

export function findPrefixedTokens(text: string): Detection[] {
  const detections: Detection[] = [];
  for (let index = text.indexOf('_'); index >= 0; index = text.indexOf('_', index + 1)) {
    // This quick test rules out most names in code. It samples three characters of the would-be random part, and fails
    // if one is a space or punctuation with a lower character code than the digits.
    const lowestCode = Math.min(
      text.charCodeAt(index + 10),
      text.charCodeAt(index + 20),
      text.charCodeAt(index + MIN_LENGTH),
    );
    const part = lowestCode >= ZERO ? matchAt(RANDOM_PART, text, index)?.[0] : undefined;
    if (!part) continue;
    const [body, end] = [part.slice(1, JUDGED_LENGTH), index + part.length];
    const prefix = matchAt(PREFIX, text, index)?.[1];
    if (!prefix || prefix.split('_').some((word) => PUBLIC_PREFIXES.has(word)) || isAt(CONTINUES, text, end)) continue;
    if (MIXED.test(body) && looksRandom(body)) detections.push({ kind: KIND.token, start: index - prefix.length, end });
  }
  return detections;
}
