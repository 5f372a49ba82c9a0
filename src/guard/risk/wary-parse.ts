import { createRequire } from 'node:module';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { type SyntaxNode, withSyntaxTree } from '../../base/index.ts';

const require = createRequire(import.meta.url);

const REPORTS_PER_CHARACTER = 0.1;
/** While it recovers from an error, each step of the parser can scan the rest of the text. */
const RECOVERY_ALLOWED = 60_000;

/**
 * Like `withSyntaxTree`, for text that may be written to be slow: the longer it is, the sooner the parser gives up
 * after an error.
 */
export async function parseWarily<Result>(
  text: string,
  grammar: string,
  read: (root: SyntaxNode) => Result,
): Promise<Result | undefined> {
  const language = await withSyntaxTree('', grammar, (root) => root.tree.language);
  const { Parser }: typeof TreeSitter = require('@vscode/tree-sitter-wasm');
  const parser = new Parser().setLanguage(language ?? null);
  let reports = 1000 + text.length * REPORTS_PER_CHARACTER;
  let recovery = RECOVERY_ALLOWED;
  const progressCallback = (state: TreeSitter.ParseState) => {
    if (state.hasError) recovery -= text.length;
    return --reports < 0 || recovery < 0;
  };
  const tree = parser.parse(text, null, { progressCallback });
  try {
    return tree ? read(tree.rootNode) : undefined;
  } finally {
    tree?.delete();
    parser.delete();
  }
}
