import { createRequire } from 'node:module';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { memoize, once } from './collections.ts';

/** The grammars that the build copies into `dist/assets`, so that users need not install their 50 MB package. */
export const COPIED_GRAMMARS = ['dart', 'elixir', 'hcl', 'kotlin', 'lua', 'scala', 'swift', 'zig'];

export type ParserRuntime = (grammar: string) => Promise<TreeSitter.Parser>;

/**
 * Creates a separate WebAssembly instance of tree-sitter, which starts on first use and has one parser for each
 * grammar.
 */
export function parserRuntime(): ParserRuntime {
  // Each instance has its own `require`, because a shared one would retain the memory of every discarded instance that
  // it loaded.
  const ownRequire = createRequire(import.meta.url);
  const started = once(async () => {
    const treeSitter = privateCopy(ownRequire);
    // `printErr` is silenced, because the runtime would otherwise report an abort on the host's stderr.
    await treeSitter.Parser.init({ printErr() {} } as never);
    return treeSitter;
  });
  // Grammars load one after another, because two must not be linked into the instance at once.
  let lastLoad: Promise<unknown> = Promise.resolve();
  return memoize((grammar: string) => {
    const load = lastLoad.then(async () => {
      const { Language, Parser } = await started();
      const folder = COPIED_GRAMMARS.includes(grammar) ? '#assets/grammars' : '@vscode/tree-sitter-wasm/wasm';
      const language = await Language.load(ownRequire.resolve(`${folder}/tree-sitter-${grammar}.wasm`));
      return new Parser().setLanguage(language);
    });
    lastLoad = load.catch(() => {});
    return load;
  }, 100);
}

/**
 * Loads tree-sitter again, since each load creates one instance. A copy that the host program has loaded is left alone.
 */
function privateCopy(require: NodeJS.Require): typeof TreeSitter {
  const path = require.resolve('@vscode/tree-sitter-wasm');
  const shared = require.cache[path];
  delete require.cache[path];
  try {
    return require(path);
  } finally {
    if (shared) require.cache[path] = shared;
    else delete require.cache[path];
  }
}
