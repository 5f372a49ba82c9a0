/** Lets detectors read terminal output as it is shown, without the codes that colour it. */
import { detectWithout } from './omissions.ts';
import { anyOf, raw } from './patterns.ts';
import type { Detector, Sighting } from './types.ts';

/** The escape character, and how programs, JSON, `cat -v` and syslog spell it. */
const ESCAPE = anyOf(raw`[\x1b␛]`, raw`\\{1,8}(?:u001[bB]|u\{1[bB]\}|x1[bB]|0?33|[eE])`, raw`\^\[`, '#033');
/** Cursor movements need a number here, so that an open `ESC[` cannot swallow the first letter of a token. */
const COMMAND = anyOf(raw`\[(?:\d{0,3}[;:]){0,16}\d{0,3}[mK]`, raw`\[\??\d{1,4}(?:;\d{1,4})?[A-HJhl]`, raw`\(B`);
const CODES = new RegExp(`(?:${ESCAPE}${COMMAND}){1,32}`, 'g');
/** Looking for these first is several times as fast on text without codes. */
const ESCAPE_MARKS = ['\x1b', '␛', '^[', '#033'];
const SPELT_ESCAPE = /\\[ux03eE]/;
const LETTER_OR_DIGIT = /[A-Za-z0-9]/;

interface Code {
  start: number;
  end: number;
  isBetweenLetters: boolean;
}

function findCodes(text: string): Code[] {
  const isSpelt = text.includes('\\') && SPELT_ESCAPE.test(text);
  if (!isSpelt && !ESCAPE_MARKS.some((mark) => text.includes(mark))) return [];
  return Array.from(text.matchAll(CODES), ({ 0: code, index: start }) => {
    const end = start + code.length;
    const isBetweenLetters = LETTER_OR_DIGIT.test(text.charAt(start - 1)) && LETTER_OR_DIGIT.test(text.charAt(end));
    return { start, end, isBetweenLetters };
  });
}

/** A code between letters may highlight part of a token, as grep's do, or part two words. Both readings count. */
function detectAsShown(codes: readonly Code[], text: string, detect: Detector): Sighting[] {
  const readings = codes.some(({ isBetweenLetters }) => isBetweenLetters) ? ['', ' '] : [''];
  return readings.flatMap((betweenLetters) => {
    const omissions = codes.map((code) => ({ ...code, standIn: code.isBetweenLetters ? betweenLetters : '' }));
    return detectWithout(omissions, text, detect);
  });
}

/** For detectors that would take a code for part of a value. */
export const ignoringColours =
  (detect: Detector): Detector =>
  (text) => {
    const codes = findCodes(text);
    return codes.length === 0 ? detect(text) : detectAsShown(codes, text, detect);
  };

/** For a user's rules, which may spell out a code themselves. */
export const withAndWithoutColours =
  (detect: Detector): Detector =>
  (text) => {
    const codes = findCodes(text);
    return codes.length === 0 ? detect(text) : detect(text).concat(detectAsShown(codes, text, detect));
  };
