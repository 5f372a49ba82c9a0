// o200k_base cuts a text into pieces with a regular expression before it merges bytes. This file makes the same cuts in
// ASCII text by hand, which is several times as fast and needs no string for each piece.

const [UPPER, LOWER, DIGIT, BLANK, LINE_BREAK, MARK, SLASH] = [1, 2, 4, 8, 16, 32, 64];
const LETTER = UPPER | LOWER;
const WHITESPACE = BLANK | LINE_BREAK;
const [SPACE, APOSTROPHE] = [0x20, 0x27];
const MAX_DIGITS = 3;

const PATTERNS = [
  [/[A-Z]/, UPPER],
  [/[a-z]/, LOWER],
  [/\d/, DIGIT],
  [/[\r\n]/, LINE_BREAK],
  [/\s/, BLANK],
  [/\//, MARK | SLASH],
] as const;

const CLASSES = Uint8Array.from(
  { length: 0x80 },
  (_, code) => PATTERNS.find(([pattern]) => pattern.test(String.fromCharCode(code)))?.[1] ?? MARK,
);

/** Returns the character class of a byte, or 0 past the end. */
const classAt = (bytes: Uint8Array, at: number): number => (at < bytes.length ? (CLASSES[bytes[at] ?? 0] ?? 0) : 0);

function skip(bytes: Uint8Array, start: number, classes: number): number {
  let at = start;
  while (classAt(bytes, at) & classes) at++;
  return at;
}

function endOfWord(bytes: Buffer, start: number): number {
  const end = skip(bytes, skip(bytes, start, UPPER), LOWER);
  if (end === bytes.length || bytes[end] !== APOSTROPHE) return end;
  return end + (/^'(?:[sdmt]|ll|[vr]e)/i.exec(bytes.toString('latin1', end, end + 3))?.[0].length ?? 0);
}

/**
 * Returns the end of a piece of whitespace, which is after its last line break. Without a line break, the last
 * character is left to the next piece.
 */
function endOfWhitespace(bytes: Uint8Array, start: number): number {
  const end = skip(bytes, start, WHITESPACE);
  for (let at = end; at > start; at--) if (classAt(bytes, at - 1) === LINE_BREAK) return at;
  return end < bytes.length && end - start > 1 ? end - 1 : end;
}

/** Returns the end of the piece that begins at `start`. Every byte must be ASCII. */
export function endOfPiece(bytes: Buffer, start: number): number {
  const first = classAt(bytes, start);
  const second = classAt(bytes, start + 1);
  if (first & LETTER) return endOfWord(bytes, start);
  if (first & DIGIT) {
    let end = start + 1;
    while (end < start + MAX_DIGITS && classAt(bytes, end) & DIGIT) end++;
    return end;
  }
  if (first !== LINE_BREAK && second & LETTER) return endOfWord(bytes, start + 1);
  if (first & MARK || (bytes[start] === SPACE && second & MARK))
    return skip(bytes, skip(bytes, start + 1, MARK), LINE_BREAK | SLASH);
  return endOfWhitespace(bytes, start);
}
