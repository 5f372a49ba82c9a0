import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import {
  batches,
  type Config,
  DocketError,
  type EmbeddingsEndpoint,
  firstLine,
  genAiSpan,
  inSpan,
  isRemoteEndpoint,
  messageOf,
  newId,
  SECOND,
  sum,
  tryParseJson,
  whyRemote,
} from '../../base/index.ts';
import { needsApprovalForRemote } from '../../context/index.ts';
import type { Ledger } from '../../ledger/index.ts';
import { hideApiKey } from '../../redact/index.ts';
import type { SemanticUse } from '../../search/index.ts';
import { isOutOfQuota, networkCodeOf, QUOTA_HINT, retryDelay } from '../failures.ts';
import { apiKeyOf, fetchFor, keyHeadersOf, urlAt } from '../provider.ts';

const TEXTS_PER_REQUEST = 64;
/**
 * Texts are cut to this many characters, about as many as the smallest embedding models accept. Some servers reject
 * longer texts.
 */
const MAX_TEXT_LENGTH = 1500;
const DEFAULT_TIMEOUT_SECONDS = 120;
const DEFAULT_RETRIES = 2;

const replySchema = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.float32()).min(1).max(16_000) })),
});

/**
 * Throws if the task's texts may not go to this endpoint. A task that needs approval never uses a remote one, because
 * an approval covers one packet, and these texts would be sent before the packet exists.
 */
export function assertMayEmbed(endpoint: EmbeddingsEndpoint, { privacy, taskType }: SemanticUse): void {
  if (!isRemoteEndpoint(endpoint) || (privacy === 'remote_allowed' && !needsApprovalForRemote(taskType))) return;
  const why = privacy === 'local_only' ? 'The task is local_only' : `A ${taskType} task leaves only by approval`;
  throw new DocketError(
    'remote_not_allowed',
    `${why}, and the embeddings endpoint is remote (${whyRemote(endpoint) ?? new URL(endpoint.baseUrl).host})`,
    {
      hint: `Use a local embedder${privacy === 'local_only' ? ', or opt in with --remote or privacy: remote_allowed' : ''}.`,
    },
  );
}

/** Embeds texts at an endpoint, and records each request on the ledger before it is sent. `texts` must be redacted. */
export async function embedAtEndpoint(
  ledger: Ledger,
  config: Config,
  endpoint: EmbeddingsEndpoint,
  { caller, taskType, redact }: SemanticUse,
  texts: readonly string[],
): Promise<Float32Array[]> {
  const key = apiKeyOf(endpoint);
  const mask = (text: string) => redact(hideApiKey(text, key)).text;
  const to = { modelId: endpoint.model, host: new URL(endpoint.baseUrl).host, remote: isRemoteEndpoint(endpoint) };
  const span = genAiSpan('embeddings', endpoint.model, {
    'gen_ai.provider.name': 'openai',
    'gen_ai.request.model': endpoint.model,
    'server.address': new URL(endpoint.baseUrl).hostname,
  });
  const vectors: Float32Array[] = [];
  for (const batch of batches(texts, TEXTS_PER_REQUEST)) {
    const input = batch.map((text) => text.slice(0, MAX_TEXT_LENGTH).toWellFormed());
    const details = { ...to, taskType, texts: input.length, characters: sum(input, ({ length }) => length) };
    await ledger.write(caller, async (journal) =>
      journal.append({ type: 'model.embedded', subject: newId(), details }),
    );
    for (let attempt = 0; ; attempt++) {
      try {
        vectors.push(...(await inSpan({ ...span, kind: 'CLIENT' }, () => request(config, endpoint, input))));
        break;
      } catch (error) {
        const delay = retryDelay(error, attempt, ledger.clock());
        if (delay === undefined || attempt >= (endpoint.retries ?? DEFAULT_RETRIES))
          throw explain(error, endpoint, mask);
        await sleep(delay);
      }
    }
  }
  return vectors;
}

async function request(config: Config, endpoint: EmbeddingsEndpoint, input: string[]): Promise<Float32Array[]> {
  const response = await fetchFor(config, endpoint)(urlAt(endpoint, '/embeddings'), {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...keyHeadersOf({ ...endpoint, api: 'openai' }) },
    body: JSON.stringify({ model: endpoint.model, input, encoding_format: 'float' }),
    signal: AbortSignal.timeout(Math.ceil((endpoint.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * SECOND)),
  });
  const body = await response.text();
  if (!response.ok) {
    throw Object.assign(new Error(`it answered ${response.status} (${body.replace(/\s+/g, ' ').trim()})`), {
      statusCode: response.status,
      responseBody: body,
      responseHeaders: Object.fromEntries(response.headers),
    });
  }
  const data = replySchema.safeParse(tryParseJson(body)).data?.data;
  if (data?.length !== input.length || data.some(({ embedding }) => embedding.length !== data[0]?.embedding.length))
    throw new Error('its reply is not one vector for each text, all of one size');
  return data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => Float32Array.from(embedding));
}

function explain(error: unknown, { baseUrl }: EmbeddingsEndpoint, mask: (text: string) => string): DocketError {
  const code = networkCodeOf(error);
  const problem = code ? `it cannot be reached (${code})` : firstLine(mask(messageOf(error)), 300);
  return new DocketError('model_error', `The embeddings endpoint ${baseUrl} failed: ${problem}`, {
    hint:
      (error instanceof DocketError && error.hint) ||
      (isOutOfQuota(error) && QUOTA_HINT) ||
      'Check that the server runs, and baseUrl, model and apiKeyEnv under retrieval.endpoint in config.yaml.',
  });
}
