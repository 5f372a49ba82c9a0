import type { IncomingMessage, ServerResponse } from 'node:http';
import { inSpan, type Tracing } from '../../base/index.ts';
import type { RequestState } from './observation.ts';

/** Health checks, metrics and static files are not traced, because they would crowd out the useful traces. */
const UNTRACED = /^\/(healthz|readyz|metrics|openapi\.json|assets\/.*|)$/;

/** Answers a request inside a span, in the trace that its `traceparent` header names. */
export function inRequestSpan(
  tracing: Tracing,
  { url = '', method = '', headers }: IncomingMessage,
  response: ServerResponse,
  state: RequestState,
  answer: () => Promise<unknown>,
): Promise<unknown> {
  if (UNTRACED.test(url)) return answer();
  const attributes = { 'http.request.method': method, 'docket.request.id': state.requestId };
  const traced = () =>
    inSpan({ name: method, kind: 'SERVER', attributes }, async (span) => {
      await answer();
      const route = state.route.replace(/^[A-Z]+ /, '');
      span.rename(`${method} ${route}`);
      span.set({
        'http.route': route,
        'http.response.status_code': response.statusCode,
        'docket.profile': state.profile,
      });
      if (response.statusCode >= 500) span.fail(state.code ?? String(response.statusCode));
    });
  return tracing.run(traced, headers);
}
