import type { IncomingHttpHeaders } from 'node:http';
import { type Caller, nameSchema, toDocketError, validate } from '../../base/index.ts';
import type { ProjectFiles } from '../../code/index.ts';
import type { Core } from '../../core.ts';
import { Interceptor, routeOf } from '../../interception/index.ts';
import { decodeHeader, headerOf } from '../http/authorizer.ts';
import { assertParsable, maxValuesFor } from '../http/limits.ts';
import type { RequestState } from '../http/observation.ts';
import { decodedBody } from './compression.ts';
import { forwardReply, forwardUnrecorded, type RelayResponse } from './forward-reply.ts';
import type { WireEvent } from './framing/framing.ts';
import { Upstreams, type UpstreamTarget } from './upstream.ts';

/** A request that has been authenticated and read, with the upstream that it is for. */
export interface GatewayRequest {
  method: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  caller: Caller;
  target: UpstreamTarget;
}

const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];

/** Relays requests to providers over HTTP. The interceptor decides what is sent and what is returned. */
export class Gateway {
  readonly #core: Core;
  readonly #interceptor: Interceptor;
  readonly #upstreams: Upstreams;

  constructor(core: Core, files?: ProjectFiles) {
    const settings = core.config.gateway;
    this.#core = core;
    this.#upstreams = new Upstreams(core.config);
    this.#interceptor = new Interceptor(core, {
      taskType: 'gateway',
      settings,
      files,
      memoryPer: 'session',
      indexed: settings.memory || settings.compact,
    });
  }

  /** Answers a request, and notes in `logged` what its log line should say. */
  async relay(
    request: GatewayRequest,
    response: RelayResponse,
    signal: AbortSignal,
    logged: Partial<RequestState>,
  ): Promise<void> {
    const { method, headers, body: given, caller, target } = request;
    const { maxBodyBytes } = this.#core.config.server;
    if (given.length === 0)
      return forwardUnrecorded(await this.#upstreams.call(target, method, given, signal), response);

    const [path = '', query] = target.path.split('?');
    const route = routeOf(path, given);
    const session = decodeHeader(headerOf(request, 'docket-session'));
    const { body, packetId, sessionId, report, reply } = await this.#interceptor.admit<WireEvent['original']>(caller, {
      route,
      readBody: async () => assertParsable(await decodedBody(headers, given, maxBodyBytes), maxValuesFor(maxBodyBytes)),
      destination: { model: target.name, host: target.base.host, remote: target.remote },
      session: session === undefined ? undefined : validate(nameSchema, session, { what: 'Docket-Session' }),
      isSigned: String(target.headers.authorization).startsWith('AWS4-'),
      keys: keysOf(target, query),
    });
    Object.assign(logged, report);
    // The count is a getter, because the log line is written whenever the response closes, even in the middle of a reply.
    Object.defineProperty(logged, 'stopped', { enumerable: true, get: () => reply.stoppedCalls || undefined });
    response.setHeader('docket-packet', packetId);
    if (sessionId) response.setHeader('docket-session', sessionId);

    try {
      const withOriginalEncoding = {
        ...target,
        headers: { ...target.headers, 'content-encoding': headers['content-encoding'] },
      };
      const upstream = await this.#upstreams.call(body ? target : withOriginalEncoding, method, body ?? given, signal);
      await forwardReply({ upstream, reply, response, signal, logged, isTurn: route.kind === 'turn' });
    } catch (error) {
      if (signal.aborted) return reply.cancel('The client disconnected, or the server shut down');
      await reply.fail(toDocketError(error).message);
      throw error;
    }
  }
}

const keysOf = ({ headers }: UpstreamTarget, query: string | undefined): string[] =>
  [...KEY_HEADERS.map((name) => headers[name]), query && new URLSearchParams(query).get('key')].flatMap((value) =>
    String(value ?? '').split(' '),
  );
