import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Clock, isoTime, newId, SECOND } from '../../base/index.ts';
import { redact } from '../../redact/index.ts';
import type { Problem } from './problems.ts';

/** What is known of one request. It goes to the log when the request ends, and holds no content. */
export interface Visit {
  requestId: string;
  /** The pattern, never the path: a path can hold anything. */
  route: string;
  client: string;
  /** Aborts if the client hangs up. */
  signal: AbortSignal;
  keyId?: string;
  profile?: string;
  /** The worker thread that answered, unless the main thread did. */
  thread?: string;
  code?: string | undefined;
  cause?: string | undefined;
  /** The kinds of secret that the gateway masked, the number of parts that it withheld, and the calls that it stopped. */
  masked?: string[];
  withheld?: number;
  stopped?: number;
  /** These take their place where the gateway only observes. */
  wouldMask?: string[];
  wouldWithhold?: boolean;
  /** The rules that the gateway could not apply to the request. */
  unenforced?: string[];
}

export type Log = (line: Record<string, unknown>) => void;

const BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];
const CLIENT_CLOSED = 499;

export class Observer {
  readonly #log: Log;
  readonly #clock: Clock;
  readonly #answers = new Map<string, number>();
  readonly #times = new Map<string, { counts: number[]; total: number }>();
  #running = 0;

  constructor(log: Log, clock: Clock) {
    this.#log = log;
    this.#clock = clock;
  }

  begin(request: IncomingMessage, response: ServerResponse): Visit {
    const given = request.headers['x-request-id'];
    const requestId =
      typeof given === 'string' && /^[\w.:-]{1,64}$/.test(given) && redact(given).text === given ? given : newId();
    const hungUp = new AbortController();
    const visit: Visit = {
      requestId,
      route: 'unknown',
      client: request.socket.remoteAddress ?? '',
      signal: hungUp.signal,
    };
    const startedAt = performance.now();
    this.#running++;
    response.once('close', () => {
      if (!response.writableFinished) hungUp.abort();
      const milliseconds = Math.round((performance.now() - startedAt) * 10) / 10;
      const status = response.headersSent ? response.statusCode : CLIENT_CLOSED;
      const { signal: _, ...known } = visit;
      this.#count(visit.route, status, milliseconds / SECOND);
      this.#log({ time: isoTime(this.#clock()), method: request.method, status, milliseconds, ...known });
    });
    return visit;
  }

  /** A request that could not be parsed has no route and no duration. */
  unreadable({ status, code, requestId }: Problem): void {
    this.#log({ time: isoTime(this.#clock()), status, requestId, route: 'unknown', code });
  }

  #count(route: string, status: number, seconds: number): void {
    this.#running--;
    const labels = `route="${route}",status="${status}"`;
    this.#answers.set(labels, (this.#answers.get(labels) ?? 0) + 1);
    const { counts, total } = this.#times.get(route) ?? { counts: [], total: 0 };
    this.#times.set(route, {
      counts: [...BUCKETS, Infinity].map((most, at) => (counts[at] ?? 0) + Number(seconds <= most)),
      total: total + seconds,
    });
  }

  /** In Prometheus's text format. */
  metrics(): string {
    const duration = 'docket_http_request_duration_seconds';
    return `${[
      '# TYPE docket_http_requests_total counter',
      ...[...this.#answers].map(([labels, count]) => `docket_http_requests_total{${labels}} ${count}`),
      `# TYPE ${duration} histogram`,
      ...[...this.#times].flatMap(([route, { counts, total }]) => [
        ...counts.map((count, at) => `${duration}_bucket{route="${route}",le="${BUCKETS[at] ?? '+Inf'}"} ${count}`),
        `${duration}_sum{route="${route}"} ${total}`,
        `${duration}_count{route="${route}"} ${counts.at(-1)}`,
      ]),
      '# TYPE docket_http_requests_in_flight gauge',
      `docket_http_requests_in_flight ${this.#running}`,
      '# TYPE process_resident_memory_bytes gauge',
      `process_resident_memory_bytes ${process.memoryUsage.rss()}`,
    ].join('\n')}\n`;
  }
}
