import type { ModelApi } from './model-api.ts';

export const anthropic: ModelApi = {
  connect: async (modelId, connection) => (await import('@ai-sdk/anthropic')).createAnthropic(connection)(modelId),
  keyHeaders: (apiKey) => ({ 'x-api-key': apiKey }),
  // The list comes in pages, which are short unless the request sets a limit.
  listing: { path: '/models?limit=1000', headers: { 'anthropic-version': '2023-06-01' } },
  // Anthropic publishes no tokenizer.
  tokenizer: 'estimate',
  isDefaultFor: (hostname) => hostname.split('.').includes('anthropic'),
};
