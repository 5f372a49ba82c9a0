import { readFileSync, statSync } from 'node:fs';
import { decodeAs, decodingNote, detectEncoding } from './encodings.ts';
import { DocketError, messageOf, systemCodeOf } from './errors.ts';

export interface DecodedText {
  /** The text, without a byte order mark and with `\n` line endings. */
  text: string;
  /** Set when the encoding was guessed or some bytes were invalid. It is a clause that follows the file's name. */
  note?: string;
}

/** Decodes a file's bytes in whatever encoding they have. Returns undefined for binary data. */
export function decodeWithNote(bytes: Buffer): DecodedText | undefined {
  const encoding = detectEncoding(bytes);
  if (!encoding) return undefined;
  const raw = decodeAs(bytes, encoding);
  const text = withUnixLineEndings(raw.startsWith('\ufeff') ? raw.slice(1) : raw);
  const note = decodingNote(bytes, encoding, raw);
  return note ? { text, note } : { text };
}

/** Returns the text in `bytes` without a byte order mark and with `\n` line endings, or undefined for binary data. */
export const decodeText = (bytes: Buffer): string | undefined => decodeWithNote(bytes)?.text;

/**
 * Converts line endings to `\n`. As in editors, a lone CR ends a line only in a file that has no other line endings.
 */
const withUnixLineEndings = (text: string): string =>
  text.includes('\r') ? text.replaceAll(text.includes('\n') ? '\r\n' : '\r', '\n') : text;

/** Whether a media type is a kind of text. The type may have parameters and be in any case. */
export const isTextType = (mediaType: string): boolean =>
  /^text\/|[/+](json|xml|yaml|x-yaml|javascript|x-sh|sql|toml)\s*(;|$)/i.test(mediaType);

export function readBytes(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    const code = systemCodeOf(cause);
    if (code === 'ENOENT') throw new DocketError('not_found', `There is no file ${path}`, { cause });
    const why = code === 'EISDIR' ? 'it is a folder' : messageOf(cause);
    throw new DocketError('invalid_input', `Cannot read ${path}: ${why}`, { cause });
  }
}

export function requireText(bytes: Buffer, name: string): string {
  const text = decodeText(bytes);
  if (text === undefined) throw new DocketError('invalid_input', `Cannot read ${name}: it holds binary data, not text`);
  return text;
}

/** Reads a text file that a user named, in whatever encoding their editor saved it. */
export const readTextFile = (path: string): string => requireText(readBytes(path), path);

/** Returns the lines of a small optional file, or none if it is missing or unreadable. */
export function tryReadLines(path: string): string[] {
  try {
    return statSync(path).isFile() ? (decodeText(readFileSync(path))?.split('\n') ?? []) : [];
  } catch {
    return [];
  }
}

/** Compares strings by code unit, which gives the same order in every locale. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export const formatNumber = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatNumber(count)} ${count === 1 ? one : many}`;

/** Returns the first line, shortened to `length` characters with an ellipsis if necessary. */
export function firstLine(text: string, length: number): string {
  const characters = [...(text.slice(0, length * 2 + 2).split('\n', 1)[0] ?? '')];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/**
 * Formats an amount without a currency. Small amounts keep three significant digits, since one call can cost far less
 * than a cent.
 */
export const formatMoney = (amount: number): string =>
  amount.toLocaleString(
    'en-US',
    amount > 0 && amount < 0.1
      ? { maximumSignificantDigits: 3 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 },
  );

/** Escapes a text for use in a regular expression. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
