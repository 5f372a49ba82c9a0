import { type Config, isRecord } from '../base/index.ts';
import { asTokenCount, PROBE_TIMEOUT } from './probe.ts';
import { type Endpoint, fetchFor, keyHeadersOf, urlAt } from './provider.ts';

/** The facts about a model that only Ollama's native API reports. */
export interface OllamaModel {
  /**
   * The token count at which Ollama truncates prompts. It is unknown if the model sets no `num_ctx` and is not loaded.
   */
  numCtx: number | undefined;
  /** The host to which Ollama forwards the model's requests, if it does not run the model itself. */
  remoteHost: string | undefined;
}

/**
 * Asks Ollama about a model, without loading it or sending any text. Returns undefined if the server is not Ollama or
 * lacks the model.
 */
export async function askOllamaAbout(
  endpoint: Endpoint & { model: string },
  config: Pick<Config, 'proxy'>,
): Promise<OllamaModel | undefined> {
  const address = urlAt(endpoint, '');
  if (!address.endsWith('/v1')) return undefined;
  const ask = async (path: string, request: RequestInit = {}): Promise<Record<string, unknown> | undefined> => {
    const response = await fetchFor(config, endpoint)(address.replace(/\/v1$/, path), {
      ...request,
      headers: { 'content-type': 'application/json', ...keyHeadersOf(endpoint) },
      signal: AbortSignal.timeout(PROBE_TIMEOUT),
    }).catch(() => undefined);
    const body: unknown = await response?.json().catch(() => undefined);
    return response?.ok && isRecord(body) ? body : undefined;
  };

  const { model } = endpoint;
  const running = (await ask('/api/ps'))?.models;
  if (!Array.isArray(running)) return undefined;
  const shown = await ask('/api/show', { method: 'POST', body: JSON.stringify({ model }) });
  if (!shown) return undefined;
  const loaded = running.filter(isRecord).find(({ name }) => name === model || name === `${model}:latest`);
  // The model's own setting comes first, because another client may have loaded the model with a different one.
  const ownSetting = asTokenCount(Number(/^num_ctx\s+(\d+)/m.exec(String(shown.parameters))?.[1]));
  const remote = String(shown.remote_host ?? '');
  return {
    numCtx: ownSetting ?? asTokenCount(loaded?.context_length),
    remoteHost: (URL.canParse(remote) && new URL(remote).host) || remote || undefined,
  };
}
