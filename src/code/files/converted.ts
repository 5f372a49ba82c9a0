import { Lru, sha256 } from '../../base/index.ts';
import { type ConversionProblem, convertSync, formatOfName } from '../../convert/index.ts';
import type { FileContent } from './file-content.ts';
import type { ExclusionCause } from './left-out.ts';

/** Maps each conversion problem to the cause for which the file is left out. */
const CAUSES: Record<ConversionProblem, ExclusionCause> = {
  scanned: 'scanned',
  encrypted: 'encrypted',
  damaged: 'damaged',
  empty: 'noText',
  unsupported: 'noText',
  too_large: 'documentTooLarge',
};

const PAGE_HEADING = /^# Page (\d+)$/;
const CACHED_CHARACTERS = 8_000_000;

/** Caches conversions, which are slow. One task reads a file once for the index and again for the packet. */
const recent = new Lru<FileContent>(CACHED_CHARACTERS);

/** Converts a project's PDF or DOCX file to Markdown. */
export function convertedContent(path: string, bytes: Buffer): FileContent {
  const format = formatOfName(path) === 'pdf' ? 'pdf' : 'docx';
  const key = `${format} ${sha256(bytes)}`;
  const known = recent.get(key);
  if (known) return known;
  const result = convertSync(bytes, format);
  if ('problem' in result) return recent.set(key, { cause: CAUSES[result.problem] }, key.length);
  // Each page of a PDF becomes a section, with the PDF's own headings one level below it.
  const pages = result.pages.map((page, at) =>
    format === 'pdf' ? page && `# Page ${at + 1}\n\n${page.replace(/^#+ /gm, '#$&')}` : page,
  );
  const text = `${pages.filter(Boolean).join('\n\n')}\n`;
  const note = result.notes.length > 0 && `was read in part. ${result.notes.join(' ').slice(0, -1)}`;
  return recent.set(key, { text, ...(note && { note }) }, text.length);
}

/** Returns a heading suffix which says that the lines are from converted text, and which pages they are on. */
export function convertedLabel(lines: readonly string[], start: number, end: number): string {
  const pageAt = (line: number) =>
    PAGE_HEADING.exec(lines.slice(0, line).findLast((text) => PAGE_HEADING.test(text)) ?? '')?.[1];
  const [first, last] = [pageAt(start), pageAt(end)];
  if (!first) return ' (converted to text)';
  return ` (converted to text, ${first === last ? `page ${first}` : `pages ${first}-${last}`})`;
}
