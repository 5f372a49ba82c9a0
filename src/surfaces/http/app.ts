import type { IncomingMessage } from 'node:http';
import { type Context, Hono } from 'hono';
import { serialize as serializeCookie } from 'hono/utils/cookie';
import { sql } from 'kysely';
import { SIGN_IN_LIFETIME } from '../../access/index.ts';
import {
  assertRole,
  type Caller,
  DocketError,
  groupBy,
  isRecord,
  once,
  parseJsonOrNothing,
  SECOND,
  toDocketError,
} from '../../base/index.ts';
import type { Core } from '../../core.ts';
import { eventStream, json, PRESENTATIONS } from './answers.ts';
import { consoleFile } from './console-files.ts';
import { cookieName, type Gatekeeper, headerOf } from './gatekeeper.ts';
import { jsonSchemaOf } from './json-schema.ts';
import { assertOwnSite, mostValuesIn, parseBody, readBody } from './limits.ts';
import type { Observer, Visit } from './observation.ts';
import { openApiDocument } from './openapi.ts';
import { causeFor, type Problem, problemOf, problemResponse } from './problems.ts';
import { allRoutes, type Route, takesBody } from './routes.ts';
import { spendingMetrics } from './spending-metrics.ts';

interface Env {
  Bindings: { incoming: IncomingMessage; visit: Visit };
}

const LARGEST_SIGN_IN = 1024;
/** The MCP library validates a whole message before Docket sees it, and keeps an issue for every bad value. */
const MOST_MCP_VALUES = 50_000;

export function noteProblem(visit: Visit, thrown: unknown): Problem {
  const error = toDocketError(thrown);
  Object.assign(visit, { code: error.code, cause: causeFor(error) });
  return problemOf(error, visit.requestId);
}

export function createApp(core: Core, gatekeeper: Gatekeeper, observer: Observer): Hono<Env> {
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
      context.env.visit.route = `${method} ${path}`;
      if (!anyHost) assertOwnSite(context.env.incoming, config.server.hosts);
      return handle(context);
    });
  app.onError((error, { env }) => problemResponse(noteProblem(env.visit, error)));

  // Probes come under whatever name the platform has for the machine.
  on('GET', '/healthz', () => json({ status: 'ok' }), { anyHost: true });
  on(
    'GET',
    '/readyz',
    () => ledger.store.query((db) => sql`select 1`.execute(db)).then(() => json({ status: 'ready' })),
    { anyHost: true },
  );
  const document = once(() => openApiDocument(routes));
  on('GET', '/openapi.json', () => json(document()));
  on('GET', '/metrics', async ({ env: { incoming, visit } }) => {
    const key = await gatekeeper.keyOf(incoming, visit);
    if (key.role === 'agent') throw new DocketError('forbidden', "An agent's key cannot read metrics");
    return new Response(observer.metrics() + (await spendingMetrics(ledger, key)), {
      headers: { 'content-type': 'text/plain; version=0.0.4' },
    });
  });

  on('POST', '/v1/sign-in', async ({ env: { incoming, visit } }) => {
    const { key } = Object(parseBody(await readBody(incoming, LARGEST_SIGN_IN), LARGEST_SIGN_IN));
    const ticket = await gatekeeper.signIn(incoming, visit, typeof key === 'string' ? key.trim() : '');
    return withCookie(incoming, ticket, SIGN_IN_LIFETIME / SECOND);
  });
  on('DELETE', '/v1/sign-in', async ({ env: { incoming, visit } }) => {
    await gatekeeper.signOut(incoming, visit);
    return withCookie(incoming, '', 0);
  });

  for (const route of routes) on(route.method, route.path, handlerOf(core, gatekeeper, route));
  for (const [path, own] of groupBy(routes, (route) => route.path)) {
    const details = { httpStatus: 405, allow: own.map(({ method }) => method).join(', ') };
    on('ALL', path, () =>
      Promise.reject(new DocketError('invalid_input', `This path takes ${details.allow}`, { details })),
    );
  }

  on('POST', '/mcp', async ({ env: { incoming, visit }, req }) => {
    const caller = await gatekeeper.callerOf(incoming, visit, 'mcp');
    gatekeeper.overload.assertMayWrite(caller.profile);
    const body = parseBody(await readBody(incoming, config.server.maxBodyBytes), MOST_MCP_VALUES);
    const { answerMcp } = await import('../mcp/http.ts');
    return answerMcp(core, caller, req.url, req.raw.headers, body, visit.signal, (thrown) => {
      const { code, detail, hint } = noteProblem(visit, thrown);
      return { code, message: detail, hint };
    });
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

function handlerOf(core: Core, gatekeeper: Gatekeeper, route: Route) {
  const { operation, status } = route;
  const { maxBodyBytes } = core.config.server;
  const fields = once(() => jsonSchemaOf(operation.input, 'input').properties ?? {});
  /** A query has only text. What is not spelt as its type wants stays text, for the schema to refuse. */
  const typed = (name: string, text: string): unknown => {
    const { type } = fields()[name] ?? {};
    if (type === 'array' || type === 'object') return parseJsonOrNothing(text) ?? (type === 'array' ? [text] : text);
    if (type === 'boolean' && /^(true|false)$/.test(text)) return text === 'true';
    return (type === 'integer' || type === 'number') && /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
  };

  const answer = async ({ env: { incoming, visit }, req }: Context<Env>, caller: Caller, bytes: Buffer | undefined) => {
    const given = bytes
      ? bytes.length > 0
        ? parseBody(bytes, mostValuesIn(maxBodyBytes))
        : {}
      : Object.fromEntries(Object.entries(req.query()).map(([name, text]) => [name, typed(name, text)]));
    if (!isRecord(given)) throw new DocketError('invalid_input', 'The body must be a JSON object');
    const idempotencyKey = 'idempotencyKey' in fields() ? headerOf(incoming, 'idempotency-key') : undefined;
    const input = { ...(idempotencyKey && { idempotencyKey }), ...given, ...req.param() };
    const live = { signal: visit.signal, grantSecret: headerOf(incoming, 'docket-grant-secret') };
    const run = core.runAs(caller);

    if (operation.streams && incoming.headers.accept?.includes('text/event-stream')) {
      return eventStream(
        (onText) => run(operation, input, { ...live, onText }),
        (error) => noteProblem(visit, error),
      );
    }
    const result = await run(operation, input, live);
    return (
      PRESENTATIONS[operation.name]?.answer(result as never, incoming.headers['if-none-match']) ?? json(result, status)
    );
  };

  return async (context: Context<Env>): Promise<Response> => {
    const { incoming, visit } = context.env;
    const caller = await gatekeeper.callerOf(incoming, visit, 'http');
    assertRole(caller, operation);
    if (!operation.readOnly) gatekeeper.overload.assertMayWrite(caller.profile);
    const bytes = takesBody(route) ? await readBody(incoming, maxBodyBytes) : undefined;
    return gatekeeper.overload.holding(bytes?.length ?? 0, () => answer(context, caller, bytes));
  };
}
