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

/** Their messages name the server's files and database, so they go to its log alone. */
const PRIVATE: Partial<Record<ErrorCode, string>> = {
  internal_error: "Something went wrong in Docket. The server's log has the cause under this request's id.",
  storage_error: "The store is not available. The server's log has the cause under this request's id.",
};

const standInFor = ({ code, details }: DocketError): string | undefined =>
  details?.overloaded ? undefined : PRIVATE[code];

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

/** RFC 9457. */
export function problemOf(thrown: unknown, requestId: string): Problem {
  const error = toDocketError(thrown);
  const { code, message, hint, details } = error;
  const status = details?.retryAfterSeconds
    ? 429
    : typeof details?.httpStatus === 'number'
      ? details.httpStatus
      : STATUSES[code];
  const standIn = standInFor(error);
  const told = standIn
    ? { detail: standIn }
    : { detail: redact(message).text, hint: hint && redact(hint).text, details };
  return { type: 'about:blank', title: STATUS_CODES[status] ?? '', status, code, ...told, requestId };
}

export function problemResponse(problem: Problem): Response {
  const { status, details } = problem;
  const headers = new Headers({ 'content-type': 'application/problem+json' });
  if (status === 401) headers.set('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) headers.set('retry-after', String(details?.retryAfterSeconds ?? 1));
  if (details?.allow) headers.set('allow', String(details.allow));
  return new Response(JSON.stringify(problem), { status, headers });
}

/** What the log may hold of an error: other messages can quote a request. */
export const causeFor = (error: DocketError): string | undefined =>
  standInFor(error) ? redact(error.message).text : undefined;

/** Describes a failure for the client, and notes it for the request's log line. */
export function noteProblem(
  visit: { requestId: string; code?: string | undefined; cause?: string | undefined },
  thrown: unknown,
): Problem {
  const error = toDocketError(thrown);
  Object.assign(visit, { code: error.code, cause: causeFor(error) });
  return problemOf(error, visit.requestId);
}
