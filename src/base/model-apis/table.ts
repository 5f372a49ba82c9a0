import { anthropic } from './anthropic.ts';
import type { ModelApi } from './model-api.ts';
import { openai } from './openai.ts';

export type ModelApiName = 'openai' | 'anthropic';

/** The values of `api` in config.yaml. Any other API is reached by passing a model object to `openDocket`. */
export const MODEL_APIS: Record<ModelApiName, ModelApi> = { openai, anthropic };

export const MODEL_API_NAMES = Object.keys(MODEL_APIS) as ModelApiName[];

/** Guesses a server's API from its host name. Most servers implement OpenAI's, so that is the default. */
export const guessModelApi = (hostname: string): ModelApiName =>
  MODEL_API_NAMES.find((name) => MODEL_APIS[name].isDefaultFor(hostname)) ?? 'openai';
