import { resolve } from 'node:path';
import manifest from '../../../../package.json' with { type: 'json' };
import { plural } from '../../../base/index.ts';
import { turnSemanticOff, turnSemanticOn } from '../../../setup/index.ts';
import { storeSelectionOf } from '../client.ts';
import { type GlobalOptions, print, printStatus } from '../output.ts';

/** Makes a relative model path absolute, because config.yaml would resolve it against its own folder. */
const resolveModelPath = (model: string | undefined) => (model?.startsWith('.') ? resolve(model) : model);

export async function on(options: GlobalOptions & { embedder?: string; reranker?: string | false }): Promise<void> {
  const result = await turnSemanticOn(storeSelectionOf(options), {
    embedder: resolveModelPath(options.embedder),
    reranker: options.reranker === false ? false : resolveModelPath(options.reranker),
    peers: manifest.peerDependencies,
    onStep: options.json ? () => {} : printStatus,
  });
  print(options, { semantic: true, ...result }, () => [
    `Semantic retrieval is on in ${result.path}, with ${result.embedder} and ${result.reranker ?? 'no reranker'}.`,
    `Embedded ${plural(result.embedded, 'stored passage')}.`,
  ]);
}

export async function off(options: GlobalOptions): Promise<void> {
  const path = await turnSemanticOff(options.home);
  print(options, { semantic: false, path }, () => [`Semantic retrieval is off in ${path}.`]);
}
