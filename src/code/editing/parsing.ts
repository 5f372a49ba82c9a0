import { type SyntaxNode, withSyntaxTree } from '../../base/index.ts';
import { grammarOf } from '../outline/languages.ts';

export { descendants, field, type SyntaxNode } from '../../base/index.ts';

/** Lends a file's tree to `read`. Gives undefined where there is no grammar, or the parser gives up. */
export async function readTree<Result>(
  path: string,
  text: string,
  read: (root: SyntaxNode) => Result,
): Promise<Result | undefined> {
  const grammar = grammarOf(path);
  return grammar && withSyntaxTree(text, grammar.name, read);
}

export const childrenOf = (node: SyntaxNode | null | undefined): SyntaxNode[] =>
  node?.namedChildren.filter((child) => child !== null) ?? [];

export const isComment = (type: string): boolean => /^(line_|block_|html_)?comment$/.test(type);

/** What the parser skipped or had to make up, in the order of the text. */
export function errorNodes(root: SyntaxNode): SyntaxNode[] {
  const errors: SyntaxNode[] = [];
  const pending = root.hasError ? [root] : [];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const faulty = node.children.filter((child): child is SyntaxNode => child?.hasError === true);
    // A made-up token that the grammar hides shows only as a fault in its parent.
    if (node.isError || faulty.length === 0) errors.push(node);
    for (const child of faulty.reverse()) pending.push(child);
  }
  return errors;
}
