import { CELL_MARK } from '../files/notebook.ts';
import type { CodeSymbol, SymbolKind } from './symbol.ts';

interface Heading {
  line: number;
  level: number;
  name: string;
}

const FENCE = /^ {0,3}(`{3,}|~{3,})(.*)$/;
const MAX_NAME_LENGTH = 120;

export const markdownSections = (lines: readonly string[]): CodeSymbol[] =>
  nest(markdownHeadings(lines), 'section', lines.length);

/** Finds a Markdown text's headings, skipping code fences and front matter. */
export function markdownHeadings(lines: readonly string[]): Heading[] {
  const headings: Heading[] = [];
  let fence: string | undefined;
  const frontMatterEnd = lines[0] === '---' ? lines.indexOf('---', 1) : -1;
  for (const [index, text] of lines.entries()) {
    const [, marks, info] = FENCE.exec(text) ?? [];
    if (fence) {
      if (marks?.startsWith(fence) && !info?.trim()) fence = undefined;
    } else if (marks) fence = marks;
    else if (index > frontMatterEnd) {
      const hashes = /^ {0,3}(#{1,6})[ \t]/.exec(text);
      const above = lines[index - 1]?.trim();
      if (hashes?.[1]) headings.push({ line: index + 1, level: hashes[1].length, name: text.slice(hashes[0].length) });
      else if (/^(={3,}|-{3,}) *$/.test(text) && above && !lines[index - 2]?.trim() && !above.startsWith('#')) {
        headings.push({ line: index, level: text.startsWith('=') ? 1 : 2, name: above });
      }
    }
  }
  return headings;
}

export function notebookCells(lines: readonly string[]): CodeSymbol[] {
  const cells = lines.flatMap((text, index) => {
    const name = CELL_MARK.exec(text)?.[1];
    return name ? { line: index + 1, level: 1, name } : [];
  });
  return nest(cells, 'cell', lines.length);
}

/** Turns headings into nested sections. Each section runs to the next heading of the same or a higher level. */
function nest(headings: Heading[], kind: SymbolKind, lineCount: number): CodeSymbol[] {
  const open: { level: number; symbol: CodeSymbol }[] = [];
  return headings.map(({ line, level, name: text }) => {
    for (let last = open.at(-1); last && last.level >= level; last = open.at(-1)) {
      last.symbol.end = line - 1;
      open.pop();
    }
    const name = text.slice(0, MAX_NAME_LENGTH).trim();
    const parent = open.at(-1)?.symbol;
    const symbol = {
      name,
      qualifiedName: name,
      kind,
      parent,
      start: line,
      end: lineCount,
      signature: { start: line, end: line },
    };
    open.push({ level, symbol });
    return symbol;
  });
}
