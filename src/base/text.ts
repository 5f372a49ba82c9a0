import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { DocketError, messageOf, systemCodeOf } from './errors.ts';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';

const SAMPLE_BYTES = 8192;
// Windows-1252 differs from Latin-1 only here. Some Node versions decode the one as the other, so it is spelt out.
const WINDOWS_1252_FROM_0X80 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** The encoding of a text, or undefined for binary data. */
export function detectEncoding(bytes: Buffer): Encoding | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes[2] === 0 && bytes[3] === 0 ? undefined : 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (sample.includes(0)) return unmarkedUtf16(sample);
  if (isUtf8(bytes)) return 'utf-8';
  if (sample.filter(isControl).length > sample.length / 50) return undefined;
  return isDamagedUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

/** Decodes as the encoding says, keeping a byte order mark and the line endings. */
export function decodeAs(bytes: Buffer, encoding: Encoding): string {
  if (encoding === 'utf-8') return bytes.toString('utf8');
  if (encoding !== 'windows-1252') return new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  return bytes.toString('latin1').replace(/[\x80-\x9f]/g, (c) => WINDOWS_1252_FROM_0X80.charAt(c.charCodeAt(0) - 0x80));
}

/** The text in `bytes` without a byte order mark and with `\n` line endings, or undefined for binary data. */
export function decodeText(bytes: Buffer): string | undefined {
  const encoding = detectEncoding(bytes);
  if (!encoding) return undefined;
  const text = decodeAs(bytes, encoding);
  const unmarked = text.startsWith('\ufeff') ? text.slice(1) : text;
  if (!unmarked.includes('\r')) return unmarked;
  // A lone CR ends a line only in a file that has no other line ending; elsewhere editors do not count it.
  return unmarked.replaceAll(unmarked.includes('\n') ? '\r\n' : '\r', '\n');
}

/** By a media type, which may have parameters and any case. */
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

/** Reads a file that a user named, however their editor saved it. */
export const readTextFile = (path: string): string => requireText(readBytes(path), path);

/** The lines of a small optional file, or none if it is not there or cannot be read. */
export function readLinesIfAny(path: string): string[] {
  try {
    return statSync(path).isFile() ? (decodeText(readFileSync(path))?.split('\n') ?? []) : [];
  } catch {
    return [];
  }
}

/** Orders by code unit, which is the same in every locale. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export const formatNumber = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatNumber(count)} ${count === 1 ? one : many}`;

const isControl = (byte: number): boolean => byte < 9 || (byte > 13 && byte < 32 && byte !== 27);

/** Without a mark, UTF-16 shows as mostly ASCII with a zero in every other byte. */
function unmarkedUtf16(sample: Buffer): Encoding | undefined {
  if (sample.length < 4 || sample.length % 2 !== 0) return undefined;
  let little = 0;
  let big = 0;
  for (let at = 0; at < sample.length; at += 2) {
    const unit = sample.readUInt16LE(at);
    if (unit === 0) return undefined;
    if (unit < 0x80 && !isControl(unit)) little++;
    if ((unit & 0x80ff) === 0 && !isControl(unit >> 8)) big++;
  }
  const most = sample.length * 0.35;
  return little > most ? 'utf-16le' : big > most ? 'utf-16be' : undefined;
}

/** One stray byte should not turn every accent of a UTF-8 file into two wrong letters. */
function isDamagedUtf8(bytes: Buffer): boolean {
  const text = bytes.toString('utf8');
  const broken = text.match(/\ufffd/g)?.length ?? 0;
  return (text.match(/[\u0080-\ufffc]/g)?.length ?? 0) >= broken;
}

/** The first line, cut to `length` characters with an ellipsis. */
export function firstLine(text: string, length: number): string {
  const characters = [...(text.slice(0, length * 2 + 2).split('\n', 1)[0] ?? '')];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}
