import type { Command } from 'commander';
import { define, handledBy } from './define.ts';

const handlers = () => import('../handlers/semantic.ts');

export function addSemanticCommands(program: Command): void {
  const semantic = define(program, 'semantic', 'Turn retrieval by meaning on or off', ['docket semantic on']);

  define(semantic, 'on', 'Install the runtime, download the models, embed what is stored, and write config.yaml', [
    'docket semantic on',
    'docket semantic on --embedder ./models/my-embedder --no-reranker',
  ])
    .option('--embedder <model>', 'a Hugging Face name, or a folder')
    .option('--reranker <model>', 'a cross-encoder, likewise')
    .option('--no-reranker', 'use embeddings alone, which is faster')
    .action(handledBy(handlers, 'on'));

  define(semantic, 'off', 'Go back to words alone; vectors and models stay', ['docket semantic off']).action(
    handledBy(handlers, 'off'),
  );
}
