import { isComment, type SyntaxNode } from '../parsing.ts';

export interface OffsetRange {
  start: number;
  end: number;
}

/** A node type that is compared as one token, because its children, the escapes, do not cover all of its text. */
const WHOLE_TOKEN = 'string_content';

/**
 * Serialises a syntax tree, so that two texts with the same shape are the same program. The shape has every node with
 * its depth and every token with its text, including parse errors. It omits comments, and docstrings that are inside
 * one of `docs`.
 */
export function shapeOf(root: SyntaxNode, text: string, docs: readonly OffsetRange[] = []): string {
  const shape: string[] = [];
  const cursor = root.walk();
  let nextDoc = 0;
  try {
    for (let depth = 0; ; ) {
      const { nodeType: type, startIndex: start, endIndex: end } = cursor;
      while ((docs[nextDoc]?.end ?? Number.POSITIVE_INFINITY) <= start) nextDoc++;
      const doc = docs[nextDoc];
      const isDocstring = doc && doc.start <= start && end <= doc.end && isLoneString(cursor.currentNode);
      if (!isComment(type) && !isDocstring) {
        if (type !== WHOLE_TOKEN && cursor.gotoFirstChild()) {
          shape.push(`${depth++} ${type}`);
          continue;
        }
        shape.push(`${depth} ${type} ${text.slice(start, end)}`);
      }
      while (!cursor.gotoNextSibling()) {
        if (!cursor.gotoParent()) return shape.join('\0');
        depth--;
      }
    }
  } finally {
    cursor.delete();
  }
}

const isLoneString = (node: SyntaxNode): boolean =>
  node.type === 'expression_statement' && node.childCount === 1 && node.firstChild?.type === 'string' && !node.hasError;
