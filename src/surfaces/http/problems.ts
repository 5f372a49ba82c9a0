import { STATUS_CODES } from 'node:http';
import * as z from 'zod';
import { type DocketError, type ErrorCode, toDocketError } from '../../base/index.ts';
import { redact } from '../../redact/index.ts';

const STATUSES: Record<ErrorCode, number> = {
  invalid_input: 400,
  unauthorized: 401,
  forbidden: 403,
  remote_not_allowed: 403,
  approval_required: 403,
  blocked: 403,
  not_found: 404,
  cancelled: 408,
  conflict: 409,
  erased: 410,
  limit_exceeded: 413,
  over_budget: 422,
  invalid_packet: 422,
  internal_error: 500,
  model_error: 502,
  storage_error: 503,
};

/**
 * The messages that clients get for these errors. The real messages can name the server's files and database, so they
 * are only logged.
 */
const GENERIC_MESSAGES: Partial<Record<ErrorCode, string>> = {
  internal_error: "Something went wrong in Docket. The server's log has the cause under this request's id.",
  storage_error: "The store is not available. The server's log has the cause under this request's id.",
};

export const genericMessageFor = ({ code, details }: DocketError): string | undefined =>
  details?.overloaded ? undefined : GENERIC_MESSAGES[code];

export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  code: z.string().describe("The library's error code"),
  hint: z.string().optional(),
  details: z.record(z.string(), z.unknown()).optional(),
  requestId: z.string(),
});
export type Problem = z.infer<typeof problemSchema>;

/** Converts an error to a problem document (RFC 9457), with secrets masked. */
export function problemOf(thrown: unknown, requestId: string): Problem {
  const error = toDocketError(thrown);
  const { code, message, hint, details } = error;
  const status = details?.retryAfterSeconds
    ? 429
    : typeof details?.httpStatus === 'number'
      ? details.httpStatus
      : STATUSES[code];
  const genericMessage = genericMessageFor(error);
  const explanation = genericMessage
    ? { detail: genericMessage }
    : { detail: redact(message).text, hint: hint && redact(hint).text, details };
  return { type: 'about:blank', title: STATUS_CODES[status] ?? '', status, code, ...explanation, requestId };
}

export function problemResponse(problem: Problem): Response {
  const { status, details } = problem;
  const headers = new Headers({ 'content-type': 'application/problem+json' });
  if (status === 401) headers.set('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) headers.set('retry-after', String(details?.retryAfterSeconds ?? 1));
  if (details?.allow) headers.set('allow', String(details.allow));
  return new Response(JSON.stringify(problem), { status, headers });
}

/**
 * Returns the message to log for an internal or storage error, or for an overload. Other messages are not logged,
 * because they can quote the request.
 */
export const loggableCause = (error: DocketError): string | undefined =>
  GENERIC_MESSAGES[error.code] ? redact(error.message).text : undefined;

/** Returns the problem document for an error, and saves the error's code and cause for the request's log line. */
export function recordProblem(
  state: { requestId: string; code?: string | undefined; cause?: string | undefined },
  thrown: unknown,
): Problem {
  const error = toDocketError(thrown);
  Object.assign(state, { code: error.code, cause: loggableCause(error) });
  return problemOf(error, state.requestId);
}
