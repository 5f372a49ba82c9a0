import { profileHeader } from './profile.ts';

export const ME = '/me';

export class ApiError extends Error {
  readonly code: string;
  readonly hint: string | undefined;
  readonly requestId: string | undefined;
  readonly details: Record<string, unknown> | undefined;

  constructor(problem: {
    code: string;
    detail: string;
    hint?: string;
    requestId?: string;
    details?: Record<string, unknown>;
  }) {
    super(problem.detail);
    this.code = problem.code;
    this.hint = problem.hint;
    this.requestId = problem.requestId;
    this.details = problem.details;
  }
}

export const hasCode = (error: unknown, code: string): boolean => error instanceof ApiError && error.code === code;

/** Returns whether the error is temporary, so that the same request may succeed a moment later. */
export const isTransient = (error: unknown): boolean =>
  ['unreachable', 'storage_error', 'limit_exceeded', 'internal_error'].some((code) => hasCode(error, code));

export type Query = Record<string, string | number | boolean | null | undefined>;

/** Builds a URL path and escapes each value, so that text from the address bar cannot select another route. */
export const route = (words: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw(words, ...values.map(encodeURIComponent));

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

interface Options {
  body?: object;
  accept?: string;
  signal?: AbortSignal;
}

export async function request(method: string, path: string, { body, accept, signal }: Options = {}): Promise<Response> {
  const response = await fetch(`/v1${path}`, {
    method,
    signal,
    headers: {
      ...profileHeader({ isIdentityRequest: path === ME }),
      ...(body && { 'content-type': 'application/json' }),
      ...(accept && { accept }),
    },
    body: body && JSON.stringify(body),
  }).catch((error: unknown) => {
    if (signal?.aborted) throw error;
    const hint = 'Check that docket is still running, and try again.';
    throw new ApiError({ code: 'unreachable', detail: 'The server is not responding', hint });
  });
  if (response.ok) return response;
  const fallback = { code: 'unreachable', detail: `The server answered with status ${response.status}` };
  throw new ApiError({ ...fallback, ...(await response.json().catch(() => ({}))) });
}

export const get = async <Result>(path: string, signal?: AbortSignal): Promise<Result> =>
  (await request('GET', path, { signal })).json();

export const post = async <Result>(path: string, body: object = {}): Promise<Result> =>
  (await request('POST', path, { body })).json();

export const remove = async <Result>(path: string): Promise<Result> => (await request('DELETE', path)).json();
