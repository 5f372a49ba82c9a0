import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'tsdown';

/** Bundles the ranking's internals into `outDir`. If `models` is given, that file replaces the committed models. */
export const bundleInternals = (outDir, models) =>
  build({
    config: false,
    entry: fileURLToPath(new URL('internals.mjs', import.meta.url)),
    outDir,
    platform: 'node',
    fixedExtension: false,
    dts: false,
    logLevel: 'error',
    plugins: [
      {
        name: 'models',
        load: (id) => (models && id.endsWith('models.json') ? readFileSync(models, 'utf8') : undefined),
      },
    ],
  });
