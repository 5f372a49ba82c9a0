// The converters' thread loads this file, so it must import nothing.

/** The size limit of a document, in bytes. */
export const MAX_DOCUMENT_BYTES = 64 * 1024 * 1024;
export const MAX_UNPACKED_BYTES = 256 * 1024 * 1024;
export const MAX_PAGES = 5000;
export const MAX_CHARACTERS = 16_000_000;

export interface ConvertedDocument {
  /** The text of each page as Markdown. A format without pages has one entry. */
  pages: string[];
  /** Notes on the parts that could not be read. */
  notes: string[];
}

export type ConversionProblem = 'scanned' | 'encrypted' | 'damaged' | 'empty' | 'unsupported' | 'too_large';

/** Why a document cannot be converted. */
export interface ConversionFailure {
  problem: ConversionProblem;
  /** The explanation, worded to follow "Cannot read NAME: ". */
  detail: string;
}

export const damaged = (what: string): ConversionFailure => ({
  problem: 'damaged',
  detail: `it is damaged, or is not ${what}`,
});

export const tooLarge = (detail: string): ConversionFailure => ({ problem: 'too_large', detail });

export const UNPACKS_TOO_LARGE = tooLarge(`it unpacks to more than ${MAX_UNPACKED_BYTES / 2 ** 20} MiB`);

export const TOO_MUCH_TEXT = tooLarge(`it has more than ${MAX_CHARACTERS / 1e6} million characters of text`);
