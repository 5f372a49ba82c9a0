import type { IncomingMessage, ServerResponse } from 'node:http';
import { DocketError, toDocketError } from '../../base/index.ts';
import { type GatewayRefusal, protocolForErrors } from '../../interception/index.ts';
import { redact } from '../../redact/index.ts';
import type { RequestState } from '../http/observation.ts';
import { genericMessageFor, loggableCause } from '../http/problems.ts';

const STATUSES: Partial<Record<DocketError['code'], number>> = {
  unauthorized: 401,
  forbidden: 403,
  blocked: 403,
  remote_not_allowed: 403,
  not_found: 404,
  model_error: 502,
  storage_error: 503,
  internal_error: 500,
};

function refusalOf({ code, message, hint, details }: DocketError): GatewayRefusal {
  return {
    status: details?.needsHttp ? 426 : details?.retryAfterSeconds ? 429 : (STATUSES[code] ?? 400),
    code,
    message: redact(['Docket:', `${message}.`, hint].filter(Boolean).join(' ')).text,
    tooLong: code === 'over_budget' ? { needed: details?.needed, maxTokens: details?.maxTokens } : undefined,
  };
}

/** Refuses WebSockets, whose messages would not be scanned. Codex falls back to HTTP when it gets status 426. */
export function assertNoWebSocket({ headers }: IncomingMessage): void {
  if (!/websocket/i.test(headers.upgrade ?? '')) return;
  throw new DocketError('invalid_input', 'The gateway does not carry WebSockets', {
    hint: 'Send the request over HTTP.',
    details: { needsHttp: true },
  });
}

/** Responds with an error in the format that the client's provider uses. */
export function refuse(request: IncomingMessage, response: ServerResponse, state: RequestState, thrown: unknown): void {
  const error = toDocketError(thrown);
  const cause = loggableCause(error);
  Object.assign(state, { code: error.code, cause });
  if (response.writableEnded) return;
  if (response.headersSent) {
    // Closing the connection keeps the client from taking a partial reply for a complete one. Data that was already
    // written is sent first.
    if (request.httpVersionMajor === 1) response.socket?.destroySoon();
    else response.destroy(error);
    return;
  }
  const refusal = refusalOf(
    genericMessageFor(error) ? new DocketError(error.code, 'The request could not be recorded or passed on') : error,
  );
  const path = (request.url ?? '').replace(/^\/gateway\/[^/]+|\?.*/g, '');
  const { body, headers } = protocolForErrors(path, 'anthropic-version' in request.headers).errorOf(refusal);
  const retryAfter = error.details?.retryAfterSeconds ?? (refusal.status === 503 ? 1 : undefined);
  response
    .writeHead(refusal.status, {
      'content-type': 'application/json',
      ...headers,
      ...(retryAfter ? { 'retry-after': String(retryAfter) } : {}),
      // A spent budget turns off retries. The OpenAI and Anthropic clients would otherwise retry, or sleep until the
      // budget resets.
      ...(error.details?.budget ? { 'x-should-retry': 'false' } : {}),
    })
    .end(JSON.stringify(body));
}
