import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Context, Hono } from 'hono';
import { serialize as serializeCookie } from 'hono/utils/cookie';
import { SIGN_IN_LIFETIME } from '../../access/index.ts';
import { assertRole, DocketError, groupBy, once, SECOND } from '../../base/index.ts';
import type { Core } from '../../core.ts';
import { cookieName, headerOf, type RequestAuthorizer } from './authorizer.ts';
import { answerCall, type Call } from './calls.ts';
import { consoleFile } from './console-files.ts';
import { assertSameSite, parseBody, readBody } from './limits.ts';
import type { Metrics } from './metrics.ts';
import type { RequestState } from './observation.ts';
import { openApiDocument } from './openapi.ts';
import { problemResponse, recordProblem } from './problems.ts';
import { json, sendJson } from './responses.ts';
import { allRoutes, type Route, takesBody } from './routes.ts';
import type { ThreadPool } from './threads/pool.ts';

interface Env {
  Bindings: { incoming: IncomingMessage; outgoing: ServerResponse; state: RequestState };
}

const MAX_SIGN_IN_BYTES = 1024;

/** Creates the server's routes: health checks, metrics, sign-in, one route for each operation, MCP and the console. */
export function createApp(
  core: Core,
  authorizer: RequestAuthorizer,
  metrics: Metrics,
  threads?: ThreadPool,
): Hono<Env> {
  const { config, ledger } = core;
  const routes = allRoutes();
  const app = new Hono<Env>();
  const on = (
    method: string,
    path: string,
    handle: (context: Context<Env>) => Response | Promise<Response>,
    { anyHost = false } = {},
  ) =>
    app.on(method, path, (context) => {
      context.env.state.route = `${method} ${path}`;
      if (!anyHost) assertSameSite(context.env.incoming, config.server.hosts);
      return handle(context);
    });
  app.onError((error, { env }) => problemResponse(recordProblem(env.state, error)));

  // Health checks accept any Host header, because a platform may use its own name for the machine.
  on('GET', '/healthz', () => json({ status: 'ok' }), { anyHost: true });
  on(
    'GET',
    '/readyz',
    () => ledger.store.query((db) => ledger.keyring.assertCurrent(db)).then(() => json({ status: 'ready' })),
    { anyHost: true },
  );
  const document = once(() => openApiDocument(routes));
  on('GET', '/openapi.json', () => json(document()));
  on('GET', '/metrics', async ({ env: { incoming, state } }) => {
    const key = await authorizer.keyOf(incoming, state);
    if (key.role === 'agent') throw new DocketError('forbidden', "An agent's key cannot read metrics");
    return new Response(await metrics.scrape(ledger, key, threads?.statistics()), {
      headers: { 'content-type': 'text/plain; version=0.0.4' },
    });
  });

  on('POST', '/v1/sign-in', async ({ env: { incoming, state } }) => {
    const { key } = Object(parseBody(await readBody(incoming, MAX_SIGN_IN_BYTES), MAX_SIGN_IN_BYTES));
    const ticket = await authorizer.signIn(incoming, state, typeof key === 'string' ? key.trim() : '');
    return withCookie(incoming, ticket, SIGN_IN_LIFETIME / SECOND);
  });
  on('DELETE', '/v1/sign-in', async ({ env: { incoming, state } }) => {
    await authorizer.signOut(incoming, state);
    return withCookie(incoming, '', 0);
  });

  const answer = (call: Call, { state, outgoing }: Env['Bindings']) =>
    authorizer.overload.withBodyInMemory(
      call.body?.length ?? 0,
      () =>
        threads?.answer(call, state, outgoing) ??
        answerCall(core, call, state).then((result) => ('isJson' in result ? sendJson(outgoing, result) : result)),
    );
  for (const route of routes) {
    on(route.method, route.path, async (context) =>
      answer(await readCall(context, authorizer, route, config.server.maxBodyBytes), context.env),
    );
  }
  for (const [path, own] of groupBy(routes, (route) => route.path)) {
    const details = { httpStatus: 405, allow: own.map(({ method }) => method).join(', ') };
    on('ALL', path, () =>
      Promise.reject(new DocketError('invalid_input', `This path takes ${details.allow}`, { details })),
    );
  }

  on('POST', '/mcp', async ({ env, req }) => {
    const caller = await authorizer.callerOf(env.incoming, env.state, 'mcp');
    authorizer.overload.assertMayWrite(caller.profile);
    const body = await readBody(env.incoming, config.server.maxBodyBytes);
    return answer({ kind: 'mcp', caller, body, url: req.url, headers: [...req.raw.headers] }, env);
  });
  on('ALL', '/mcp', () =>
    Promise.reject(
      new DocketError('invalid_input', 'This path takes POST', { details: { httpStatus: 405, allow: 'POST' } }),
    ),
  );

  on('ALL', '/*', ({ req: { method, path } }) => {
    const file = method === 'GET' && !path.startsWith('/v1/') ? consoleFile(path) : undefined;
    return (
      file ??
      Promise.reject(new DocketError('not_found', 'There is no such route', { hint: 'GET /openapi.json lists them.' }))
    );
  });
  return app;
}

function withCookie(request: IncomingMessage, value: string, maxAge: number): Response {
  const secure = request.headers.origin?.startsWith('https:');
  return new Response(null, {
    status: 204,
    headers: {
      'set-cookie': serializeCookie(cookieName(request), value, {
        httpOnly: true,
        sameSite: 'Strict',
        path: '/v1',
        maxAge,
        secure,
      }),
    },
  });
}

/** Authenticates the request and checks its role and the server's load, and only then reads its body. */
async function readCall(
  { env: { incoming, state }, req }: Context<Env>,
  authorizer: RequestAuthorizer,
  route: Route,
  maxBodyBytes: number,
): Promise<Call> {
  const { operation } = route;
  const caller = await authorizer.callerOf(incoming, state, 'http');
  assertRole(caller, operation);
  if (!operation.readOnly) authorizer.overload.assertMayWrite(caller.profile);
  return {
    kind: 'operation',
    caller,
    operation: operation.name,
    body: takesBody(route) ? await readBody(incoming, maxBodyBytes) : undefined,
    query: req.query(),
    parameters: req.param(),
    idempotencyKey: headerOf(incoming, 'idempotency-key'),
    grantSecret: headerOf(incoming, 'docket-grant-secret'),
    ifNoneMatch: incoming.headers['if-none-match'],
    wantsEvents: incoming.headers.accept?.includes('text/event-stream') ?? false,
  };
}
