import { constants, inflateSync } from 'node:zlib';
import { getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import {
  type ConversionFailure,
  type ConvertedDocument,
  damaged,
  MAX_CHARACTERS,
  MAX_PAGES,
  MAX_UNPACKED_BYTES,
  TOO_MUCH_TEXT,
  tooLarge,
  UNPACKS_TOO_LARGE,
} from './conversion.ts';
import { linesOf, type PdfLine, pagesAsMarkdown } from './pdf-layout.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
/** Why a page has no text. */
type EmptyPageCause = 'blank' | 'image' | 'font' | 'damaged';

const MAX_PAGES_NAMED = 20;
const GAP_NOTES = {
  image: 'These pages are scanned or hold only pictures, and are not read',
  font: 'These pages use a font whose characters cannot be read',
  damaged: 'These pages are damaged, and are not read',
};

/** Converts a PDF to Markdown, page by page, and notes the pages that have no readable text. */
export async function convertPdf(bytes: Buffer): Promise<ConvertedDocument | ConversionFailure> {
  if (unpacksTooLarge(bytes)) return UNPACKS_TOO_LARGE;
  // PDF.js is loaded outside the try block, so that a broken installation is not reported as a damaged file.
  await getResolvedPDFJS();
  let pdf: Pdf;
  try {
    pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  } catch (error) {
    return Object(error).name === 'PasswordException'
      ? { problem: 'encrypted', detail: 'it is encrypted with a password' }
      : damaged('a PDF');
  }
  try {
    return await readPages(pdf);
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function readPages(pdf: Pdf): Promise<ConvertedDocument | ConversionFailure> {
  if (pdf.numPages > MAX_PAGES) return tooLarge(`it has ${pdf.numPages} pages, and the limit is ${MAX_PAGES}`);
  const pages: PdfLine[][] = [];
  const gaps: Record<EmptyPageCause, number[]> = { blank: [], image: [], font: [], damaged: [] };
  let characters = 0;
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await readPage(pdf, number).catch((): EmptyPageCause => 'damaged');
    if (typeof page === 'string') gaps[page].push(number);
    else for (const { text } of page) characters += text.length;
    pages.push(typeof page === 'string' ? [] : page);
    if (characters > MAX_CHARACTERS) return TOO_MUCH_TEXT;
  }
  if (characters === 0) {
    if (gaps.font.length > 0) return { problem: 'unsupported', detail: 'the characters of its fonts cannot be read' };
    if (gaps.image.length > 0)
      return { problem: 'scanned', detail: 'it is scanned: its pages have images, and no text' };
    if (gaps.damaged.length > 0) return damaged('a PDF');
  }
  const notes = (['image', 'font', 'damaged'] as const).flatMap((gap) =>
    gaps[gap].length > 0 ? `${GAP_NOTES[gap]}: ${listed(gaps[gap])}.` : [],
  );
  return { pages: pagesAsMarkdown(pages), notes };
}

async function readPage(pdf: Pdf, number: number): Promise<PdfLine[] | EmptyPageCause> {
  const page = await pdf.getPage(number);
  try {
    const lines = linesOf((await page.getTextContent()).items.filter((item) => 'str' in item));
    if (lines.length > 0) return lines;
    const { OPS } = await getResolvedPDFJS();
    const steps = new Set((await page.getOperatorList()).fnArray);
    const draws = [OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject, OPS.constructPath];
    if (draws.some((step) => steps.has(step))) return 'image';
    if (steps.has(OPS.showText) || steps.has(OPS.setFont)) return 'font';
    // An image in a format that PDF.js cannot decode here leaves only the operation that positions it.
    return steps.has(OPS.transform) ? 'image' : 'blank';
  } finally {
    page.cleanup();
  }
}

const listed = (numbers: readonly number[]): string =>
  numbers.slice(0, MAX_PAGES_NAMED).join(', ') +
  (numbers.length > MAX_PAGES_NAMED ? ` and ${numbers.length - MAX_PAGES_NAMED} more` : '');

/** Detects a compression bomb by inflating every stream except images, because PDF.js has no limit on their size. */
function unpacksTooLarge(bytes: Buffer): boolean {
  let room = MAX_UNPACKED_BYTES;
  for (const match of bytes.toString('latin1').matchAll(/(?<!end)stream\r?\n/g)) {
    const header = match.input.slice(Math.max(0, match.index - 1000), match.index);
    if (/\/Subtype\s*\/Image/.test(header.slice(header.lastIndexOf(' obj') + 1))) continue;
    try {
      const stream = bytes.subarray(match.index + match[0].length);
      room -= inflateSync(stream, { maxOutputLength: room + 1, finishFlush: constants.Z_SYNC_FLUSH }).length;
    } catch (error) {
      // Any other failure means that the stream is not deflated.
      if (Object(error).code === 'ERR_BUFFER_TOO_LARGE') return true;
    }
    if (room < 0) return true;
  }
  return false;
}
