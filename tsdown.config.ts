import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { defineConfig, type UserConfig } from 'tsdown';
import { fastSpread } from './scripts/fast-spread.ts';
import { COPIED_GRAMMARS } from './src/base/parser-runtime.ts';
import { packVocabulary } from './src/base/tokens/vocabulary.ts';

async function writeVocabulary(): Promise<void> {
  const { default: ranks } = await import('gpt-tokenizer/bpeRanks/o200k_base');
  mkdirSync('dist/assets', { recursive: true });
  writeFileSync('dist/assets/o200k_base.bin', packVocabulary(ranks.map((token) => Buffer.from(token as string))));
}

function copyGrammars(): void {
  mkdirSync('dist/assets/grammars', { recursive: true });
  for (const name of COPIED_GRAMMARS.map((grammar) => `tree-sitter-${grammar}.wasm`)) {
    copyFileSync(`node_modules/@cursorless/tree-sitter-wasms/out/${name}`, `dist/assets/grammars/${name}`);
  }
  copyFileSync('src/code/languages/GRAMMAR-LICENSES.txt', 'dist/assets/grammars/LICENSES.txt');
}

/** Writes the licence notices of onnx-proto and protobufjs, which are bundled and have none in their code. */
function copyBundledLicenses(): void {
  const onnxProto = createRequire(import.meta.url).resolve('onnx-proto/LICENSE');
  const protobuf = createRequire(onnxProto).resolve('protobufjs/LICENSE');
  const notices = [`onnx-proto\n\n${readFileSync(onnxProto)}`, `protobufjs\n\n${readFileSync(protobuf)}`];
  writeFileSync('dist/assets/onnx-licenses.txt', notices.join('\n\n'));
}

/** V8 reads the ranking's trees much faster as a JSON string than as nested array literals. */
const modelsAsString = {
  name: 'models-as-string',
  load: (id: string) =>
    id.endsWith('models.json')
      ? { code: `export default JSON.parse(${JSON.stringify(readFileSync(id, 'utf8'))});`, moduleType: 'js' }
      : undefined,
};

/** The MCP server re-exports the default of `node:process`, which Rolldown's CommonJS output leaves undefined. */
const processAsGlobal = {
  name: 'process-as-global',
  resolveId: { order: 'pre' as const, handler: (id: string) => (id === 'node:process' ? '\0process.cjs' : undefined) },
  load: (id: string) => (id === '\0process.cjs' ? 'module.exports = process;' : undefined),
};

const shared = {
  platform: 'node',
  target: 'node20',
  fixedExtension: false,
  clean: false,
  plugins: fastSpread,
} as const;

const commandBundle = (folder: string, entry: string): UserConfig => ({
  ...shared,
  entry: { [`${folder}/main`]: entry },
  // Node 20 can cache the bytecode of a script, but not of an ES module.
  format: 'cjs',
  treeshake: {
    // A folder's index.ts re-exports all its files, but a command should load only the files that it uses.
    moduleSideEffects: (id) => (id.includes('node_modules') ? undefined : false),
    // gpt-tokenizer would otherwise build the large patterns of two encodings that Docket does not use.
    manualPureFunctions: ['makeRegex'],
  },
  define: { 'import.meta.url': 'module.url' },
  plugins: [modelsAsString, processAsGlobal, fastSpread],
  // V8 validates cached bytecode only by the script's length, so an earlier build's cache would load the old chunks.
  hooks: { 'build:prepare': () => rmSync(`dist/${folder}`, { recursive: true, force: true }) },
  dts: false,
  // Loading hundreds of small files would take longer than building a packet.
  deps: {
    alwaysBundle: (id) => !/^(better-sqlite3|pg|@huggingface\/|@opentelemetry\/|re2js)/.test(id),
    onlyBundle: false,
  },
  outputOptions: {
    chunkFileNames: `${folder}/[name]-[hash].cjs`,
    dynamicImportInCjs: false,
    comments: { legal: true, annotation: false, jsdoc: false },
  },
});

export default defineConfig([
  {
    ...shared,
    entry: {
      index: 'src/index.ts',
      'ai-sdk': 'src/surfaces/ai-sdk/index.ts',
      // The server's threads need nearly all of the library, so they share its chunks.
      'assets/serve-worker': 'src/surfaces/http/threads/worker.ts',
    },
    dts: true,
    plugins: [modelsAsString, fastSpread],
    // onnx-proto is bundled, because installing it would take 23 MB and an install script for 0.3 MB of code.
    deps: { onlyBundle: ['gpt-tokenizer', 'onnx-proto', 'protobufjs', /^@protobufjs\//] },
    outputOptions: { chunkFileNames: 'library/[name]-[hash].js' },
    hooks: { 'build:done': () => writeVocabulary().then(copyGrammars).then(copyBundledLicenses) },
  },
  {
    ...shared,
    entry: { 'assets/worker': 'src/code/worker.ts' },
    // A thread starts sooner without Node's loader of ES modules.
    format: 'cjs',
    dts: false,
    // The library and the CLI both start this file by its path, so it must be self-contained.
    deps: { alwaysBundle: () => true, onlyBundle: false },
    treeshake: { moduleSideEffects: false },
  },
  {
    ...shared,
    // The converters' thread loads its libraries from node_modules, so that no bundle has to contain them.
    entry: { 'assets/converter/worker': 'src/convert/worker.ts' },
    dts: false,
    outputOptions: { chunkFileNames: 'assets/converter/[name].js' },
  },
  {
    ...shared,
    entry: { 'assets/verify-worker': 'src/verify-worker.ts' },
    dts: false,
    treeshake: { moduleSideEffects: false },
    deps: { onlyBundle: ['gpt-tokenizer'] },
    outputOptions: { chunkFileNames: 'assets/verify/[name].js' },
  },
  { ...shared, entry: { cli: 'src/surfaces/cli/launch.ts' }, dts: false },
  commandBundle('cli', 'src/surfaces/cli/main.ts'),
  commandBundle('hook', 'src/surfaces/cli/hook-main.ts'),
]);
