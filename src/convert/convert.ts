import { DocketError, decodeWithNote, sum } from '../base/index.ts';
import {
  type ConversionFailure,
  type ConversionProblem,
  type ConvertedDocument,
  MAX_CHARACTERS,
  MAX_DOCUMENT_BYTES,
  TOO_MUCH_TEXT,
  tooLarge,
} from './conversion.ts';
import type { DocumentFormat } from './formats.ts';
import { runJob, runJobSync } from './thread.ts';

export const FILE_TOO_LARGE = tooLarge(`it is larger than ${MAX_DOCUMENT_BYTES / 2 ** 20} MiB`);
const EMPTY: ConversionFailure = { problem: 'empty', detail: 'it has no text' };

const HINTS: Partial<Record<ConversionProblem, string>> = {
  scanned: 'Docket does not recognise text in images. Run OCR on the file first.',
  encrypted: 'Save a copy without the password, and add that.',
  unsupported: 'Docket reads Markdown, text, HTML, PDF and DOCX. Save the file as one of those.',
  too_large: 'Split it into smaller files.',
};

/** Builds the error for a file that cannot be read. Programs find the cause in `details.problem`. */
export const unreadable = (name: string, { problem, detail }: ConversionFailure): DocketError =>
  new DocketError(problem === 'too_large' ? 'limit_exceeded' : 'invalid_input', `Cannot read ${name}: ${detail}`, {
    hint: HINTS[problem],
    details: { problem },
  });

/** Converts a document to text, or returns the reason why that is not possible. */
export async function convert(bytes: Buffer, format: DocumentFormat): Promise<ConvertedDocument | ConversionFailure> {
  if (bytes.length > MAX_DOCUMENT_BYTES) return FILE_TOO_LARGE;
  if (bytes.length === 0) return EMPTY;
  if (format === 'pdf' || format === 'docx') return checked(await runJob({ format, bytes }));
  const decoded = decodeWithNote(bytes);
  if (!decoded) return { problem: 'unsupported', detail: 'it holds binary data, not text' };
  const { text, note } = decoded;
  const result = format === 'html' ? await runJob({ format, text }) : { pages: [text], notes: [] };
  return checked('pages' in result && note ? { ...result, notes: [`It ${note}.`] } : result);
}

export const convertSync = (bytes: Buffer, format: 'pdf' | 'docx'): ConvertedDocument | ConversionFailure =>
  bytes.length > MAX_DOCUMENT_BYTES ? FILE_TOO_LARGE : checked(runJobSync({ format, bytes }));

function checked(result: ConvertedDocument | ConversionFailure): ConvertedDocument | ConversionFailure {
  if ('problem' in result) return result;
  if (sum(result.pages, ({ length }) => length) > MAX_CHARACTERS) return TOO_MUCH_TEXT;
  if (result.pages.every((page) => !page.trim())) return EMPTY;
  return { ...result, pages: result.pages.map((page) => page.toWellFormed()) };
}
