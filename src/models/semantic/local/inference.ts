import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { DocketError } from '../../../base/index.ts';
import type { Transformer } from './transformer.ts';

const EMBEDDED_TOKENS = 254;
// The work grows with the length, and what a task or a passage is about shows at its start.
const QUERY_TOKENS = 64;
const RERANKED_TOKENS = 192;

export async function embedLocally(model: Transformer, texts: readonly string[]): Promise<Float32Array[]> {
  const vectors: Float32Array[] = [];
  for (const text of texts) {
    const { values, width } = await model.run(model.tokenize(text, EMBEDDED_TOKENS));
    const vector = values.slice(0, width);
    for (let at = width; !model.poolsFirstToken && at < values.length; at++)
      vector[at % width] = (vector[at % width] ?? 0) + (values[at] ?? 0);
    vectors.push(vector);
    await yieldToOthers();
  }
  return vectors;
}

export async function rerankLocally(model: Transformer, query: string, texts: readonly string[]): Promise<number[]> {
  const asked = model.tokenize(query, QUERY_TOKENS);
  const scores: number[] = [];
  for (const text of texts) {
    const { values } = await model.run(asked, model.tokenize(text, RERANKED_TOKENS));
    if (values.length !== 1) {
      throw new DocketError('model_error', `The reranker gives ${values.length} scores for a text, and must give one`, {
        hint: 'Set retrieval.reranker to a cross-encoder that was trained to rank.',
      });
    }
    scores.push(values[0] ?? 0);
    await yieldToOthers();
  }
  return scores;
}
