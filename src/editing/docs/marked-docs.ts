import { indexOfDefinition, looksLikeCode } from './code-lines.ts';
import type { Undocumented } from './convention.ts';

/** A comment or docstring in a reply, without its markers. `end` is the index of the line after it. */
export interface MarkedDoc {
  text: string;
  start: number;
  end: number;
  isClosed: boolean;
}

const BLOCK_OPENING = /^\s*(?:\/\*[*!]?|[rRuU]?("""|'''))/;
const LINE_MARKER = /^\s*\/\/[/!]? ?/;
const ATTRIBUTE = /^\s*(@|#\[|$)/;

/** Finds the target's own comment or docstring in a reply, and not one from its body or from another definition. */
export function markedDocOf(lines: readonly string[], target: Pick<Undocumented, 'name'>): MarkedDoc | undefined {
  const docs = markedDocs(lines);
  const code = [...lines];
  for (const { start, end } of docs) code.fill('', start, end);
  const definition = indexOfDefinition(code, target.name);
  if (definition < 0) {
    const [first] = docs;
    if (!first || code.slice(0, first.start).some(looksLikeCode)) return undefined;
    return first;
  }
  const above = docs.findLast(({ end }) => end <= definition);
  const isJustAbove = above && code.slice(above.end, definition).every((line) => ATTRIBUTE.test(line));
  const endOfSignature = code.findIndex((line, at) => at >= definition && /:\s*(#.*)?$/.test(line));
  const docstring = docs.find(({ start }) => start > endOfSignature && /^\s*\w?['"]/.test(lines[start] ?? ''));
  const isJustBelow =
    endOfSignature >= 0 &&
    docstring &&
    !code
      .slice(endOfSignature + 1, docstring.start)
      .join('')
      .trim();
  return isJustBelow ? docstring : isJustAbove ? above : undefined;
}

function markedDocs(lines: readonly string[]): MarkedDoc[] {
  const docs: MarkedDoc[] = [];
  for (let at = 0; at < lines.length; at++) {
    const doc = blockAt(lines, at) ?? lineCommentsAt(lines, at);
    if (!doc) continue;
    docs.push(doc);
    at = doc.end - 1;
  }
  return docs;
}

function blockAt(lines: readonly string[], start: number): MarkedDoc | undefined {
  const opening = BLOCK_OPENING.exec(lines[start] ?? '');
  if (!opening) return undefined;
  const quotes = opening[1];
  const inner: string[] = [];
  for (let at = start; at < lines.length; at++) {
    const line = (lines[at] ?? '').slice(at === start ? opening[0].length : 0);
    const closing = line.lastIndexOf(quotes ?? '*/');
    const content = closing < 0 ? line : line.slice(0, closing);
    inner.push(quotes ? content : content.replace(/^\s*\*( |$)/, ''));
    if (closing >= 0) return { text: inner.join('\n'), start, end: at + 1, isClosed: true };
  }
  return { text: inner.join('\n'), start, end: lines.length, isClosed: false };
}

function lineCommentsAt(lines: readonly string[], start: number): MarkedDoc | undefined {
  let end = start;
  while (LINE_MARKER.test(lines[end] ?? '')) end++;
  if (end === start) return undefined;
  const inner = lines.slice(start, end).map((line) => line.replace(LINE_MARKER, ''));
  return { text: inner.join('\n'), start, end, isClosed: true };
}
