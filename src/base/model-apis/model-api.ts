import type { LanguageModelV3 } from '@ai-sdk/provider';

export interface Connection {
  /** The address and the key are always given, even if empty, or the SDK would look for them in the environment. */
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

/** Everything that Docket knows about one API that a model in config.yaml can speak. */
export interface ModelApi {
  /** Loads the API's AI SDK provider, and gives its model of that name. */
  connect(modelId: string, connection: Connection): Promise<LanguageModelV3>;
  /** The request headers that carry a key. */
  keyHeaders(apiKey: string): Record<string, string>;
  /** The request that lists the server's models. The path follows `baseUrl`. */
  listing: { path: string; headers: Record<string, string> };
  /** How tokens are counted for a model whose config names no tokenizer. */
  tokenizer: 'o200k_base' | 'estimate';
  /** Whether `docket init` should assume this API for a host. */
  isUsualAt(hostname: string): boolean;
}
