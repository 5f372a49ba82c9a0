import { readBoundValue } from './bindings.ts';
import { readBracketedSecrets, readSecretsBelow } from './collections.ts';
import { type Cue, type CuedDetector, eachCue } from './cues.ts';
import { KIND } from './kinds.ts';
import { NON_ASCII_WORD } from './languages.ts';
import { detectionOf, extendToWholeWord } from './literals.ts';
import { behind, isAt, matchAt, raw, sticky } from './patterns.ts';
import { meaningOf, NAME_HINTS, type NameMeaning } from './secret-names.ts';
import { isSecretValue } from './secret-values.ts';
import { readInsertedSecrets } from './sql-inserts.ts';
import { readTableSecrets } from './tables.ts';
import { isInMessageCatalogue } from './translations.ts';
import type { Detection, DetectionGroup, TextRange } from './types.ts';

const NAME_HEAD = behind(raw`(?<!\\|%(?=[\dA-F]{2})|%\d(?=[\dA-F]))([\w.-]{0,80})`);
/** Matches the rest of a name. Some hints count only at the end of a word, and `author` does not count as `auth`. */
const NAME_TAIL = sticky(raw`(?!(?<=_pat|api|login)\w|(?<=auth)or(?!iz))[\w.-]{0,80}(?<![.-])`, 'i');
/** Matches what can follow a name that has a value. This rules out most mentions before their words are analysed. */
const MAY_BIND = raw`[\s"'\x60\\:=?|<>([\]*!：,{+是为は]|\.=|%(?:22|3[ADad])|&quot;|;[\w"\\]|\)[\s"\\]{0,40}[vV"]|(?<=(?:= ?|quals\()[$@\w.>()-]{1,80})`;
const BINDS = sticky(MAY_BIND);
/** In `auth-errors.ts:20`, the name is a file name and the value is a line number. */
const LINE_OF_FILE = sticky(raw`(?<=\.[a-z]{1,4}):\d{1,6}[\]):]`);
const WORD_BEFORE = behind(raw`\b((?:mot )?[A-Za-z]{2,20} )`, 'i');
const NEEDS_QUALIFIER = /^(?:key|token|phrase|passe|sandi)$/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const NON_ASCII_NAME = new RegExp(NON_ASCII_WORD, 'gi');
/** Only the text around non-ASCII letters is searched, since most files have few of them. */
const NON_ASCII_LETTERS = /[\u00c0-\u1fff\u3040-\ud7af].*/g;
const MAX_ASCII_PREFIX = 10;

type GroupReader = (text: string, name: TextRange, meaning: NameMeaning) => DetectionGroup | undefined;

/**
 * Wraps a reader so that it skips a name that lies inside `maxDepth` groups which it has already read. This keeps the
 * scan linear for deeply nested collections.
 */
function limitNesting(read: GroupReader, maxDepth: number): GroupReader {
  const ends: number[] = Array(maxDepth).fill(0);
  return (text, name, meaning) => {
    const free = ends.findIndex((end) => end <= name.start);
    const group = free < 0 ? undefined : read(text, name, meaning);
    if (group) ends[free] = group.end;
    return group;
  };
}

/** Returns the name at a range. In a sentence or a label it may include the word before, as in "API key". */
function nameAt(text: string, { start, end }: TextRange): string {
  const name = text.slice(start, end);
  return NEEDS_QUALIFIER.test(name) ? (matchAt(WORD_BEFORE, text, start)?.[1] ?? '') + name : name;
}

/** A cache, because the files of a project use the same few names. */
const meanings = new Map<string, NameMeaning | undefined>();
const MAX_CACHED_NAMES = 2000;

function cachedMeaningOf(name: string): NameMeaning | undefined {
  if (meanings.has(name)) return meanings.get(name);
  if (meanings.size >= MAX_CACHED_NAMES) meanings.clear();
  const meaning = meaningOf(name);
  // The name is copied, because a slice would keep the whole text and its secrets in memory.
  meanings.set(Buffer.from(name).toString(), meaning);
  return meaning;
}

function readSecret(text: string, name: TextRange, meaning: NameMeaning): Detection | undefined {
  const value = readBoundValue(text, name, meaning.strength === 'possible' && meaning.kind !== KIND.privateKey);
  if (!value || !isSecretValue(value.text, meaning)) return undefined;
  // A UUID under a bare `key` identifies a row or an element, unless it is a parameter of a URL.
  const isBareKey =
    meaning.strength === 'possible' && /^(?![?&]).?keys?$/is.test(text.slice(Math.max(0, name.start - 1), name.end));
  if ((isBareKey && UUID.test(value.text)) || isInMessageCatalogue(text, value)) return undefined;
  return detectionOf(meaning.kind, extendToWholeWord(text, value));
}

/** Finds values that only their name marks as secret. */
function findNamedSecrets(text: string, cues: readonly Cue[]): Detection[] {
  const members: Detection[] = [];
  const singles: Detection[] = [];
  const readers = [
    limitNesting(readBracketedSecrets, 8),
    limitNesting(readSecretsBelow, 8),
    limitNesting(readInsertedSecrets, 1),
    limitNesting(readTableSecrets, 1),
  ];
  eachCue(cues, ({ start: index, end: hintEnd }) => {
    if (!isAt(NAME_TAIL, text, hintEnd)) return;
    const end = NAME_TAIL.lastIndex;
    if (!isAt(BINDS, text, end)) return end;
    const name = { start: index - (matchAt(NAME_HEAD, text, index)?.[1]?.length ?? 0), end };
    const meaning = cachedMeaningOf(nameAt(text, name));
    if (!meaning || isAt(LINE_OF_FILE, text, end)) return end;
    for (const read of readers) {
      for (const detection of read(text, name, meaning)?.detections ?? []) members.push(detection);
    }
    const secret = readSecret(text, name, meaning);
    if (secret) singles.push(secret);
    return Math.max(end, secret?.end ?? 0);
  });
  return singles.concat(members.filter((member) => !isInMessageCatalogue(text, member)));
}

export const namedSecrets: CuedDetector = { words: NAME_HINTS, ignoresCase: true, detect: findNamedSecrets };

/** Finds secrets under names such as `пароль` and `密码`. They need their own search, because cues are ASCII only. */
export function findSecretsByNonAsciiNames(text: string): Detection[] {
  if (Buffer.byteLength(text) === text.length) return [];
  const cues: Cue[] = [];
  for (const { 0: restOfLine, index } of text.matchAll(NON_ASCII_LETTERS)) {
    const from = Math.max(0, index - MAX_ASCII_PREFIX);
    for (const { 0: word, index: at } of text.slice(from, index + restOfLine.length).matchAll(NON_ASCII_NAME))
      cues.push({ word, start: from + at, end: from + at + word.length });
  }
  return cues.length > 0 ? findNamedSecrets(text, cues) : [];
}
