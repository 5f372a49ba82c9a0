import { mkdirSync, writeFileSync } from 'node:fs';
import { defineConfig } from 'tsdown';
import { packVocabulary } from './src/base/tokens/vocabulary.ts';

async function writeVocabulary(): Promise<void> {
  const { default: ranks } = await import('gpt-tokenizer/bpeRanks/o200k_base');
  mkdirSync('dist/assets', { recursive: true });
  writeFileSync('dist/assets/o200k_base.bin', packVocabulary(ranks.map((token) => Buffer.from(token as string))));
}

const shared = { platform: 'node', target: 'node20', fixedExtension: false, clean: false } as const;

export default defineConfig([
  {
    ...shared,
    entry: { index: 'src/index.ts', 'ai-sdk': 'src/surfaces/ai-sdk/index.ts' },
    dts: true,
    deps: { onlyBundle: ['gpt-tokenizer'] },
    outputOptions: { chunkFileNames: 'library/[name]-[hash].js' },
    hooks: { 'build:done': writeVocabulary },
  },
  {
    ...shared,
    entry: { cli: 'src/surfaces/cli/main.ts' },
    dts: false,
    // Loading hundreds of small files would take longer than building a packet.
    deps: { alwaysBundle: (id) => !/^(better-sqlite3|pg|@huggingface\/|re2js)/.test(id), onlyBundle: false },
    outputOptions: { chunkFileNames: 'cli/[name]-[hash].js' },
  },
]);
