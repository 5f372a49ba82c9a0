/** Finds the passwords in the `user:password` lines that are fed to `chpasswd`. */
import { type Cue, type CuedDetector, eachMatchAt } from './cues.ts';
import { isDummyValue } from './harmless-values.ts';
import { KIND } from './kinds.ts';
import { linesAfter } from './lines.ts';
import { detectionOf, literalAt, readQuoted, readWord } from './literals.ts';
import { behind, matchAt, optional, QUOTE, raw, skip, sticky } from './patterns.ts';
import type { Detection, TextRange } from './types.ts';

/** With `-e`, the input holds hashes rather than passwords. */
const COMMAND = /chpasswd(?! -e| --encrypted)/y;
const ECHOED = behind(raw`(?:echo|printf) (?:-[ne]{1,2} )?((?:[^\n|]{1,1000}?) ?\| ?(?:sudo )?(?:/[\w/]{1,20}/)?)`);
const HERE_STRING = sticky(' ?<<< ?');
const HERE_DOCUMENT = sticky(raw` ?<<-? ?${optional(QUOTE)}\w{1,20}${optional(QUOTE)}`);
const ACCOUNT = /(?<=^[ \t]{0,40}|\\n)([\w.{}$-]{1,64}:)(.+?)(?=\\+n|$)/g;

function readArgument(text: string, at: number): TextRange[] {
  const quoted = readQuoted(text, at);
  const word = quoted ? undefined : readWord(text, at)?.text.replace(/\|.*/, '');
  const argument = word ? literalAt(at, word) : quoted;
  return argument ? [argument] : [];
}

function inputOf(text: string, start: number, end: number): Iterable<TextRange> {
  const [afterString, afterDocument] = [skip(HERE_STRING, text, end), skip(HERE_DOCUMENT, text, end)];
  if (afterString > end) return readArgument(text, afterString);
  if (afterDocument > end) return linesAfter(text, afterDocument);
  const echoed = matchAt(ECHOED, text, start)?.[1];
  return echoed ? readArgument(text, start - echoed.length) : [];
}

function findChpasswdPasswords(text: string, cues: readonly Cue[]): Detection[] {
  const detections: Detection[] = [];
  eachMatchAt(COMMAND, text, cues, ({ 0: command, index }) => {
    let readUntil = index;
    for (const { start, end } of inputOf(text, index, index + command.length)) {
      const accounts = [...text.slice(start, end).matchAll(ACCOUNT)];
      if (accounts.length === 0) break;
      for (const { 1: user = '', 2: password = '', index: at } of accounts) {
        if (!isDummyValue(password))
          detections.push(detectionOf(KIND.password, literalAt(start + at + user.length, password)));
      }
      readUntil = end;
    }
    return readUntil;
  });
  return detections;
}

export const chpasswdPasswords: CuedDetector = { words: ['chpasswd'], detect: findChpasswdPasswords };
