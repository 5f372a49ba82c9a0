import { createRequire } from 'node:module';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { memoize, once } from './collections.ts';

export type SyntaxNode = TreeSitter.Node;

const require = createRequire(import.meta.url);

const runtime = once(async () => {
  const treeSitter: typeof TreeSitter = require('@vscode/tree-sitter-wasm');
  await treeSitter.Parser.init();
  return treeSitter;
});

// Grammars are linked into one WebAssembly instance, and two must not be linked at once.
let lastLoad: Promise<unknown> = Promise.resolve();

const parserFor = memoize((name: string) => {
  const load = lastLoad.then(async () => {
    const { Language, Parser } = await runtime();
    const language = await Language.load(require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`));
    return new Parser().setLanguage(language);
  });
  lastLoad = load.catch(() => {});
  return load;
}, 100);

// The parser reports every hundred steps. Counting steps, not time, gives up at the same point on every machine.
const REPORTS_PER_CHARACTER = 0.1;

/**
 * Parses with the grammar of that name, lends the tree to `read`, and frees it. Gives undefined for a text that the
 * parser cannot get through.
 */
export async function withSyntaxTree<Result>(
  text: string,
  grammar: string,
  read: (root: SyntaxNode) => Result,
): Promise<Result | undefined> {
  const parser = await parserFor(grammar);
  let reports = 1000 + text.length * REPORTS_PER_CHARACTER;
  const tree = parser.parse(text, null, { progressCallback: () => --reports < 0 });
  if (!tree) return void parser.reset();
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

export const descendants = (root: SyntaxNode, types: string[]): SyntaxNode[] =>
  root.descendantsOfType(types).filter((node) => node !== null);

export function field(node: SyntaxNode, ...names: string[]): SyntaxNode | undefined {
  for (const name of names) {
    const child = node.childForFieldName(name);
    if (child) return child;
  }
  return undefined;
}
