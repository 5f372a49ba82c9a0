import { DocketError, firstLine, isRecord, type Model, messageOf, SECOND, systemCodeOf } from '../base/index.ts';

const FIRST_PAUSE = SECOND / 2;
/** A server that asks for more gets no retry: the caller should hear of it, not hang. */
const LONGEST_PAUSE = 60 * SECOND;
const LONGEST_QUOTE = 300;

const fieldsOf = (error: unknown): Record<string, unknown> => (isRecord(error) ? error : {});

const statusOf = (error: unknown): number | undefined => {
  const { statusCode } = fieldsOf(error);
  return typeof statusCode === 'number' && statusCode >= 400 ? statusCode : undefined;
};

/** The code of the network's failure, however deeply it is wrapped. */
export function networkCodeOf(error: unknown): string {
  if (!(error instanceof Error) || error instanceof DocketError) return '';
  return systemCodeOf(error) || networkCodeOf(error instanceof AggregateError ? error.errors[0] : error.cause);
}

function requestedPause(error: unknown, now: number): number | undefined {
  const { 'retry-after': after, 'retry-after-ms': afterMilliseconds } = fieldsOf(fieldsOf(error).responseHeaders);
  const pause = [Number(afterMilliseconds), Number(after) * SECOND, Date.parse(String(after)) - now].find(
    Number.isFinite,
  );
  return pause === undefined ? undefined : Math.max(0, pause);
}

/** Whether the server does not support a field of the request, whatever its value. */
export function refusesField(error: unknown, field: string): boolean {
  const said = String(fieldsOf(error).message);
  return statusOf(error) === 400 && said.includes(field) && /\b(un|not )supported/i.test(said);
}

/** How long to wait before the next attempt, or undefined if another would be of no use. */
export function pauseAfter(error: unknown, attempt: number, now: number): number | undefined {
  const status = statusOf(error);
  const isPassing =
    status === undefined
      ? /^(ECONNRESET|EPIPE|EAI_AGAIN|UND_ERR_SOCKET)$/.test(networkCodeOf(error))
      : status === 408 || status === 409 || status === 429 || status >= 500;
  // Both providers say so where the status misleads.
  const advice = fieldsOf(fieldsOf(error).responseHeaders)['x-should-retry'];
  const pause = requestedPause(error, now) ?? Math.min(FIRST_PAUSE * 2 ** attempt, LONGEST_PAUSE);
  return (advice === 'true' || (isPassing && advice !== 'false')) && pause <= LONGEST_PAUSE ? pause : undefined;
}

/** `mask` takes keys and secrets out of what the server said. */
export function explainFailure(error: unknown, model: Model, mask: (text: string) => string, now: number): DocketError {
  const status = statusOf(error);
  const said = fieldsOf(error).message || fieldsOf(error).responseBody || messageOf(error);
  const quote = firstLine(mask(String(said)).trim(), LONGEST_QUOTE);
  const failure = (problem: string, hint?: string) =>
    new DocketError('model_error', `The model ${model.name} failed: ${problem}`, {
      hint,
      details: { model: model.name, status },
    });

  if (error instanceof DocketError)
    return failure(
      error.message.replace(/^\w/, (letter) => letter.toLowerCase()),
      error.hint,
    );
  if (status !== undefined)
    return failure(`it answered ${status} (${quote})`, hintFor(status, quote, model, requestedPause(error, now)));
  const code = networkCodeOf(error);
  if (/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test(code)) return failure('the connection was cut before the reply ended');
  if (code)
    return failure(
      `${model.baseUrl} cannot be reached (${code})`,
      'Start the server, or mend baseUrl. `docket doctor` checks it.',
    );
  // The parsers' own messages quote the whole reply.
  if (
    error instanceof TypeError ||
    /TypeValidation|JSONParse|APICall|EmptyResponse/.test(String(fieldsOf(error).name))
  ) {
    return failure(
      `its reply does not have the shape of the ${model.api} API`,
      'Check api and baseUrl in config.yaml; most addresses end in /v1.',
    );
  }
  return failure(quote);
}

function hintFor(
  status: number,
  said: string,
  { name, apiKeyEnv }: Model,
  pause: number | undefined,
): string | undefined {
  if (status === 401 || status === 403)
    return apiKeyEnv
      ? `Check the key in ${apiKeyEnv}.`
      : `Set models.${name}.apiKeyEnv to the variable that holds the key.`;
  if (status === 404)
    return 'Check baseUrl and model in config.yaml. `docket doctor` lists the models that the server has.';
  if (status === 429 || pause !== undefined)
    return `Try again ${pause ? `in ${Math.ceil(pause / SECOND)} s` : 'later'}.`;
  if (/context|too (long|many tokens)/i.test(said))
    return `Set models.${name}.contextWindow, so that packets are built to fit.`;
  return /tool/i.test(said) ? `If the model has no tools, set models.${name}.tools to false.` : undefined;
}
