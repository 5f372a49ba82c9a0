import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { type Clock, DocketError, formatNumber, isLoopback, MINUTE, SECOND } from '../../base/index.ts';

export const DEEPEST_NESTING = 100;

const BYTES_PER_MILLION_VALUES = 32 * 1024 * 1024;
const MAX_KEYS = 50_000;
const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,:[]{}');
const MAX_BUCKETS = 100_000;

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
    if (this.#fullAt.size >= MAX_BUCKETS) this.#fullAt.clear();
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

/** Parsed, a JSON value takes up to thirty times its bytes, so a body is also limited by the number of its values. */
export const mostValuesIn = (maxBytes: number): number =>
  Math.max(1, Math.floor(maxBytes / BYTES_PER_MILLION_VALUES)) * 1_000_000;

export function parseBody(bytes: Buffer, mostValues: number): unknown {
  assertParsable(bytes, mostValues, DEEPEST_NESTING);
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    throw new DocketError('invalid_input', 'The body is not JSON in UTF-8');
  }
}

/** Checks the depth of some JSON, the number of its values and the keys of each object, without parsing it. */
export function assertParsable(bytes: Buffer, mostValues: number, deepest = Number.POSITIVE_INFINITY): Buffer {
  const tooMany = (most: number, what: string) =>
    new DocketError('limit_exceeded', `The body has more than ${formatNumber(most)} ${what}`, {
      hint: 'Send it in several requests.',
    });
  /** The keys so far of each object or list that encloses the present one. */
  const outerKeys: number[] = [];
  let [values, keys, isInString] = [1, 0, false];
  for (let at = 0; at < bytes.length && values <= mostValues; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) isInString = !isInString;
    else if (isInString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === COMMA) values++;
    else if (byte === COLON && ++keys > MAX_KEYS) throw tooMany(MAX_KEYS, 'keys in one object');
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) keys = outerKeys.pop() ?? 0;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (outerKeys.push(keys) > deepest)
        throw new DocketError('invalid_input', `The body is nested deeper than ${deepest} levels`);
      keys = 0;
      // Its first value has no comma before it.
      if (bytes[at + 1] !== CLOSE_LIST && bytes[at + 1] !== CLOSE_OBJECT) values++;
    }
  }
  if (values > mostValues) throw tooMany(mostValues, 'JSON values');
  return bytes;
}
