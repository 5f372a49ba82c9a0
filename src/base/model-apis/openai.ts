import type { ModelApi } from './model-api.ts';
import { withAcceptedFieldNames } from './openai-field-names.ts';

/** OpenAI's chat completions API, which Ollama, llama.cpp, vLLM and most hosted services also implement. */
export const openai: ModelApi = {
  async connect(modelId, connection) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    const fetch = withAcceptedFieldNames(connection, modelId);
    return createOpenAICompatible({
      ...connection,
      fetch,
      name: 'openai',
      includeUsage: true,
      supportsStructuredOutputs: true,
    })(modelId);
  },
  keyHeaders: (apiKey) => ({ authorization: `Bearer ${apiKey}` }),
  listing: { path: '/models', headers: {} },
  tokenizer: 'o200k_base',
  isDefaultFor: (hostname) => hostname.split('.').includes('openai'),
};
