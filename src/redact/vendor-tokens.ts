import { anyOf, ESCAPE_CODE, eachMatch, literal, skip, sticky } from './patterns.ts';
import { isVaried, looksRandom, readsAsWords } from './randomness.ts';
import type { Sighting } from './types.ts';
import { VENDOR_FORMATS, type VendorFormat } from './vendor-formats.ts';

const FORMATS_BY_PREFIX = new Map<string, VendorFormat[]>();
for (const format of VENDOR_FORMATS) {
  for (const prefix of format.prefixes)
    FORMATS_BY_PREFIX.set(prefix, [...(FORMATS_BY_PREFIX.get(prefix) ?? []), format]);
}

const LONGEST_FIRST = [...FORMATS_BY_PREFIX.keys()].sort((a, b) => b.length - a.length);
/** Consuming what ends the word before is twice as fast as looking behind for it. */
const PREFIX = new RegExp(`${anyOf('^', '[^A-Za-z0-9]', ESCAPE_CODE)}(${anyOf(...LONGEST_FIRST.map(literal))})`, 'g');

/** Compiled on first use: most runs meet few of the prefixes. */
const bodies = new Map<VendorFormat, RegExp>();

function bodyOf(format: VendorFormat): RegExp {
  const body = bodies.get(format) ?? sticky(format.body);
  bodies.set(format, body);
  return body;
}

/** Only these shapes are checked for words, since a short run of random capitals can read as one. */
const IDENTIFIER = /^(?:[a-z\d]*[_.-][a-z\d_.-]*|[A-Z]*[_-][A-Z_-]*|(?=.*[a-z])\D*)$/;

const FILLER = /x{8}|X{8}|0{12}/g;
const HEAD_LENGTH = 24;

/** The head is judged by itself, so that words or filler appended to a token do not hide it. */
function isGenerated(body: string): boolean {
  const head = body.slice(0, HEAD_LENGTH);
  const isWritten = readsAsWords(head) && readsAsWords(body) && IDENTIFIER.test(body.slice(0, 200));
  const unfilled = body.replace(FILLER, '');
  const isFilled = unfilled.length < body.length && !looksRandom(unfilled);
  return isVaried(body) && !isWritten && !isFilled;
}

export function findVendorTokens(text: string): Sighting[] {
  const sightings: Sighting[] = [];
  eachMatch(PREFIX, text, ({ 0: whole, 1: prefix = '', index }) => {
    const bodyStart = index + whole.length;
    const start = bodyStart - prefix.length;
    for (const format of FORMATS_BY_PREFIX.get(prefix) ?? []) {
      const end = skip(bodyOf(format), text, bodyStart);
      if (end === bodyStart) continue;
      if (isGenerated(text.slice(bodyStart, end))) sightings.push({ kind: format.kind, start, end });
      return end;
    }
  });
  return sightings;
}
