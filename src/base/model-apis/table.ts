import { anthropic } from './anthropic.ts';
import type { ModelApi } from './model-api.ts';
import { openai } from './openai.ts';

export type ModelApiName = 'openai' | 'anthropic';

/** The values of `api` in config.yaml. Any other API is reached by passing a model object to `openDocket`. */
export const MODEL_APIS: Record<ModelApiName, ModelApi> = { openai, anthropic };

export const MODEL_API_NAMES = Object.keys(MODEL_APIS) as ModelApiName[];

/** Most servers speak OpenAI's API, so that is the guess for an unknown host. */
export const guessModelApi = (hostname: string): ModelApiName =>
  MODEL_API_NAMES.find((name) => MODEL_APIS[name].isUsualAt(hostname)) ?? 'openai';
