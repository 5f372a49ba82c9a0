import type { Command } from 'commander';
import { define, handledBy } from './define.ts';

const handlers = () => import('../handlers/semantic.ts');

export function addSemanticCommands(program: Command): void {
  const semantic = define(program, 'semantic', 'Turn semantic search on or off', ['docket semantic on']);

  define(semantic, 'on', 'Install the runtime, download the models, embed what is stored, and write config.yaml', [
    'docket semantic on',
    'docket semantic on --embedder ./models/my-embedder --no-reranker',
  ])
    .option('--embedder <model>', 'a Hugging Face name, or a folder')
    .option('--reranker <model>', "a cross-encoder's name or folder")
    .option('--no-reranker', 'use embeddings alone, which is faster')
    .action(handledBy(handlers, 'on'));

  define(semantic, 'off', 'Use keyword search only; vectors and models are kept', ['docket semantic off']).action(
    handledBy(handlers, 'off'),
  );
}
