import { type SyntaxNode, withSyntaxTree } from '../base/index.ts';
import { grammarOf } from '../code/index.ts';

export { childrenOf, descendants, field, type SyntaxNode } from '../base/index.ts';

/**
 * Parses a file and calls `read` with the tree, which is only valid during the call. Returns undefined if the file's
 * grammar is not reliable enough for editing, or if the parser gives up.
 */
export async function readTree<Result>(
  path: string,
  text: string,
  read: (root: SyntaxNode) => Result,
): Promise<Result | undefined> {
  const { grammar, checksEdits } = grammarOf(path) ?? {};
  return checksEdits && typeof grammar === 'string' ? withSyntaxTree(text, grammar, read) : undefined;
}

export const isComment = (type: string): boolean => /^(line_|block_|html_)?comment$/.test(type);

/** Finds the nodes that the parser skipped or had to insert, in text order. */
export function errorNodes(root: SyntaxNode): SyntaxNode[] {
  const errors: SyntaxNode[] = [];
  const pending = root.hasError ? [root] : [];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const faulty = node.children.filter((child): child is SyntaxNode => child?.hasError === true);
    // A node with no faulty child counts too, because an inserted token that the grammar hides shows only as an error
    // on its parent.
    if (node.isError || faulty.length === 0) errors.push(node);
    for (const child of faulty.reverse()) pending.push(child);
  }
  return errors;
}
