import { Children, cloneElement, Fragment, isValidElement, type ReactNode } from 'react';

// Matches redaction placeholders, and characters that are invisible or reorder their neighbours. Joiners and variation
// selectors match only when several come in a row, because emoji and some scripts need them.
const NOTABLE =
  /(\[REDACTED:[\w:.-]{1,100}\])|(?![\t\n\r\u200c\u200d]|\p{VS})[\p{Cc}\p{DI}]|(?<=\p{DI})\p{DI}(?=\p{DI})/gu;
const MOST_MARKS = 2000;

const codePoint = (character: string) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;

/**
 * Renders stored text as plain text, highlighting redaction placeholders and showing hidden characters as code points.
 */
export function marked(text: string): ReactNode[] {
  const pieces: ReactNode[] = [];
  let end = 0;
  for (const { 0: match, 1: placeholder, index } of text.matchAll(NOTABLE)) {
    if (pieces.length >= 2 * MOST_MARKS) break;
    pieces.push(
      text.slice(end, index),
      <mark key={index} className={placeholder ? 'masked' : 'hidden-character'}>
        {placeholder ?? codePoint(match)}
      </mark>,
    );
    end = index + match.length;
  }
  return [...pieces, text.slice(end).replace(NOTABLE, (match, placeholder) => placeholder ?? `<${codePoint(match)}>`)];
}

/**
 * Applies `annotate` to every string in these nodes, without descending into components. The layout components call it,
 * so that no view can forget to.
 */
export const markedWithin = (nodes: ReactNode): ReactNode =>
  Children.map(nodes, (node) => {
    if (typeof node === 'string') return marked(node);
    if (!isValidElement<{ children?: ReactNode }>(node) || node.props.children === undefined) return node;
    const isPlain = node.type === Fragment || (typeof node.type === 'string' && node.type !== 'mark');
    return isPlain ? cloneElement(node, undefined, markedWithin(node.props.children)) : node;
  });
