import type { IncomingMessage, ServerResponse } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Core } from '../../core.ts';
import { mountGateway } from '../gateway/servers.ts';
import { createApp } from './app.ts';
import { RequestAuthorizer } from './authorizer.ts';
import { type Address, listen, type RunningServer } from './listen.ts';
import { Metrics } from './metrics.ts';
import { type Log, RequestLogger, type RequestState } from './observation.ts';
import { inRequestSpan } from './request-span.ts';
import type { ThreadPool } from './threads/pool.ts';

const COMMON_HEADERS = new Map([
  ['x-content-type-options', 'nosniff'],
  ['referrer-policy', 'same-origin'],
  ['cache-control', 'no-store'],
]);

/** Starts the HTTP server. Without `threads`, the calling thread handles every request. */
export function startServer(core: Core, address: Address, log: Log, threads?: ThreadPool): Promise<RunningServer> {
  const metrics = new Metrics();
  const observer = new RequestLogger(log, core.ledger.clock, metrics);
  const authorizer = new RequestAuthorizer(core);
  const app = createApp(core, authorizer, metrics, threads);
  const relay = mountGateway(core, authorizer, threads);
  const states = new WeakMap<object, RequestState>();
  const answer = getRequestListener(
    (request, { incoming, outgoing }) =>
      app.fetch(request, {
        incoming: incoming as IncomingMessage,
        outgoing: outgoing as ServerResponse,
        state: states.get(incoming),
      }),
    { overrideGlobalObjects: false },
  );

  const handle = async (request: IncomingMessage, response: ServerResponse) => {
    const state = observer.begin(request, response);
    const traced = (work: () => Promise<unknown>) => inRequestSpan(core.tracing, request, response, state, work);
    if (request.url?.startsWith('/gateway/')) return traced(() => relay(request, response, state));
    states.set(request, state);
    response.setHeaders(COMMON_HEADERS).setHeader('x-request-id', state.requestId);
    await traced(() => answer(request, response));
  };
  return listen(address, handle, (problem) => observer.unreadable(problem));
}
