import { firstLine } from '../base/index.ts';
import { markdownHeadings } from '../code/index.ts';
import type { DocumentFormat } from '../convert/index.ts';
import type { Redactor } from '../redact/index.ts';
import { passagesOf } from '../search/index.ts';

/** A masked passage of a document, before it is stored. It is under one heading and on one page. */
export interface NewPassage {
  heading: string;
  page: number | null;
  text: string;
}

/**
 * A passage has at most about 400 tokens: enough for a rule with its exceptions, and few enough for several passages to
 * fit in a packet.
 */
const MAX_PASSAGE_LENGTH = 1800;
const MAX_HEADING_LENGTH = 160;
const PAGE_BREAK = '\n\f\n';
const TABLE_HEAD = /^\|.*\n\|[-:| ]+\n/;

/** Masks a document's text and cuts it into passages. */
export function cutDocument(pages: readonly string[], format: DocumentFormat, redact: Redactor): NewPassage[] {
  const masked = format === 'pdf' ? maskPages(pages, redact) : [{ page: null, text: redact(pages.join('')).text }];
  const cuts: NewPassage[] = [];
  // This list holds the headings that enclose the current text, outermost first. It carries over from page to page.
  let open: { level: number; name: string }[] = [];
  for (const { page, text } of masked) {
    const lines = text.split('\n');
    const headings = format === 'text' ? [] : markdownHeadings(lines);
    const add = (body: string) => {
      const heading = open.map(({ name }) => name).join(' > ');
      for (const piece of piecesOf(body)) cuts.push({ heading, page, text: piece });
    };
    add(lines.slice(0, (headings[0]?.line ?? lines.length + 1) - 1).join('\n'));
    for (const [at, { line, level, name }] of headings.entries()) {
      const next = headings[at + 1];
      const title = name.replace(/\s#+\s*$/, '').trim();
      open = [...open.filter((outer) => outer.level < level), { level, name: firstLine(title, MAX_HEADING_LENGTH) }];
      const isUnderlined = !lines[line - 1]?.trimStart().startsWith('#');
      const body = lines.slice(isUnderlined ? line + 1 : line, next && next.line - 1).join('\n');
      // A heading that no passage would cite in full is kept in the text, so that no words are lost.
      const isLost = title.length > MAX_HEADING_LENGTH || (!body.trim() && (next?.level ?? 0) <= level);
      add(isLost ? `${title}\n\n${body}` : body);
    }
  }
  return cuts;
}

/** Masks a PDF's pages. They are scanned as one text, since a private key can run from one page to the next. */
function maskPages(pages: readonly string[], redact: Redactor): { page: number; text: string }[] {
  const { text, findings } = redact(pages.join(PAGE_BREAK));
  let offset = 0;
  const numbers = pages.flatMap((page, at) => {
    const mark = offset - 2;
    offset += page.length + PAGE_BREAK.length;
    return at > 0 && findings.some(({ start, end }) => start <= mark && mark < end) ? [] : at + 1;
  });
  return text.split('\f').map((page, at) => ({ page: numbers[at] ?? pages.length, text: page }));
}

function piecesOf(section: string): string[] {
  const pieces = packed(blocksOf(section).flatMap(splitBlock));
  return pieces.map((piece) => piece.replace(/^\s*\n/, '').trimEnd()).filter(Boolean);
}

/** Joins adjacent parts for as long as they fit in one passage. */
function packed(parts: readonly string[], room = MAX_PASSAGE_LENGTH): string[] {
  const pieces: string[] = [];
  for (const part of parts) {
    const last = pieces.at(-1);
    if (last !== undefined && last.length + part.length <= room) pieces[pieces.length - 1] = last + part;
    else pieces.push(part);
  }
  return pieces;
}

/** Splits a section after each blank line that is outside a code fence. */
function blocksOf(section: string): string[] {
  const blocks = [''];
  let isFenced = false;
  for (const line of section.split(/(?<=\n)/)) {
    if (/^ {0,3}(?:```|~~~)/.test(line)) isFenced = !isFenced;
    blocks[blocks.length - 1] += line;
    if (!isFenced && !line.trim()) blocks.push('');
  }
  return blocks;
}

/**
 * Splits a block that is too long. Each part of a table repeats its header, without which the rows would mean nothing.
 */
function splitBlock(block: string): string[] {
  if (block.length <= MAX_PASSAGE_LENGTH) return [block];
  const [found = ''] = TABLE_HEAD.exec(block) ?? [];
  const head = found.length <= MAX_PASSAGE_LENGTH / 2 ? found : '';
  const body = block.slice(head.length);
  const parts = passagesOf(body).map(({ start, stop }) => body.slice(start, stop));
  return packed(parts, MAX_PASSAGE_LENGTH - head.length).map((part) => head + part);
}
