import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type Chardet from 'chardet';
import type Iconv from 'iconv-lite';
import { once } from './collections.ts';

// Most runs meet only UTF-8, so the libraries are loaded when the first other file needs them.
const chardet = once((): typeof Chardet => createRequire(import.meta.url)('chardet'));
const iconv = once((): typeof Iconv => createRequire(import.meta.url)('iconv-lite'));

const BINARY_SAMPLE_BYTES = 8192;
const GUESS_SAMPLE_BYTES = 4096;
const DEFAULT_LEGACY_ENCODING = 'windows-1252';
/**
 * With fewer non-ASCII bytes than this, the default encoding is used. A few accents, as in an author's name, fit too
 * many encodings.
 */
const MIN_BYTES_TO_GUESS = 6;
/** chardet gives this confidence to an encoding in which the bytes are merely valid. */
const NO_EVIDENCE = 10;

/** Returns the name of the encoding of some text, or undefined for binary data. */
export function detectEncoding(bytes: Buffer): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes[2] === 0 && bytes[3] === 0 ? undefined : 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const sample = bytes.subarray(0, BINARY_SAMPLE_BYTES);
  if (sample.includes(0)) return ['utf-16le', 'utf-16be'].find((encoding) => isUnmarkedUtf16(sample, encoding));
  if (isUtf8(bytes)) return 'utf-8';
  if (sample.filter(isControl).length > sample.length / 50) return undefined;
  return isDamagedUtf8(bytes) ? 'utf-8' : guessLegacyEncoding(bytes);
}

/** Decodes bytes, keeping a byte order mark and the line endings. Invalid bytes become U+FFFD. */
export function decodeAs(bytes: Buffer, encoding: string): string {
  if (encoding === 'utf-8') return bytes.toString();
  return encoding.startsWith('utf-')
    ? new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes)
    : iconv().decode(bytes, encoding);
}

/** Reverses `decodeAs`. A character that the encoding lacks is replaced. */
export const encodeAs = (text: string, encoding: string): Buffer =>
  encoding === 'utf-8' ? Buffer.from(text) : iconv().encode(text, encoding);

/**
 * Explains why `text`, decoded from `bytes`, may not be what the author wrote. The result is a clause that follows the
 * file's name.
 */
export function decodingNote(bytes: Buffer, encoding: string, text: string): string | undefined {
  const isGuess = encoding !== 'utf-8' && !text.startsWith('\ufeff');
  const isDamaged = encoding === 'utf-8' ? !isUtf8(bytes) : text.includes('\ufffd');
  const clauses = [
    isGuess && `was read as ${encoding}, which is a guess from its bytes`,
    isDamaged && `has bytes that are not valid ${encoding}, which are shown as U+FFFD`,
  ];
  return clauses.filter(Boolean).join(', and ') || undefined;
}

/**
 * Guesses a legacy encoding with chardet. chardet is built for prose, and takes source code with a few foreign comments
 * for English. It is therefore shown only the lines that are not ASCII, repeated to fill the sample because it does not
 * score ten characters or fewer.
 */
function guessLegacyEncoding(bytes: Buffer): string {
  const lines = bytes.toString('latin1').split(/[\r\n]/);
  const evidence = `${lines.filter((line) => /[\x80-\xff]/.test(line)).join('\n')}\n`;
  if (countOf(/[\x80-\xff]/g, evidence) < MIN_BYTES_TO_GUESS) return DEFAULT_LEGACY_ENCODING;
  // Japanese, Korean and Chinese are considered only if there are three double-byte characters in a row. An accent and
  // the letter after it, as in "¡Hola", also form one, but seldom three.
  const mayBeDoubleByte = /(?:[\x80-\xff][\x40-\xff]){3}/.test(evidence);
  const best = chardet()
    .analyse(Buffer.alloc(GUESS_SAMPLE_BYTES, evidence, 'latin1'))
    .filter(({ name }) => !name.startsWith('UTF') && iconv().encodingExists(name))
    .find(({ confidence, lang = '' }) => confidence > NO_EVIDENCE && (mayBeDoubleByte || !/^(ja|ko|zh)$/.test(lang)));
  // Windows-1252 is used instead of ISO-8859-1, because it has the same printable characters and more that an edit may
  // need.
  return !best || best.name === 'ISO-8859-1' ? DEFAULT_LEGACY_ENCODING : best.name;
}

/**
 * Whether a sample is UTF-16 without a byte order mark, which chardet cannot detect. Unlike binary data, such text is
 * mostly ASCII.
 */
function isUnmarkedUtf16(sample: Buffer, encoding: string): boolean {
  if (sample.length < 4 || sample.length % 2 !== 0) return false;
  const text = decodeAs(sample, encoding);
  return !text.includes('\0') && countOf(/[\t-\r -~]/g, text) > text.length * 0.7;
}

/**
 * Whether bytes are UTF-8 with a few invalid ones. One stray byte should not turn every accent into two wrong letters.
 */
function isDamagedUtf8(bytes: Buffer): boolean {
  const text = bytes.toString();
  return countOf(/[\u0080-\ufffc]/g, text) >= countOf(/\ufffd/g, text);
}

const isControl = (byte: number): boolean => byte < 9 || (byte > 13 && byte < 32 && byte !== 27);

const countOf = (pattern: RegExp, text: string): number => text.match(pattern)?.length ?? 0;
