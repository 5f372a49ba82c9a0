import {
  DocketError,
  firstLine,
  isRecord,
  type Model,
  messageOf,
  SECOND,
  systemCodeOf,
  tryParseJson,
} from '../base/index.ts';

const FIRST_DELAY = SECOND / 2;
/** If a server asks for a longer delay, the call fails at once, so that the caller is not left hanging. */
const MAX_DELAY = 60 * SECOND;
const MAX_QUOTE_LENGTH = 300;

/** Errors inside a stream have no HTTP status, so only their type or code shows that they are temporary. */
const TEMPORARY_KINDS = /^(overloaded_error|api_error|server_error|rate_limit_(error|exceeded)|408|429|5\d\d)$/;
const QUOTA_KINDS = /^(insufficient_quota|billing_(error|hard_limit_reached))$/;

export const QUOTA_HINT = 'The account has no credit or quota left. Check its plan and billing; waiting will not help.';

const fieldsOf = (error: unknown): Record<string, unknown> => (isRecord(error) ? error : {});

const statusOf = (error: unknown): number | undefined => {
  // A DocketError has a status if it reports the proxy's answer.
  const statusCode = error instanceof DocketError ? error.details?.status : fieldsOf(error).statusCode;
  return typeof statusCode === 'number' && statusCode >= 400 ? statusCode : undefined;
};

/** Returns the `type` and `code` fields of an error and of the error in its response body. */
function kindsOf(error: unknown): string[] {
  const { responseBody, data } = fieldsOf(error);
  return [error, data, tryParseJson(String(responseBody))]
    .flatMap((body) => [fieldsOf(body), fieldsOf(fieldsOf(body).error)])
    .flatMap(({ type, code }) => [String(type), String(code)]);
}

/** Whether the server rejected the request as invalid or unsupported. */
export const isBadRequest = (error: unknown): boolean => [400, 422, 501].includes(statusOf(error) ?? 0);

/** Whether the account has no credit left. OpenAI reports that with status 429, the same as a rate limit. */
export const isOutOfQuota = (error: unknown): boolean => kindsOf(error).some((kind) => QUOTA_KINDS.test(kind));

/** Returns the code of a network error, however deeply it is wrapped, or '' for any other error. */
export function networkCodeOf(error: unknown): string {
  if (!(error instanceof Error) || error instanceof DocketError) return '';
  return systemCodeOf(error) || networkCodeOf(error instanceof AggregateError ? error.errors[0] : error.cause);
}

function requestedDelay(error: unknown, now: number): number | undefined {
  const { 'retry-after': after, 'retry-after-ms': afterMilliseconds } = fieldsOf(fieldsOf(error).responseHeaders);
  const delay = [Number(afterMilliseconds), Number(after) * SECOND, Date.parse(String(after)) - now].find(
    Number.isFinite,
  );
  return delay === undefined ? undefined : Math.max(0, delay);
}

/** Returns the milliseconds to wait before the next attempt, or undefined if a retry would not help. */
export function retryDelay(error: unknown, attempt: number, now: number): number | undefined {
  if (isOutOfQuota(error)) return undefined;
  const status = statusOf(error);
  const isTemporary =
    status === undefined
      ? /^(ECONNRESET|EPIPE|EAI_AGAIN|UND_ERR_SOCKET)$/.test(networkCodeOf(error)) ||
        kindsOf(error).some((kind) => TEMPORARY_KINDS.test(kind))
      : status === 408 || status === 409 || status === 429 || status >= 500;
  // The `x-should-retry` header overrides the status. OpenAI and Anthropic send it where the status alone would
  // mislead.
  const advice = fieldsOf(fieldsOf(error).responseHeaders)['x-should-retry'];
  const delay = requestedDelay(error, now) ?? Math.min(FIRST_DELAY * 2 ** attempt, MAX_DELAY);
  return (advice === 'true' || (isTemporary && advice !== 'false')) && delay <= MAX_DELAY ? delay : undefined;
}

/** Turns a failed call into an error with a hint. `mask` removes keys and secrets from the server's message. */
export function explainFailure(error: unknown, model: Model, mask: (text: string) => string, now: number): DocketError {
  const status = statusOf(error);
  const serverMessage =
    fieldsOf(error).message ||
    fieldsOf(fieldsOf(error).error).message ||
    fieldsOf(error).responseBody ||
    messageOf(error);
  const quote = firstLine(mask(String(serverMessage)).trim(), MAX_QUOTE_LENGTH);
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
  if (status !== undefined) return failure(answer, hintFor(status, quote, model, requestedDelay(error, now)));
  if (kindsOf(error).some((kind) => TEMPORARY_KINDS.test(kind))) return failure(answer, 'Try again later.');
  const code = networkCodeOf(error);
  if (/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test(code)) return failure('the connection was cut before the reply ended');
  // The parsers' own messages are not shown, because they quote the whole reply.
  const isUnreadable = /TypeValidation|JSONParse|APICall|EmptyResponse/.test(String(fieldsOf(error).name));
  if (!model.api) return failure(isUnreadable && !code ? 'its provider cannot read the reply' : quote);
  if (code)
    return failure(
      `${model.baseUrl} cannot be reached (${code})`,
      'Start the server, or correct baseUrl. `docket doctor` checks it.',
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
  serverMessage: string,
  { name, api, apiKeyEnv }: Model,
  delay: number | undefined,
): string | undefined {
  if (!api && [401, 403, 404].includes(status))
    return "Check the key and the model's name that its provider was given.";
  if (status === 401 || status === 403)
    return apiKeyEnv
      ? `Check the key in ${apiKeyEnv}.`
      : `Set models.${name}.apiKeyEnv to the variable that holds the key.`;
  if (status === 404)
    return 'Check baseUrl and model in config.yaml. `docket doctor` lists the models that the server has.';
  if (status === 429 || delay !== undefined)
    return `Try again ${delay ? `in ${Math.ceil(delay / SECOND)} s` : 'later'}.`;
  if (/context|too (long|many tokens)/i.test(serverMessage))
    return `Set models.${name}.contextWindow, so that packets are built to fit.`;
  return /tool/i.test(serverMessage) ? `If the model has no tools, set models.${name}.tools to false.` : undefined;
}
