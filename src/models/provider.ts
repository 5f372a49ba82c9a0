import type { LanguageModelV3 } from '@ai-sdk/provider';
import { DocketError, type Model, type ModelConfig } from '../base/index.ts';

export type Endpoint = Pick<ModelConfig, 'api' | 'baseUrl' | 'apiKeyEnv'>;

/** Only the variable that config names is read. */
export function apiKeyOf({ apiKeyEnv }: Endpoint): string {
  const key = apiKeyEnv === undefined ? '' : process.env[apiKeyEnv]?.trim();
  if (key !== undefined && (apiKeyEnv === undefined || /^[\x21-\x7e]+$/.test(key))) return key;
  throw new DocketError('invalid_input', `The variable ${apiKeyEnv} ${key ? 'does not hold a key' : 'is not set'}`, {
    hint: "Set it to the model's key, or change apiKeyEnv in config.yaml.",
  });
}

/** A redirect could lead a packet, or a key, to an address that nobody configured. */
export const fetchWithoutRedirects: typeof fetch = async (url, init) => {
  const response = await fetch(url, { ...init, redirect: 'manual' });
  if (response.status < 300 || response.status >= 400) return response;
  await response.body?.cancel();
  throw new DocketError(
    'model_error',
    `The server answered with a redirect (${response.status}), which is never followed`,
    {
      hint: 'Put the final address into baseUrl.',
    },
  );
};

/** After five minutes of silence Node's fetch gives up by itself. */
const FETCH_WAITS_SECONDS = 300;

interface Dispatcher {
  dispatch(options: object, handler: object): boolean;
}

/** Goes through the process's own dispatcher, and so through its proxy, but leaves the time limit to the caller. */
const patient: Dispatcher = {
  dispatch(options, handler) {
    const usual: Dispatcher = Reflect.get(globalThis, Symbol.for('undici.globalDispatcher.1'));
    return usual.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  },
};

/** Only Node's fetch has this option, and the console checks this file against a browser's. */
const PATIENTLY: object = { dispatcher: patient };

const fetchPatiently: typeof fetch = (url, init) => fetchWithoutRedirects(url, { ...init, ...PATIENTLY });

/** OpenAI's reasoning models take the limit only under this name, which many other servers ignore. */
export const NEWER_LIMIT = 'max_completion_tokens';

/** Address and key are always given, even if empty, or the SDK would look for them in the environment. */
export async function connect(
  { api, baseUrl: baseURL, model, timeoutSeconds = 0 }: Model,
  apiKey: string,
  limitName: 'max_tokens' | typeof NEWER_LIMIT = 'max_tokens',
): Promise<LanguageModelV3> {
  const settings = {
    baseURL,
    apiKey,
    fetch: timeoutSeconds > FETCH_WAITS_SECONDS ? fetchPatiently : fetchWithoutRedirects,
  };
  if (api === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(settings)(model);
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return createOpenAICompatible({
    ...settings,
    name: 'openai',
    includeUsage: true,
    transformRequestBody: ({ max_tokens, ...body }) => ({ ...body, [limitName]: max_tokens }),
  })(model);
}
