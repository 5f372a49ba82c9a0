import { readBoundValue } from './bindings.ts';
import { completed, sightingOf } from './literals.ts';
import { behind, eachMatch, isAt, matchAt, raw, skip, sticky } from './patterns.ts';
import { type Meaning, meaningOf, NAME_HINT } from './secret-names.ts';
import { isSecretValue } from './secret-values.ts';
import type { Range, Sighting } from './types.ts';

const HINT = new RegExp(NAME_HINT, 'gi');
const NAME_HEAD = behind(raw`(?<!\\)([\w.-]{0,80})`);
const NAME_TAIL = sticky(raw`[\w.-]{0,80}(?<![.-])`);
/** Rules out most mentions of a name before its words are looked at. */
const MAY_BIND = sticky(raw`[\s"'\x60\\:=?|<>([\]*!：]`);
const WORD_BEFORE = behind(raw`\b([A-Za-z]{2,20} )`);
const NEEDS_QUALIFIER = /^(?:key|token)$/i;
const IDENTIFIER_VALUE = /^[0-9a-f-]+$/i;

/** A name in a sentence or a label is several words: "API key". */
function nameAt(text: string, { start, end }: Range): string {
  const name = text.slice(start, end);
  return NEEDS_QUALIFIER.test(name) ? (matchAt(WORD_BEFORE, text, start)?.[1] ?? '') + name : name;
}

/** Under a bare `key`, a hash or UUID is far more often the key of a map or a cache. */
function isLookupKey(text: string, name: Range, value: string, { strength }: Meaning): boolean {
  const isInQuery = /[?&]/.test(text.charAt(name.start - 1));
  return (
    strength === 'possible' &&
    !isInQuery &&
    /^keys?$/.test(text.slice(name.start, name.end).toLowerCase()) &&
    IDENTIFIER_VALUE.test(value)
  );
}

/** Values that only their name marks as secret. */
export function findNamedSecrets(text: string): Sighting[] {
  const sightings: Sighting[] = [];
  const meanings = new Map<string, Meaning | undefined>();
  eachMatch(HINT, text, ({ 0: hint, index }) => {
    const end = skip(NAME_TAIL, text, index + hint.length);
    if (!isAt(MAY_BIND, text, end)) return end;
    const name = { start: index - (matchAt(NAME_HEAD, text, index)?.[1]?.length ?? 0), end };
    const words = nameAt(text, name);
    if (!meanings.has(words)) meanings.set(words, meaningOf(words));
    const meaning = meanings.get(words);
    const value = meaning && readBoundValue(text, name);
    if (!value || !isSecretValue(value.text, meaning) || isLookupKey(text, name, value.text, meaning)) return end;
    const whole = completed(text, value);
    sightings.push(sightingOf(meaning.kind, whole));
    return whole.end;
  });
  return sightings;
}
