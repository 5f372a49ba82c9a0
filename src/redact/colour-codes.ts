/** Lets detectors read terminal output as it is displayed, without ANSI colour codes. */
import { detectWithout } from './omissions.ts';
import { anyOf, raw } from './patterns.ts';
import type { Detection, Detector } from './types.ts';

/** Matches the escape character, and the ways that programs, JSON, `cat -v` and syslog write it. */
const ESCAPE = anyOf(raw`[\x1b␛]`, raw`\\{1,8}(?:u001[bB]|u\{1[bB]\}|x1[bB]|0?33|[eE])`, raw`\^\[`, '#033');
/**
 * Matches what follows the escape character. A cursor movement must include a number, so that an unfinished `ESC[`
 * cannot swallow the first letter of a token.
 */
const COMMAND = anyOf(raw`\[(?:\d{0,3}[;:]){0,16}\d{0,3}[mK]`, raw`\[\??\d{1,4}(?:;\d{1,4})?[A-HJhl]`, raw`\(B`);
const CODES = new RegExp(`(?:${ESCAPE}${COMMAND}){1,32}`, 'g');
/** Searching for these strings first is several times as fast on text without codes. */
const ESCAPE_MARKS = ['\x1b', '␛', '^[', '#033'];
const WRITTEN_ESCAPE = /\\[ux03eE]/;
const LETTER_OR_DIGIT = /[A-Za-z0-9]/;

interface Code {
  start: number;
  end: number;
  isBetweenLetters: boolean;
}

function findCodes(text: string): Code[] {
  const hasWrittenEscape = text.includes('\\') && WRITTEN_ESCAPE.test(text);
  if (!hasWrittenEscape && !ESCAPE_MARKS.some((mark) => text.includes(mark))) return [];
  return Array.from(text.matchAll(CODES), ({ 0: code, index: start }) => {
    const end = start + code.length;
    const isBetweenLetters = LETTER_OR_DIGIT.test(text.charAt(start - 1)) && LETTER_OR_DIGIT.test(text.charAt(end));
    return { start, end, isBetweenLetters };
  });
}

/**
 * Runs a detector without the codes. A code between letters may highlight part of a token, as grep does, or separate
 * two words, so both readings are scanned.
 */
function detectAsShown(codes: readonly Code[], text: string, detect: Detector): Detection[] {
  const readings = codes.some(({ isBetweenLetters }) => isBetweenLetters) ? ['', ' '] : [''];
  return readings.flatMap((betweenLetters) => {
    const omissions = codes.map((code) => ({ ...code, replacement: code.isBetweenLetters ? betweenLetters : '' }));
    return detectWithout(omissions, text, detect);
  });
}

/** Wraps a detector that would mistake a colour code for part of a value. */
export const ignoringColours =
  (detect: Detector): Detector =>
  (text) => {
    const codes = findCodes(text);
    return codes.length === 0 ? detect(text) : detectAsShown(codes, text, detect);
  };

/** Wraps a user's rule, which runs both with and without colour codes because it may match a code itself. */
export const withAndWithoutColours =
  (detect: Detector): Detector =>
  (text) => {
    const codes = findCodes(text);
    return codes.length === 0 ? detect(text) : detect(text).concat(detectAsShown(codes, text, detect));
  };
