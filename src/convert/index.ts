export { type ConversionProblem, MAX_DOCUMENT_BYTES } from './conversion.ts';
export { convert, convertSync, FILE_TOO_LARGE, unreadable } from './convert.ts';
export {
  DOCUMENT_FORMATS,
  type DocumentFormat,
  formatOfBytes,
  formatOfName,
  looksLikeHtml,
  needsConverting,
} from './formats.ts';
