import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Clock, isoTime, newId, SECOND } from '../../base/index.ts';
import { redact } from '../../redact/index.ts';
import type { Metrics } from './metrics.ts';
import type { Problem } from './problems.ts';

/** The facts about one request that are logged when it ends. They never include its content. */
export interface RequestState {
  requestId: string;
  /** The route's pattern. The path is never logged, because it can contain anything. */
  route: string;
  client: string;
  /** A signal that aborts if the client disconnects. */
  signal: AbortSignal;
  keyId?: string;
  profile?: string;
  /** The worker thread that answered. It is unset if the main thread did. */
  thread?: string;
  code?: string | undefined;
  cause?: string | undefined;
  /**
   * These three fields hold the kinds of secret that the gateway masked, the number of parts that it withheld, and the
   * number of tool calls that it stopped.
   */
  masked?: string[];
  withheld?: number;
  stopped?: number;
  /** In observe mode, these two fields replace `masked` and `withheld`. */
  wouldMask?: string[];
  wouldWithhold?: boolean;
  /** The rules that the gateway could not apply to the request. */
  unenforced?: string[];
}

export type Log = (line: Record<string, unknown>) => void;

const CLIENT_CLOSED = 499;

/** Logs each request when it ends, and counts it in the server's metrics if there are any. */
export class RequestLogger {
  readonly #log: Log;
  readonly #clock: Clock;
  readonly #metrics: Metrics | undefined;

  constructor(log: Log, clock: Clock, metrics?: Metrics) {
    this.#log = log;
    this.#clock = clock;
    this.#metrics = metrics;
  }

  begin(request: IncomingMessage, response: ServerResponse): RequestState {
    const given = request.headers['x-request-id'];
    const requestId =
      typeof given === 'string' && /^[\w.:-]{1,64}$/.test(given) && redact(given).text === given ? given : newId();
    const hungUp = new AbortController();
    const state: RequestState = {
      requestId,
      route: 'unknown',
      client: request.socket.remoteAddress ?? '',
      signal: hungUp.signal,
    };
    const startedAt = performance.now();
    this.#metrics?.requestStarted();
    response.once('close', () => {
      if (!response.writableFinished) hungUp.abort();
      const milliseconds = Math.round((performance.now() - startedAt) * 10) / 10;
      const status = response.headersSent ? response.statusCode : CLIENT_CLOSED;
      const { signal: _, ...known } = state;
      this.#metrics?.requestEnded(state.route, status, milliseconds / SECOND);
      this.#log({ time: isoTime(this.#clock()), method: request.method, status, milliseconds, ...known });
    });
    return state;
  }

  /** Logs a request that could not be parsed, and so has no route and no duration. */
  unreadable({ status, code, requestId }: Problem): void {
    this.#log({ time: isoTime(this.#clock()), status, requestId, route: 'unknown', code });
  }
}
