import { DocketError, decodeAs, detectEncoding, encodeAs } from '../../base/index.ts';
import { lineNumberAt } from '../offsets.ts';

const CONVERT_HINT = 'Convert the file to UTF-8 first.';

/** Encodes the new text of the file at `path`. Throws unless reading the bytes back would give the same text. */
export function encodeExactly(text: string, encoding: string, path: string): Buffer {
  const bytes = encodeAs(text, encoding);
  const stored = decodeAs(bytes, encoding);
  if (stored !== text) {
    const at = text.split('').findIndex((unit, index) => unit !== stored[index]);
    const code = (text.codePointAt(at) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    const why = `its encoding, ${encoding}, cannot hold U+${code} (line ${lineNumberAt(text, at)})`;
    const hint = encoding.startsWith('utf-') ? undefined : CONVERT_HINT;
    throw new DocketError('invalid_input', `Cannot write ${path}: ${why}`, { hint });
  }
  // The new bytes must also be detected correctly, because without a byte order mark readers guess the encoding from
  // the content.
  const guessed = detectEncoding(bytes);
  if (guessed && decodeAs(bytes, guessed) === text) return bytes;
  const why = `in ${encoding}, the new text would be read back as ${guessed ?? 'binary data'}`;
  throw new DocketError('invalid_input', `Cannot write ${path}: ${why}`, { hint: guessed && CONVERT_HINT });
}

/** Whether decoding and re-encoding yields the same bytes, so that an edit changes only what it means to. */
export const roundTrips = (bytes: Buffer, encoding: string): boolean =>
  encodeAs(decodeAs(bytes, encoding), encoding).equals(bytes);
