import {
  DocketError,
  firstLine,
  isRecord,
  type Model,
  messageOf,
  parseJsonOrNothing,
  SECOND,
  systemCodeOf,
} from '../base/index.ts';

const FIRST_PAUSE = SECOND / 2;
/** A server that asks for more gets no retry: the caller should hear of it, not hang. */
const LONGEST_PAUSE = 60 * SECOND;
const LONGEST_QUOTE = 300;

/** Errors that arrive inside a stream have no status, so only their type or code says that they will pass. */
const TEMPORARY_KINDS = /^(overloaded_error|api_error|server_error|rate_limit_(error|exceeded)|408|429|5\d\d)$/;
const QUOTA_KINDS = /^(insufficient_quota|billing_(error|hard_limit_reached))$/;

export const QUOTA_HINT = 'The account has no credit or quota left. Check its plan and billing; waiting will not help.';

const fieldsOf = (error: unknown): Record<string, unknown> => (isRecord(error) ? error : {});

const statusOf = (error: unknown): number | undefined => {
  // A DocketError has a status if it reports the proxy's answer.
  const statusCode = error instanceof DocketError ? error.details?.status : fieldsOf(error).statusCode;
  return typeof statusCode === 'number' && statusCode >= 400 ? statusCode : undefined;
};

/** The provider's names for an error. Each is the `type` or the `code` of the error, or of the one in its body. */
function kindsOf(error: unknown): string[] {
  const { responseBody, data } = fieldsOf(error);
  return [error, data, parseJsonOrNothing(String(responseBody))]
    .flatMap((body) => [fieldsOf(body), fieldsOf(fieldsOf(body).error)])
    .flatMap(({ type, code }) => [String(type), String(code)]);
}

/** Whether the server found fault with the request itself. */
export const isRefusal = (error: unknown): boolean => [400, 422, 501].includes(statusOf(error) ?? 0);

/** OpenAI reports an empty account with status 429, the same as a rate limit. */
export const isOutOfQuota = (error: unknown): boolean => kindsOf(error).some((kind) => QUOTA_KINDS.test(kind));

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

/** How long to wait before the next attempt, or undefined if another would be of no use. */
export function pauseAfter(error: unknown, attempt: number, now: number): number | undefined {
  if (isOutOfQuota(error)) return undefined;
  const status = statusOf(error);
  const isTemporary =
    status === undefined
      ? /^(ECONNRESET|EPIPE|EAI_AGAIN|UND_ERR_SOCKET)$/.test(networkCodeOf(error)) ||
        kindsOf(error).some((kind) => TEMPORARY_KINDS.test(kind))
      : status === 408 || status === 409 || status === 429 || status >= 500;
  // OpenAI and Anthropic send this header where the status alone would mislead.
  const advice = fieldsOf(fieldsOf(error).responseHeaders)['x-should-retry'];
  const pause = requestedPause(error, now) ?? Math.min(FIRST_PAUSE * 2 ** attempt, LONGEST_PAUSE);
  return (advice === 'true' || (isTemporary && advice !== 'false')) && pause <= LONGEST_PAUSE ? pause : undefined;
}

/** Turns a failed call into an error with a hint. `mask` takes keys and secrets out of what the server said. */
export function explainFailure(error: unknown, model: Model, mask: (text: string) => string, now: number): DocketError {
  const status = statusOf(error);
  const said =
    fieldsOf(error).message ||
    fieldsOf(fieldsOf(error).error).message ||
    fieldsOf(error).responseBody ||
    messageOf(error);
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
  const answer = status === undefined ? quote : `it answered ${status} (${quote})`;
  if (isOutOfQuota(error)) return failure(answer, QUOTA_HINT);
  if (status !== undefined) return failure(answer, hintFor(status, quote, model, requestedPause(error, now)));
  if (kindsOf(error).some((kind) => TEMPORARY_KINDS.test(kind))) return failure(answer, 'Try again later.');
  const code = networkCodeOf(error);
  if (/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test(code)) return failure('the connection was cut before the reply ended');
  // The parsers' own messages are not shown, because they quote the whole reply.
  const isUnreadable = /TypeValidation|JSONParse|APICall|EmptyResponse/.test(String(fieldsOf(error).name));
  if (!model.api) return failure(isUnreadable && !code ? 'its provider cannot read the reply' : quote);
  if (code)
    return failure(
      `${model.baseUrl} cannot be reached (${code})`,
      'Start the server, or mend baseUrl. `docket doctor` checks it.',
    );
  if (error instanceof TypeError || isUnreadable) {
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
  { name, api, apiKeyEnv }: Model,
  pause: number | undefined,
): string | undefined {
  if (!api && [401, 403, 404].includes(status))
    return "Check the key and the model's name that its provider was given.";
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
