import { unzipSync } from 'fflate';
import mammoth from 'mammoth';
import {
  type ConversionFailure,
  type ConvertedDocument,
  damaged,
  MAX_UNPACKED_BYTES,
  UNPACKS_TOO_LARGE,
} from './conversion.ts';
import { htmlToMarkdown } from './html.ts';

/** The first bytes of Word's older container format, which also wraps an encrypted DOCX. */
const OLD_CONTAINER = Buffer.from('d0cf11e0a1b11ae1', 'hex');

/** Converts a DOCX file to Markdown by way of HTML. */
export async function convertDocx(bytes: Buffer): Promise<ConvertedDocument | ConversionFailure> {
  if (bytes.subarray(0, OLD_CONTAINER.length).equals(OLD_CONTAINER)) {
    return bytes.includes(Buffer.from('EncryptedPackage', 'utf16le'))
      ? { problem: 'encrypted', detail: 'it is encrypted with a password' }
      : { problem: 'unsupported', detail: "it is in Word's older .doc format" };
  }
  let images = 0;
  // The images are counted and never unpacked.
  const convertImage = mammoth.images.imgElement(async () => ({ src: String(++images) }));
  try {
    if (unpackedSize(bytes) > MAX_UNPACKED_BYTES) return UNPACKS_TOO_LARGE;
    const { value } = await mammoth.convertToHtml(
      { buffer: bytes },
      { convertImage, externalFileAccess: false, styleMap: ["p[style-name='Title'] => h1:fresh"] },
    );
    const text = htmlToMarkdown(value);
    if (images > 0 && !text.trim()) return { problem: 'scanned', detail: 'it is scanned: it has images, and no text' };
    return { pages: [text], notes: images > 0 ? [`Its images are not read: it has ${images}.`] : [] };
  } catch {
    return damaged('a DOCX file');
  }
}

/** Adds up the sizes that the archive declares, and unpacks nothing. */
function unpackedSize(bytes: Buffer): number {
  let total = 0;
  unzipSync(bytes, {
    filter({ originalSize }) {
      total += originalSize;
      return false;
    },
  });
  return total;
}
