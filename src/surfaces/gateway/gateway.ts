import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { type Caller, nameSchema, toDocketError, validate } from '../../base/index.ts';
import type { ProjectFiles } from '../../code/index.ts';
import type { Core } from '../../core.ts';
import { Interceptor, routeOf } from '../../interception/index.ts';
import { decodeHeader, headerOf } from '../http/authorizer.ts';
import { assertParsable, maxValuesFor, readBody } from '../http/limits.ts';
import type { RequestState } from '../http/observation.ts';
import { decodedBody } from './compression.ts';
import { forwardReply } from './forward-reply.ts';
import type { WireEvent } from './framing/framing.ts';
import { assertNoWebSocket } from './refuse.ts';
import { Upstreams, type UpstreamTarget } from './upstream.ts';

export interface RelayRequest {
  request: IncomingMessage;
  response: ServerResponse;
  state: RequestState;
  caller: Caller;
  target: UpstreamTarget;
}

const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];
const MIN_KEY_LENGTH = 8;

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

  async relay({ request, response, state, caller, target }: RelayRequest): Promise<void> {
    assertNoWebSocket(request);
    const { headers, method = 'GET' } = request;
    const { signal } = state;
    const { maxBodyBytes } = this.#core.config.server;
    const given = await readBody(request, maxBodyBytes);
    if (given.length === 0) {
      const upstream = await this.#upstreams.call(target, method, given, signal);
      return pipeline(upstream.body, response.writeHead(upstream.status, upstream.headers));
    }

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
    Object.assign(state, report);
    // The log line is written when the response closes, so the count must be set before that.
    response.prependOnceListener('close', () => {
      if (reply.stoppedCalls > 0) state.stopped = reply.stoppedCalls;
    });
    response.setHeader('docket-packet', packetId);
    if (sessionId) response.setHeader('docket-session', sessionId);

    try {
      const withOriginalEncoding = {
        ...target,
        headers: { ...target.headers, 'content-encoding': headers['content-encoding'] },
      };
      const upstream = await this.#upstreams.call(body ? target : withOriginalEncoding, method, body ?? given, signal);
      await forwardReply({ upstream, reply, response, signal, isTurn: route.kind === 'turn' });
    } catch (error) {
      const { message } = toDocketError(error);
      if (signal.aborted) return reply.cancel(message);
      await reply.fail(message);
      throw error;
    }
  }
}

const keysOf = ({ headers }: UpstreamTarget, query: string | undefined): string[] =>
  [...KEY_HEADERS.map((name) => headers[name]), query && new URLSearchParams(query).get('key')]
    .flatMap((value) => String(value ?? '').split(' '))
    .filter((word) => word.length >= MIN_KEY_LENGTH);
