export const DOCUMENT_FORMATS = ['markdown', 'text', 'html', 'pdf', 'docx'] as const;
export type DocumentFormat = (typeof DOCUMENT_FORMATS)[number];

const BY_EXTENSION = new Map<string, DocumentFormat>([
  ['md', 'markdown'],
  ['mdx', 'markdown'],
  ['markdown', 'markdown'],
  ['txt', 'text'],
  ['text', 'text'],
  ['rst', 'text'],
  ['adoc', 'text'],
  ['html', 'html'],
  ['htm', 'html'],
  ['xhtml', 'html'],
  ['pdf', 'pdf'],
  ['docx', 'docx'],
]);

export const formatOfName = (name: string): DocumentFormat | undefined =>
  BY_EXTENSION.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? '');

/** Whether a file is a PDF or a DOCX, which must be converted before a model can read it. */
export const needsConverting = (name: string): boolean => /\.(?:pdf|docx)$/i.test(name);

export const looksLikeHtml = (text: string): boolean =>
  /^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html[\s>])/i.test(text);

/** Detects the format from the first bytes, for an upload whose name has no known extension. */
export function formatOfBytes(bytes: Buffer): DocumentFormat {
  const start = bytes.toString('utf8', 0, 1024);
  if (start.startsWith('%PDF-')) return 'pdf';
  if (start.startsWith('PK\x03\x04') && bytes.includes('word/')) return 'docx';
  return looksLikeHtml(start) ? 'html' : 'markdown';
}
