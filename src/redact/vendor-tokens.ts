import { anyOf, eachMatch, isAt, literal, skip, sticky, WORD_START } from './patterns.ts';
import { isVaried, readsAsWords } from './randomness.ts';
import type { Sighting } from './types.ts';
import { VENDOR_FORMATS, type VendorFormat } from './vendor-formats.ts';

const FORMATS_BY_PREFIX = new Map<string, VendorFormat[]>();
for (const format of VENDOR_FORMATS) {
  for (const prefix of format.prefixes)
    FORMATS_BY_PREFIX.set(prefix, [...(FORMATS_BY_PREFIX.get(prefix) ?? []), format]);
}

const LONGEST_FIRST = [...FORMATS_BY_PREFIX.keys()].sort((a, b) => b.length - a.length);
const PREFIX = new RegExp(anyOf(...LONGEST_FIRST.map(literal)), 'g');
const AT_WORD_START = sticky(WORD_START);
const ENDS_IN_FILLER = /(?:x{12}|X{12}|0{16})$/;

/** Compiled on first use: most runs meet few of the prefixes. */
const bodies = new Map<VendorFormat, RegExp>();

function bodyOf(format: VendorFormat): RegExp {
  const body = bodies.get(format) ?? sticky(format.body);
  bodies.set(format, body);
  return body;
}

const isGenerated = (body: string): boolean => isVaried(body) && !readsAsWords(body) && !ENDS_IN_FILLER.test(body);

export function findVendorTokens(text: string): Sighting[] {
  const sightings: Sighting[] = [];
  eachMatch(PREFIX, text, ({ 0: prefix, index: start }) => {
    if (!isAt(AT_WORD_START, text, start)) return;
    const bodyStart = start + prefix.length;
    for (const format of FORMATS_BY_PREFIX.get(prefix) ?? []) {
      const end = skip(bodyOf(format), text, bodyStart);
      if (end === bodyStart) continue;
      if (isGenerated(text.slice(bodyStart, end))) sightings.push({ kind: format.kind, start, end });
      return end;
    }
  });
  return sightings;
}
