import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { type Clock, DocketError, formatNumber, isLoopback, MINUTE, SECOND } from '../../base/index.ts';

export const MAX_DEPTH = 100;

const BYTES_PER_MILLION_VALUES = 32 * 1024 * 1024;
const MAX_KEYS = 50_000;
const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,:[]{}');
const MAX_BUCKETS = 100_000;

/** A token-bucket rate limit for one process. It allows a burst of a whole minute's requests. */
export class RateLimit {
  readonly #perMinute: number;
  readonly #clock: Clock;
  /** The time at which each bucket will be full again. */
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
    if (this.#fullAt.size >= MAX_BUCKETS) this.#fullAt.clear();
    this.#fullAt.set(bucket, fullAt);
  }
}

/**
 * Rejects unknown host names and cross-origin requests. A page on another site can make a browser call a local server,
 * either directly or through DNS rebinding.
 */
export function assertSameSite({ headers }: IncomingMessage, hosts: readonly string[]): void {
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

/**
 * Reads a request's body, and rejects as soon as it is known to exceed the limit. The rest is read and discarded,
 * because the client would otherwise not receive the error.
 */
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
    const hungUp = () => reject(new DocketError('cancelled', 'The client disconnected'));
    if (request.destroyed) hungUp();
    request.on('error', hungUp);
  });
}

/**
 * Returns the maximum number of JSON values in a body. A byte limit is not enough, because a parsed value can take
 * thirty times its size in memory.
 */
export const maxValuesFor = (maxBytes: number): number =>
  Math.max(1, Math.floor(maxBytes / BYTES_PER_MILLION_VALUES)) * 1_000_000;

export function parseBody(bytes: Buffer, maxValues: number): unknown {
  assertParsable(bytes, maxValues, MAX_DEPTH);
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    throw new DocketError('invalid_input', 'The body is not JSON in UTF-8');
  }
}

/** Checks the nesting depth, the number of values and the number of keys in each object, without parsing the JSON. */
export function assertParsable(bytes: Buffer, maxValues: number, maxDepth = Number.POSITIVE_INFINITY): Buffer {
  const tooMany = (max: number, what: string) =>
    new DocketError('limit_exceeded', `The body has more than ${formatNumber(max)} ${what}`, {
      hint: 'Send it in several requests.',
    });
  /** The number of keys seen so far in each enclosing object or array. */
  const outerKeys: number[] = [];
  let [values, keys, isInString] = [1, 0, false];
  for (let at = 0; at < bytes.length && values <= maxValues; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) isInString = !isInString;
    else if (isInString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === COMMA) values++;
    else if (byte === COLON && ++keys > MAX_KEYS) throw tooMany(MAX_KEYS, 'keys in one object');
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) keys = outerKeys.pop() ?? 0;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (outerKeys.push(keys) > maxDepth)
        throw new DocketError('invalid_input', `The body is nested deeper than ${maxDepth} levels`);
      keys = 0;
      // Values are counted by their commas, and a container's first value has none.
      if (bytes[at + 1] !== CLOSE_LIST && bytes[at + 1] !== CLOSE_OBJECT) values++;
    }
  }
  if (values > maxValues) throw tooMany(maxValues, 'JSON values');
  return bytes;
}
