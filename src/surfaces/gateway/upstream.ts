import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import { type Config, DocketError, messageOf, proxyFor, systemCodeOf } from '../../base/index.ts';
import { hideApiKey } from '../../redact/index.ts';
import { decodedStream } from './compression.ts';

export interface UpstreamTarget {
  /** The upstream's name on the ledger. */
  name: string;
  base: URL;
  /** The full upstream path, including the query string. */
  path: string;
  remote: boolean;
  headers: IncomingHttpHeaders;
  /** The provider's key, if the server added it. The client must never see it. */
  teamKey?: string | undefined;
}

export interface UpstreamReply {
  status: number;
  /** The headers that may be forwarded to the client. */
  headers: IncomingHttpHeaders;
  /** The decompressed body. */
  body: Readable;
  /** Removes the team's key from the text of an error. */
  hideKey(text: string): string;
}

/** Matches headers that describe one connection or one encoding of the body, or are meant for Docket. */
const NOT_FORWARDED =
  /^(:.*|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|http2-settings|expect|host|content-length|content-encoding|accept-encoding|cookie|set-cookie|access-control-.*|docket-.*)$/;

export const forwardedHeaders = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_FORWARDED.test(name)));

/** Timeouts are off, because the client decides how long to wait for a model. */
const NO_TIME_LIMITS = { headersTimeout: 0, bodyTimeout: 0 };

/** The connections to upstreams. Redirects are not followed, and only the proxy in config is used. */
export class Upstreams {
  readonly #config: Config;
  readonly #direct = new Agent(NO_TIME_LIMITS);
  #proxied: Dispatcher | undefined;

  constructor(config: Config) {
    this.#config = config;
  }

  async call(target: UpstreamTarget, method: string, body: Buffer, signal: AbortSignal): Promise<UpstreamReply> {
    const { base, path, headers, teamKey = '' } = target;
    const proxy = proxyFor(this.#config, base, target);
    if (proxy) this.#proxied ??= new ProxyAgent({ uri: proxy.href, ...NO_TIME_LIMITS });
    const request = {
      origin: base.origin,
      path,
      method,
      headers: { 'accept-encoding': 'identity', ...headers },
      body,
      signal,
    };
    const reply = await ((proxy && this.#proxied) ?? this.#direct).request(request).catch((error) => {
      const way = proxy ? ` through the proxy ${proxy.origin}` : '';
      const code = systemCodeOf(error);
      throw new DocketError(
        'model_error',
        `The upstream ${base.host} failed${way}: ${/^E/.test(code) ? code : messageOf(error)}`,
      );
    });
    // `Location` is removed, or the client would follow the redirect and send its unmasked request past the gateway.
    const { location: _, ...passed } = forwardedHeaders(reply.headers);
    const status = reply.statusCode;
    const hideKey = (text: string) => hideApiKey(text, teamKey);
    for (const [name, value] of status < 300 ? [] : Object.entries(passed))
      if (value) passed[name] = Array.isArray(value) ? value.map(hideKey) : hideKey(value);
    return { status, headers: passed, body: decodedStream(reply.headers, reply.body), hideKey };
  }
}
