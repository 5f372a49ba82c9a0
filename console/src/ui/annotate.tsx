import { Children, cloneElement, Fragment, isValidElement, type ReactNode } from 'react';

// Matches redaction placeholders, and characters that are invisible or reorder their neighbours. Joiners and variation
// selectors match only when several come in a row, because emoji and some scripts need them.
const PLACEHOLDER_OR_HIDDEN =
  /(\[REDACTED:[\w:.-]{1,100}\])|(?![\t\n\r\u200c\u200d]|\p{VS})[\p{Cc}\p{DI}]|(?<=\p{DI})\p{DI}(?=\p{DI})/gu;
const MAX_MARKS = 2000;

const codePoint = (character: string) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;

/**
 * Renders stored text as plain text, highlighting redaction placeholders and showing hidden characters as code points.
 */
export function annotate(text: string): ReactNode[] {
  const pieces: ReactNode[] = [];
  let end = 0;
  for (const { 0: match, 1: placeholder, index } of text.matchAll(PLACEHOLDER_OR_HIDDEN)) {
    if (pieces.length >= 2 * MAX_MARKS) break;
    pieces.push(
      text.slice(end, index),
      <mark key={index} className={placeholder ? 'masked' : 'hidden-character'}>
        {placeholder ?? codePoint(match)}
      </mark>,
    );
    end = index + match.length;
  }
  return [
    ...pieces,
    text.slice(end).replace(PLACEHOLDER_OR_HIDDEN, (match, placeholder) => placeholder ?? `<${codePoint(match)}>`),
  ];
}

/**
 * Applies `annotate` to every string in these nodes, without descending into components. The layout components call it,
 * so that no view can forget to.
 */
export const annotateChildren = (nodes: ReactNode): ReactNode =>
  Children.map(nodes, (node) => {
    if (typeof node === 'string') return annotate(node);
    if (!isValidElement<{ children?: ReactNode }>(node) || node.props.children === undefined) return node;
    const isPlain = node.type === Fragment || (typeof node.type === 'string' && node.type !== 'mark');
    return isPlain ? cloneElement(node, undefined, annotateChildren(node.props.children)) : node;
  });
