import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { DocketError } from '../../../base/index.ts';
import type { ModelLocations } from './download.ts';
import { readDefaultPrompt } from './embedding-settings.ts';
import { loadModel } from './transformer.ts';

/** A cross-encoder that runs on this machine. */
export interface LocalReranker {
  /** Returns the log-odds that each text answers the query. */
  rerank(query: string, texts: readonly string[]): Promise<number[]>;
  release(): Promise<void>;
}

// Queries and texts are cut to these limits, because the work grows with the length and the start of each shows what it
// is about.
const MAX_QUERY_TOKENS = 64;
const MAX_TEXT_TOKENS = 192;

export const loadReranker = (name: string, locations: ModelLocations): Promise<LocalReranker> =>
  loadModel(name, 'logits', locations, (transformer, folder, fail) => {
    const prompt = readDefaultPrompt(folder);
    return {
      async rerank(query, texts) {
        const queryTokens = transformer.tokenize(prompt + query, MAX_QUERY_TOKENS);
        const scores: number[] = [];
        for (const text of texts) {
          const rows = await transformer.run(queryTokens, transformer.tokenize(text, MAX_TEXT_TOKENS)).catch(fail);
          const count = rows.length * (rows[0]?.length ?? 0);
          if (count !== 1) {
            throw new DocketError('model_error', `The reranker returns ${count} scores for a text instead of one`, {
              hint: 'Set retrieval.reranker to a cross-encoder that was trained to rank.',
            });
          }
          scores.push(rows[0]?.[0] ?? 0);
          await yieldToEventLoop();
        }
        return scores;
      },
      release: transformer.release,
    };
  });
