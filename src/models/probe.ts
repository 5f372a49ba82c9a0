import { DocketError, isRecord, messageOf, parseJsonOrNothing, SECOND } from '../base/index.ts';
import { networkCodeOf } from './failures.ts';
import { apiKeyOf, type Endpoint, fetchWithoutRedirects } from './provider.ts';

export interface ServedModel {
  id: string;
  contextWindow: number | undefined;
}

const TIME_LIMIT = 10 * SECOND;

/** Asks a server which models it has. No text is sent. */
export async function listServedModels(endpoint: Endpoint): Promise<ServedModel[]> {
  const url = `${endpoint.baseUrl.replace(/\/+$/, '')}/models`;
  // Anthropic lists them in pages, which are short unless it is asked.
  const query = endpoint.api === 'anthropic' ? '?limit=1000' : '';
  const key = apiKeyOf(endpoint);
  const headers: Record<string, string> =
    endpoint.api === 'anthropic'
      ? { 'x-api-key': key, 'anthropic-version': '2023-06-01' }
      : key
        ? { authorization: `Bearer ${key}` }
        : {};
  const failure = (problem: string, hint: string, status?: number) =>
    new DocketError('model_error', `${url} ${problem}`, { hint, details: { status } });

  const response = await fetchWithoutRedirects(url + query, { headers, signal: AbortSignal.timeout(TIME_LIMIT) }).catch(
    (error) => {
      throw error instanceof DocketError
        ? error
        : failure(
            `cannot be reached (${networkCodeOf(error) || messageOf(error)})`,
            'Start the server, or mend the address.',
          );
    },
  );
  const { status } = response;
  const body = parseJsonOrNothing(await response.text().catch(() => ''));
  if (status === 401 || status === 403) {
    throw failure(
      `answered ${status}`,
      key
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

/** vLLM, llama.cpp, OpenRouter and Anthropic each give the window a name of their own. */
function describe({ id, max_model_len, context_length, max_input_tokens, meta }: Record<string, unknown>): ServedModel {
  const window = max_model_len ?? context_length ?? max_input_tokens ?? (isRecord(meta) ? meta.n_ctx : undefined);
  return {
    id: String(id),
    contextWindow: typeof window === 'number' && Number.isInteger(window) && window > 0 ? window : undefined,
  };
}
