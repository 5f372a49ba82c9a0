import { type Config, DocketError, isRecord, MODEL_APIS, messageOf, SECOND, tryParseJson } from '../base/index.ts';
import { networkCodeOf } from './failures.ts';
import { type Endpoint, fetchFor, keyHeadersOf, urlAt } from './provider.ts';

export interface ServedModel {
  id: string;
  contextWindow: number | undefined;
}

export const PROBE_TIMEOUT = 10 * SECOND;

/** Asks a server which models it has. No text is sent. */
export async function listServedModels(endpoint: Endpoint, config: Pick<Config, 'proxy'>): Promise<ServedModel[]> {
  const { listing } = MODEL_APIS[endpoint.api];
  const url = urlAt(endpoint, listing.path);
  const headers = { ...listing.headers, ...keyHeadersOf(endpoint) };
  const failure = (problem: string, hint: string, status?: number) =>
    new DocketError('model_error', `${url.replace(/\?.*/, '')} ${problem}`, { hint, details: { status } });

  const signal = AbortSignal.timeout(PROBE_TIMEOUT);
  const response = await fetchFor(config, endpoint)(url, { headers, signal }).catch((error) => {
    if (error instanceof DocketError) throw error;
    const reason = networkCodeOf(error) || messageOf(error);
    throw failure(`cannot be reached (${reason})`, 'Start the server, or correct the address.');
  });
  const { status } = response;
  const body = tryParseJson(await response.text().catch(() => ''));
  if (status === 401 || status === 403) {
    throw failure(
      `answered ${status}`,
      endpoint.apiKeyEnv
        ? `Check the key in ${endpoint.apiKeyEnv}.`
        : 'Name the variable that holds the key: apiKeyEnv, or --api-key-env.',
      status,
    );
  }
  if (!response.ok || !isRecord(body) || !Array.isArray(body.data ?? []) || !('data' in body)) {
    throw failure(
      response.ok ? 'gave no list of models' : `answered ${status}`,
      'Check the address: most end in /v1.',
      status,
    );
  }
  return [body.data].flat().filter(isRecord).map(describe);
}

/**
 * Reads a listed model's id and context window. vLLM, llama.cpp, OpenRouter and Anthropic each have their own name for
 * the window.
 */
function describe({ id, max_model_len, context_length, max_input_tokens, meta }: Record<string, unknown>): ServedModel {
  const window = max_model_len ?? context_length ?? max_input_tokens ?? (isRecord(meta) ? meta.n_ctx : undefined);
  return { id: String(id), contextWindow: asTokenCount(window) };
}

export const asTokenCount = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isInteger(value) && value > 0 ? value : undefined;
