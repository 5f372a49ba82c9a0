import type { IncomingMessage, ServerResponse } from 'node:http';
import { assertRole, type Caller, DocketError, isLoopback, resolveModel } from '../../base/index.ts';
import type { ProjectFiles } from '../../code/index.ts';
import type { Core } from '../../core.ts';
import { routeOf } from '../../interception/index.ts';
import { apiKeyOf, keyHeadersOf } from '../../models/index.ts';
import { bearerOf, headerOf, type RequestAuthorizer } from '../http/authorizer.ts';
import { assertSameSite, readBody } from '../http/limits.ts';
import { listen, type RunningServer } from '../http/listen.ts';
import { type Log, RequestLogger, type RequestState } from '../http/observation.ts';
import { inRequestSpan } from '../http/request-span.ts';
import type { ThreadPool } from '../http/threads/pool.ts';
import { Gateway, type GatewayRequest } from './gateway.ts';
import { assertNoWebSocket, refuse } from './refuse.ts';
import { forwardedHeaders, type UpstreamTarget } from './upstream.ts';

/**
 * The routes that a team member may call with the provider's key. The account's files and administration are not among
 * them.
 */
const MODEL_ROUTES =
  /^(\/v1)?\/(chat\/completions|completions|responses(\/(input_tokens|compact))?|messages(\/count_tokens)?|embeddings|moderations|models(\/[\w.:-]+)?)(\?|$)/;

const pathOf = ({ pathname }: URL): string => pathname.replace(/\/+$/, '');

/** Names a route for the log by its pattern or protocol, because the path itself could contain anything. */
function routeNameOf(path: string): string {
  const { kind, protocol } = routeOf(path.replace(/\?.*/, ''));
  return (
    MODEL_ROUTES.exec(path)?.[0].replace(/\?$|(?<=models)\/.*/, '') ?? (kind === 'unknown' ? 'other' : protocol.name)
  );
}

/**
 * Refuses anything but an absolute path without `..`, so that a request cannot reach another host or leave the base
 * path.
 */
function assertSafePath(path: string): void {
  if (!path.startsWith('/') || /(^|\/)(\.|%2e){2}(\/|\?|$)/i.test(path))
    throw new DocketError('invalid_input', 'The path is not one that can be passed on');
}

async function readRequest(
  request: IncomingMessage,
  { config }: Core,
  caller: Caller,
  target: UpstreamTarget,
): Promise<GatewayRequest> {
  assertNoWebSocket(request);
  const { method = 'GET', headers } = request;
  return { method, headers, body: await readBody(request, config.server.maxBodyBytes), caller, target };
}

export interface StandaloneGatewayOptions {
  upstream: URL;
  port: number;
  files: ProjectFiles | undefined;
  nextCaller: () => Caller;
}

/** Starts a standalone gateway, which listens on loopback and requires no key. */
export function startGateway(
  core: Core,
  { upstream, port, files, nextCaller }: StandaloneGatewayOptions,
  log: Log,
): Promise<RunningServer> {
  const gateway = new Gateway(core, files);
  const observer = new RequestLogger(log, core.ledger.clock);
  return listen({ port, http2: true }, (request, response) => {
    const state = observer.begin(request, response);
    return inRequestSpan(core.tracing, request, response, state, () => relay(request, response, state));
  });

  async function relay(request: IncomingMessage, response: ServerResponse, state: RequestState): Promise<void> {
    const path = request.url ?? '';
    state.route = routeNameOf(path);
    try {
      assertSameSite(request, []);
      assertSafePath(path);
      const target = {
        name: upstream.host,
        base: upstream,
        path: (pathOf(upstream) + path).replace(/\/(v1|v1beta)\/\1\//, '/$1/'),
        remote: !isLoopback(upstream.hostname),
        headers: forwardedHeaders(request.headers),
      };
      const caller = { ...nextCaller(), requestId: state.requestId };
      await gateway.relay(await readRequest(request, core, caller, target), response, state.signal, state);
    } catch (error) {
      refuse(request, response, state, error);
    }
  }
}

/** Returns the handler for /gateway/MODEL/… in `docket serve`. With `threads`, the calling thread only checks and reads requests. */
export function mountGateway(core: Core, authorizer: RequestAuthorizer, threads?: ThreadPool) {
  const gateway = new Gateway(core);
  return async (request: IncomingMessage, response: ServerResponse, state: RequestState): Promise<void> => {
    state.route = '/gateway/:model/*';
    try {
      assertSameSite(request, core.config.server.hosts);
      const [, name = '', path = ''] = /^\/gateway\/([^/?]+)(.*)$/.exec(request.url ?? '') ?? [];
      const model = Object.hasOwn(core.config.models, name)
        ? resolveModel(name, { ...core.config, roles: {} })
        : undefined;
      // A Docket key may be sent in the provider's key header, unless the client needs that header for its own key.
      // This also holds for an unknown model, so that a mistyped name gets a 404 and not a 401.
      const inUsualHeader =
        !model || model.apiKeyEnv ? (bearerOf(request) ?? headerOf(request, 'x-api-key')) : undefined;
      const key = headerOf(request, 'docket-key') ?? inUsualHeader;
      if (!key)
        throw new DocketError('unauthorized', 'The request has no Docket key', {
          hint: 'Send it in the header Docket-Key.',
        });
      const holder = await authorizer.callerOf(request, state, 'gateway', key);
      assertRole(holder, { name: 'The gateway', role: 'agent' });
      authorizer.overload.assertMayWrite(holder.profile);
      if (!model?.api) throw new DocketError('not_found', 'Config has no model of that name');
      assertSafePath(path);

      const base = new URL(model.baseUrl);
      const headers: UpstreamTarget['headers'] = forwardedHeaders(request.headers);
      // A Docket key is never forwarded, whichever header the client put it in.
      for (const [header, value] of Object.entries(headers)) if (String(value).includes(key)) delete headers[header];
      if (model.apiKeyEnv) {
        if (!MODEL_ROUTES.test(path)) throw new DocketError('forbidden', "That route is not open with the team's key");
        for (const header of ['authorization', 'x-api-key', 'api-key']) delete headers[header];
        Object.assign(headers, keyHeadersOf(model));
      }
      // A leading /v1 is dropped from the client's path if the base URL has a path, because that usually ends in /v1
      // already.
      const target = {
        name,
        base,
        path: pathOf(base) + (pathOf(base) ? path.replace(/^\/v1(?=\/)/, '') : path),
        remote: model.remote,
        headers,
        teamKey: apiKeyOf(model),
      };
      const read = await readRequest(request, core, { ...holder, role: 'agent', remote: true }, target);
      await (threads ? threads.relay(read, response, state) : gateway.relay(read, response, state.signal, state));
    } catch (error) {
      refuse(request, response, state, error);
    }
  };
}
