import type { LanguageModelV3 } from '@ai-sdk/provider';

export interface Connection {
  /** The address and the key are always passed, even if empty, because the SDK would otherwise read the environment. */
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

/** Describes one of the HTTP APIs that a model in config.yaml can use. */
export interface ModelApi {
  /** Loads the API's AI SDK provider, and returns the model with this id. */
  connect(modelId: string, connection: Connection): Promise<LanguageModelV3>;
  /** Returns the request headers that carry a key. */
  keyHeaders(apiKey: string): Record<string, string>;
  /** The request that lists the server's models. Its path is appended to `baseUrl`. */
  listing: { path: string; headers: Record<string, string> };
  /** The tokenizer for a model whose config names none. */
  tokenizer: 'o200k_base' | 'estimate';
  /** Whether `docket init` should assume this API for a host. */
  isDefaultFor(hostname: string): boolean;
}
