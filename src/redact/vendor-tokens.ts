import { type Cue, type CuedDetector, eachCue } from './cues.ts';
import { isAt, skip, sticky, WORD_START } from './patterns.ts';
import { isVaried, looksRandom, readsAsWords } from './randomness.ts';
import type { Detection } from './types.ts';
import { VENDOR_FORMATS, type VendorFormat } from './vendor-formats.ts';

const FORMATS_BY_PREFIX = new Map<string, VendorFormat[]>();
for (const format of VENDOR_FORMATS) {
  for (const prefix of format.prefixes)
    FORMATS_BY_PREFIX.set(prefix, [...(FORMATS_BY_PREFIX.get(prefix) ?? []), format]);
}

const AT_WORD_START = sticky(WORD_START);

/** The body patterns are compiled on first use, because most runs see only a few of the prefixes. */
const bodies = new Map<VendorFormat, RegExp>();

function bodyOf(format: VendorFormat): RegExp {
  const body = bodies.get(format) ?? sticky(format.body);
  bodies.set(format, body);
  return body;
}

/**
 * Matches token bodies that are shaped like identifiers. Only these may be dismissed as words, because a short run of
 * random capitals can look like a word by chance.
 */
const IDENTIFIER = /^(?:[a-z\d]*[_.-][a-z\d_.-]*|[A-Z]*[_-][A-Z_-]*|(?=.*[a-z])\D*)$/;

const FILLER = /x{8}|X{8}|0{12}/g;
const HEAD_LENGTH = 24;

/**
 * Checks whether a token's body looks generated. Its start is judged separately, so that appended words or filler do
 * not hide a token.
 */
function isGenerated(body: string): boolean {
  const head = body.slice(0, HEAD_LENGTH);
  const isWords = readsAsWords(head) && readsAsWords(body) && IDENTIFIER.test(body.slice(0, 200));
  const withoutFiller = body.replace(FILLER, '');
  const isFiller = withoutFiller.length < body.length && !looksRandom(withoutFiller);
  return isVaried(body) && !isWords && !isFiller;
}

function findVendorTokens(text: string, cues: readonly Cue[]): Detection[] {
  const detections: Detection[] = [];
  eachCue(cues, ({ word: prefix, start, end: bodyStart }) => {
    if (!isAt(AT_WORD_START, text, start)) return;
    for (const format of FORMATS_BY_PREFIX.get(prefix) ?? []) {
      const end = skip(bodyOf(format), text, bodyStart);
      if (end === bodyStart) continue;
      if (isGenerated(text.slice(bodyStart, end))) detections.push({ kind: format.kind, start, end });
      return end;
    }
  });
  return detections;
}

export const vendorTokens: CuedDetector = { words: [...FORMATS_BY_PREFIX.keys()], detect: findVendorTokens };
