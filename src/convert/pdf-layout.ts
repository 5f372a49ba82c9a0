/** A piece of text that PDF.js found on a page, with its position. */
export interface TextRun {
  str: string;
  /** The matrix that positions the run. Its last number is the distance from the bottom of the page. */
  transform: number[];
  hasEOL: boolean;
}

export interface PdfLine {
  text: string;
  /** The font size of the line's smallest word, so that one large initial does not make it a heading. */
  size: number;
  y: number;
}

const HEADING_RATIO = 1.15;
const MAX_HEADING_LENGTH = 150;
const HEADING_LEVELS = 4;
/** Lines that are further apart than this many font sizes belong to different paragraphs. */
const PARAGRAPH_GAP = 1.7;

/** Joins a page's text runs into lines. */
export function linesOf(runs: readonly TextRun[]): PdfLine[] {
  const lines: PdfLine[] = [];
  let open: PdfLine | undefined;
  for (const { str, transform, hasEOL } of runs) {
    const [, , skew = 0, scale = 0, , y = 0] = transform;
    const size = Math.round(Math.hypot(skew, scale) * 2) / 2;
    if (!open && str.trim()) {
      open = { text: '', size, y };
      lines.push(open);
    }
    if (open) open.text += str.replaceAll('\f', ' ');
    if (open && /\p{L}{2}/u.test(str)) open.size = Math.min(open.size, size);
    if (hasEOL) open = undefined;
  }
  return lines;
}

/** Turns each page's lines into Markdown. A PDF marks neither paragraphs nor headings, so both are inferred. */
export function pagesAsMarkdown(pages: readonly PdfLine[][]): string[] {
  const levelOf = headingLevels(pages.flat());
  return pages.map((lines) =>
    lines
      .map((line, at) => {
        const above = lines[at - 1];
        const isNear = above !== undefined && Math.abs(above.y - line.y) <= line.size * PARAGRAPH_GAP;
        const [level, text] = [levelOf(line), line.text.trim()];
        if (level) return isNear && levelOf(above) === level ? ` ${text}` : `\n\n${'#'.repeat(level)} ${text}`;
        return `${isNear && !levelOf(above) ? '\n' : '\n\n'}${text.replace(/^(?=#{1,6} |```|~~~|[=-]{3,}$)/, '\\')}`;
      })
      .join('')
      .trim(),
  );
}

/**
 * Returns a function that finds a line's heading level, or 0. A heading is a short line in a larger font than the body.
 */
function headingLevels(lines: readonly PdfLine[]): (line: PdfLine) => number {
  const characters = new Map<number, number>();
  for (const { size, text } of lines) characters.set(size, (characters.get(size) ?? 0) + text.length);
  const [[bodySize] = [0]] = [...characters].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
  const isHeading = ({ size, text }: PdfLine) =>
    size >= bodySize * HEADING_RATIO && text.length <= MAX_HEADING_LENGTH && /\p{L}{2}/u.test(text);
  const sizes = [...new Set(lines.filter(isHeading).map(({ size }) => size))].sort((a, b) => b - a);
  return (line) => (isHeading(line) ? Math.min(sizes.indexOf(line.size) + 1, HEADING_LEVELS) : 0);
}
