import { DocketError, decodeAs, detectEncoding, type Encoding, once } from '../../../base/index.ts';
import { lineNumberAt } from '../offsets.ts';

const windows1252Bytes = once(() => {
  const characters = decodeAs(Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)), 'windows-1252');
  return new Map([...characters].map((character, byte) => [character, byte]));
});

/** The reverse of `decodeAs`. Throws rather than write a stand-in for a character. `path` names the file in errors. */
export function encodeAs(text: string, encoding: Encoding, path: string): Buffer {
  const at = encoding === 'windows-1252' ? firstBeyondWindows1252(text) : text.search(/\p{Surrogate}/u);
  if (at >= 0) {
    const code = (text.codePointAt(at) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    const why = `its encoding, ${encoding}, cannot hold U+${code} (line ${lineNumberAt(text, at)})`;
    const hint = encoding === 'windows-1252' ? 'Convert the file to UTF-8 first.' : undefined;
    throw new DocketError('invalid_input', `Cannot write ${path}: ${why}`, { hint });
  }
  const bytes = toBytes(text, encoding);
  // Without a byte order mark, readers guess the encoding from the content.
  const guessed = detectEncoding(bytes);
  if (guessed && decodeAs(bytes, guessed) === text) return bytes;
  const why = `in ${encoding}, the new text would be read back as ${guessed ?? 'binary data'}`;
  throw new DocketError('invalid_input', `Cannot write ${path}: ${why}`);
}

export const roundTrips = (bytes: Buffer, encoding: Encoding): boolean =>
  toBytes(decodeAs(bytes, encoding), encoding).equals(bytes);

const firstBeyondWindows1252 = (text: string): number =>
  text.split('').findIndex((character) => !windows1252Bytes().has(character));

function toBytes(text: string, encoding: Encoding): Buffer {
  if (encoding === 'utf-8') return Buffer.from(text, 'utf8');
  if (encoding === 'windows-1252') return Buffer.from(text.split('').map((one) => windows1252Bytes().get(one) ?? 0));
  const bytes = Buffer.from(text, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
