import { childrenOf, type SyntaxNode, withSyntaxTree } from '../../base/index.ts';

/** Limits error recovery, during which each step of the parser can scan the rest of the text. */
const RECOVERY_BUDGET = 60_000;

/**
 * Like `withSyntaxTree`, for text that may be crafted to parse slowly. The longer the text, the sooner the parser gives
 * up after an error.
 */
export function parseUntrusted<Result>(
  text: string,
  grammar: string,
  read: (root: SyntaxNode) => Result,
): Promise<Result | undefined> {
  let recovery = RECOVERY_BUDGET;
  return withSyntaxTree(text, grammar, read, (hasError) => {
    if (hasError) recovery -= text.length;
    return recovery < 0;
  });
}

/** Returns the named children of a node, without comments. */
export const partsOf = (node: SyntaxNode | undefined): SyntaxNode[] =>
  childrenOf(node).filter(({ type }) => type !== 'comment');
