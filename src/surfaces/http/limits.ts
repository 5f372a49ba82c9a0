import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { type Clock, DocketError, formatNumber, isLoopback, MINUTE, SECOND } from '../../base/index.ts';

export const DEEPEST_NESTING = 100;

const MOST_BUCKETS = 100_000;

/** Counts within one process. A whole minute's requests may come at once. */
export class RateLimit {
  readonly #perMinute: number;
  readonly #clock: Clock;
  /** When each bucket will be full again. */
  readonly #fullAt = new Map<string, number>();

  constructor(perMinute: number, clock: Clock) {
    this.#perMinute = perMinute;
    this.#clock = clock;
  }

  take(bucket: string): void {
    const now = this.#clock();
    const fullAt = Math.max(now, this.#fullAt.get(bucket) ?? 0) + MINUTE / this.#perMinute;
    if (fullAt - now > MINUTE + 1) {
      const retryAfterSeconds = Math.ceil((fullAt - now - MINUTE) / SECOND);
      throw new DocketError('limit_exceeded', `The limit is ${formatNumber(this.#perMinute)} requests a minute`, {
        details: { retryAfterSeconds },
      });
    }
    if (this.#fullAt.size >= MOST_BUCKETS) this.#fullAt.clear();
    this.#fullAt.set(bucket, fullAt);
  }
}

/** A page on another site can make a browser call a local server, by its own name (DNS rebinding) or by ours. */
export function assertOwnSite({ headers }: IncomingMessage, hosts: readonly string[]): void {
  const { host = String(headers[':authority'] ?? ''), origin } = headers;
  const hostname = /^(\[[^\]]*\]|[^:]*)/.exec(host.toLowerCase())?.[1] ?? '';
  if (
    !isLoopback(hostname) &&
    !isIP(hostname.replace(/[[\]]/g, '')) &&
    !hosts.some((name) => name.toLowerCase() === hostname)
  ) {
    throw new DocketError('forbidden', 'The server does not answer to that host name', {
      hint: 'The operator adds it to server.hosts in config.yaml.',
    });
  }
  if (origin !== undefined && origin.replace(/^https?:\/\//, '').toLowerCase() !== host.toLowerCase()) {
    throw new DocketError('forbidden', 'Requests from other sites are refused');
  }
}

export const tooLarge = (maxBytes: number): DocketError =>
  new DocketError('limit_exceeded', `The body is larger than ${formatNumber(maxBytes)} bytes`, {
    hint: 'The operator can raise server.maxBodyBytes.',
  });

/** Refuses as soon as the limit is known to be passed. The rest is read and dropped, or the client would not get the answer. */
export function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    const announced = Number(request.headers['content-length']);
    let bytes = announced > maxBytes ? Number.POSITIVE_INFINITY : 0;
    if (bytes > maxBytes) reject(tooLarge(maxBytes));
    request.on('data', (chunk: Buffer) => {
      if (bytes === 0 && chunk.length === announced) resolve(chunk);
      bytes += chunk.length;
      if (bytes <= maxBytes) return void chunks.push(chunk);
      chunks = [];
      reject(tooLarge(maxBytes));
    });
    request.on('end', () => resolve(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks)));
    const hungUp = () => reject(new DocketError('cancelled', 'The client hung up'));
    if (request.destroyed) hungUp();
    request.on('error', hungUp);
  });
}

export function parseBody(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(assertShallow(bytes)));
  } catch (error) {
    throw error instanceof DocketError ? error : new DocketError('invalid_input', 'The body is not JSON in UTF-8');
  }
}

function assertShallow(bytes: Buffer): Buffer {
  let [depth, isInString] = [0, false];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === 0x22) isInString = !isInString;
    else if (isInString) at += byte === 0x5c ? 1 : 0;
    else if (byte === 0x5d || byte === 0x7d) depth--;
    else if ((byte === 0x5b || byte === 0x7b) && ++depth > DEEPEST_NESTING)
      throw new DocketError('invalid_input', `The body is nested deeper than ${DEEPEST_NESTING} levels`);
  }
  return bytes;
}
