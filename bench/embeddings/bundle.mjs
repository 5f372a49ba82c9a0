import { fileURLToPath } from 'node:url';
import { build } from 'tsdown';

const BUNDLE = new URL('../../.cache/embeddings/', import.meta.url);

/** Bundles and imports `loadEmbedder` and `loadReranker`, which the package does not export. */
export async function importModelLoaders() {
  const entry = fileURLToPath(new URL('internals.mjs', import.meta.url));
  await build({ config: false, entry, outDir: fileURLToPath(BUNDLE), dts: false, logLevel: 'error' });
  return import(new URL('internals.mjs', BUNDLE));
}
