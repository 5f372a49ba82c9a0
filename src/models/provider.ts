import type { LanguageModelV3 } from '@ai-sdk/provider';
import { type Config, DocketError, MODEL_APIS, type Model, type ModelConfig, outboundFetch } from '../base/index.ts';

/** A server that config names, and how to reach it. */
export type Endpoint = Pick<ModelConfig, 'api' | 'baseUrl' | 'apiKeyEnv' | 'remote'>;

/** The methods that Docket calls. Specifications v3 and v4 agree on every field of them that Docket uses. */
export type LanguageModel = Pick<LanguageModelV3, 'doGenerate' | 'doStream'>;

/** Reads the key from the variable that config names, and from no other. Without `apiKeyEnv` the key is empty. */
export function apiKeyOf({ apiKeyEnv }: Pick<Endpoint, 'apiKeyEnv'>): string {
  const key = apiKeyEnv === undefined ? '' : process.env[apiKeyEnv]?.trim();
  if (key !== undefined && (apiKeyEnv === undefined || /^[\x21-\x7e]+$/.test(key))) return key;
  throw new DocketError('invalid_input', `The variable ${apiKeyEnv} ${key ? 'does not hold a key' : 'is not set'}`, {
    hint: "Set it to the model's key, or change apiKeyEnv in config.yaml.",
  });
}

/** Returns the request headers that carry a configured model's key, or none if config names no key. */
export function keyHeadersOf(endpoint: Pick<Endpoint, 'api' | 'apiKeyEnv'>): Record<string, string> {
  const key = apiKeyOf(endpoint);
  return key ? MODEL_APIS[endpoint.api].keyHeaders(key) : {};
}

/**
 * Returns the `fetch` for a model server. The caller must set a time limit. Redirects are refused, because one could
 * lead a packet or a key to an address that nobody configured.
 */
export function fetchFor(config: Pick<Config, 'proxy'>, { remote }: Pick<Endpoint, 'remote'>): typeof fetch {
  const send = outboundFetch(config, { remote, waitsForever: true });
  return async (url, init) => {
    const response = await send(url, { ...init, redirect: 'manual' });
    if (response.status < 300 || response.status >= 400) return response;
    await response.body?.cancel();
    const problem = `The server answered with a redirect (${response.status}), which is never followed`;
    throw new DocketError('model_error', problem, { hint: 'Put the final address into baseUrl.' });
  };
}

/** Appends a path such as `/models` to a server's address. */
export const urlAt = ({ baseUrl }: Pick<Endpoint, 'baseUrl'>, path: string): string =>
  baseUrl.replace(/\/+$/, '') + path;

/**
 * Returns the AI SDK model to call. A model object makes its own connections, so the key and the proxy apply only to a
 * configured server.
 */
export async function connect(model: Model, apiKey: string, config: Config): Promise<LanguageModel> {
  if (!model.api) return model.object as LanguageModel;
  return MODEL_APIS[model.api].connect(model.model, { baseURL: model.baseUrl, apiKey, fetch: fetchFor(config, model) });
}
