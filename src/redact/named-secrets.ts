import { readBoundValue } from './bindings.ts';
import { readBracketedSecrets, readSecretsBelow } from './collections.ts';
import { type Cue, type CuedDetector, eachCue } from './cues.ts';
import { completed, sightingOf } from './literals.ts';
import { behind, isAt, matchAt, raw, skip, sticky } from './patterns.ts';
import { type Meaning, meaningOf, NAME_HINT, NAME_HINTS } from './secret-names.ts';
import { isLookupKey, isSecretValue } from './secret-values.ts';
import { readInsertedSecrets } from './sql-inserts.ts';
import { readTableSecrets } from './tables.ts';
import type { Group, Range, Sighting } from './types.ts';

const NAME_HEAD = behind(raw`(?<!\\)([\w.-]{0,80})`);
const NAME_TAIL = raw`[\w.-]{0,80}(?<![.-])`;
/** Rules out most mentions of a name before its words are looked at. */
const MAY_BIND = raw`[\s"'\x60\\:=?|<>([\]*!：,]|;[\w"\\]|\)[\s"\\]{0,40}[vV"]`;
const REST_OF_NAME = sticky(NAME_HINT + NAME_TAIL, 'i');
const BINDS = sticky(MAY_BIND);
const WORD_BEFORE = behind(raw`\b([A-Za-z]{2,20} )`);
const NEEDS_QUALIFIER = /^(?:key|token)$/i;

type GroupReader = (text: string, name: Range, meaning: Meaning) => Group | undefined;

/** Lets a reader start inside only so many of the groups that it has read, which keeps the scan linear. */
function limitNesting(read: GroupReader, deepest: number): GroupReader {
  const ends: number[] = Array(deepest).fill(0);
  return (text, name, meaning) => {
    const free = ends.findIndex((end) => end <= name.start);
    const group = free < 0 ? undefined : read(text, name, meaning);
    if (group) ends[free] = group.end;
    return group;
  };
}

/** A name in a sentence or a label is several words: "API key". */
function nameAt(text: string, { start, end }: Range): string {
  const name = text.slice(start, end);
  return NEEDS_QUALIFIER.test(name) ? (matchAt(WORD_BEFORE, text, start)?.[1] ?? '') + name : name;
}

function readSecret(text: string, name: Range, meaning: Meaning): Sighting | undefined {
  const value = readBoundValue(text, name);
  if (!value || !isSecretValue(value.text, meaning)) return undefined;
  const mayBeLookup = meaning.strength === 'possible' && !/[?&]/.test(text.charAt(name.start - 1));
  if (mayBeLookup && isLookupKey(text.slice(name.start, name.end), value.text)) return undefined;
  return sightingOf(meaning.kind, completed(text, value));
}

/** Values that only their name marks as secret. */
function findNamedSecrets(text: string, cues: readonly Cue[]): Sighting[] {
  const members: Sighting[] = [];
  const singles: Sighting[] = [];
  const meanings = new Map<string, Meaning | undefined>();
  const readers = [
    limitNesting(readBracketedSecrets, 8),
    limitNesting(readSecretsBelow, 8),
    limitNesting(readInsertedSecrets, 1),
    limitNesting(readTableSecrets, 1),
  ];
  eachCue(cues, ({ start: index }) => {
    const end = skip(REST_OF_NAME, text, index);
    if (end === index || !isAt(BINDS, text, end)) return end;
    const name = { start: index - (matchAt(NAME_HEAD, text, index)?.[1]?.length ?? 0), end };
    const words = nameAt(text, name);
    if (!meanings.has(words)) meanings.set(words, meaningOf(words));
    const meaning = meanings.get(words);
    if (!meaning) return end;
    for (const read of readers) {
      for (const sighting of read(text, name, meaning)?.sightings ?? []) members.push(sighting);
    }
    const secret = readSecret(text, name, meaning);
    if (secret) singles.push(secret);
    return Math.max(end, secret?.end ?? 0);
  });
  return singles.concat(members);
}

export const namedSecrets: CuedDetector = { words: NAME_HINTS, ignoresCase: true, detect: findNamedSecrets };
