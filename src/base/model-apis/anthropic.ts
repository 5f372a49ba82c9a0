import type { ModelApi } from './model-api.ts';

export const anthropic: ModelApi = {
  connect: async (modelId, connection) => (await import('@ai-sdk/anthropic')).createAnthropic(connection)(modelId),
  keyHeaders: (apiKey) => ({ 'x-api-key': apiKey }),
  // The request sets a high limit, because the list otherwise comes in short pages.
  listing: { path: '/models?limit=1000', headers: { 'anthropic-version': '2023-06-01' } },
  // Token counts are estimated, because Anthropic publishes no tokenizer.
  tokenizer: 'estimate',
  isDefaultFor: (hostname) => hostname.split('.').includes('anthropic'),
};
