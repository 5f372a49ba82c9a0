import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { parserRuntime } from './parser-runtime.ts';

export type SyntaxNode = TreeSitter.Node;

let runtime = parserRuntime();

// The parser reports its progress every hundred steps. A limit on steps, unlike one on time, stops it at the same point
// on every machine.
const REPORTS_PER_CHARACTER = 0.1;

/**
 * Parses a text with the named grammar, passes the tree to `read`, and then frees it. Returns undefined if the parser
 * crashes or exceeds its limit. `shouldStop` is called at each progress report, and can end the parse early.
 */
export async function withSyntaxTree<Result>(
  text: string,
  grammar: string,
  read: (root: SyntaxNode) => Result,
  shouldStop: (hasError: boolean) => boolean = () => false,
): Promise<Result | undefined> {
  const used = runtime;
  const parser = await used(grammar);
  // Another text may have crashed the runtime while the grammar was loading.
  if (used !== runtime) return withSyntaxTree(text, grammar, read, shouldStop);
  let reports = 1000 + text.length * REPORTS_PER_CHARACTER;
  let tree: TreeSitter.Tree | null = null;
  try {
    tree = parser.parse(text, null, { progressCallback: ({ hasError }) => --reports < 0 || shouldStop(hasError) });
    if (!tree) return void parser.reset();
    const result = read(tree.rootNode);
    tree.delete();
    return result;
  } catch (error) {
    // The runtime is replaced, because a grammar that runs out of memory or fails an assertion breaks it permanently.
    runtime = parserRuntime();
    if (tree && !(error instanceof Error && error.name === 'RuntimeError')) throw error;
    return undefined;
  }
}

export const descendants = (root: SyntaxNode, types: string[]): SyntaxNode[] =>
  root.descendantsOfType(types).filter((node) => node !== null);

export const childrenOf = (node: SyntaxNode | null | undefined): SyntaxNode[] =>
  node?.namedChildren.filter((child) => child !== null) ?? [];

/** Returns the child in the first of the named fields that the node has. */
export function field(node: SyntaxNode, ...names: string[]): SyntaxNode | undefined {
  for (const name of names) {
    const child = node.childForFieldName(name);
    if (child) return child;
  }
  return undefined;
}
