export { MAX_DOCUMENT_BYTES, type ConversionProblem } from './conversion.ts';
export { convert, convertSync, FILE_TOO_LARGE, unreadable } from './convert.ts';
export {
  DOCUMENT_FORMATS,
  type DocumentFormat,
  formatOfBytes,
  formatOfName,
  looksLikeHtml,
  needsConverting,
} from './formats.ts';
