import type { Dispatcher } from 'undici';
import { isLoopback } from './config/models.ts';
import { proxyFor } from './config/proxy.ts';
import type { Config } from './config/schema.ts';
import { DocketError, systemCodeOf } from './errors.ts';

interface OutboundOptions {
  /** Set to false for a server that config declares local, whatever its address. */
  remote?: boolean | undefined;
  /** Disables the five-minute idle timeout of `fetch`, for callers that have a timeout of their own. */
  waitsForever?: boolean;
}

/**
 * Holds a connection pool for each proxy, and one under '' for direct connections. Idle sockets keep no process alive.
 */
const pools = new Map<string, Dispatcher>();

/**
 * Returns the `fetch` for Docket's own requests. The route is chosen for each address, also after a redirect:
 * - A local server is reached directly. The process's dispatcher is not used, because it may lead to a proxy.
 * - A remote server is reached through the configured proxy, or else through the process's dispatcher.
 */
export function outboundFetch(
  config: Pick<Config, 'proxy'>,
  { remote, waitsForever }: OutboundOptions = {},
): typeof fetch {
  return async (url, init) => {
    // Using Headers makes Node create its own dispatcher. Otherwise, loading undici would install one for the process.
    const headers = new Headers(init?.headers);
    const undici = await import('undici');
    let proxy: URL | undefined;
    const dispatch: Dispatcher['dispatch'] = (options, handler) => {
      const address = new URL(String(options.origin));
      proxy = proxyFor(config, address, { remote });
      const isLocal = remote === false || isLoopback(address.hostname);
      const dispatcher = proxy || isLocal ? poolFor(undici, proxy) : undici.getGlobalDispatcher();
      return dispatcher.dispatch(waitsForever ? { ...options, headersTimeout: 0, bodyTimeout: 0 } : options, handler);
    };
    // Only Node's fetch has this option, and the console checks this file against a browser's types.
    const routing: object = { dispatcher: { dispatch } };
    return fetch(url, { ...init, headers, ...routing }).catch((error) => {
      throw (proxy && !init?.signal?.aborted && proxyFailure(error, proxy)) || error;
    });
  };
}

function poolFor({ Agent, ProxyAgent }: typeof import('undici'), proxy: URL | undefined): Dispatcher {
  const key = proxy?.href ?? '';
  // The agent gets the credentials only as a header, so that none of its errors can quote them with the address.
  const pool =
    pools.get(key) ?? (proxy ? new ProxyAgent({ uri: proxy.origin, token: basicAuthOf(proxy) }) : new Agent());
  pools.set(key, pool);
  return pool;
}

function basicAuthOf({ username, password }: URL): string | undefined {
  const login = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return username || password ? `Basic ${Buffer.from(login).toString('base64')}` : undefined;
}

/**
 * The error codes that mean the proxy is unreachable. Docket opens a socket only to the proxy, so they cannot come from
 * the server.
 */
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|E(HOST|NET)UNREACH|UND_ERR_(CONNECT_TIMEOUT|PRX_CONN|PRX_TLS))$/;

/** Returns an error that names the proxy, if the proxy and not the server caused the failure. */
function proxyFailure(error: unknown, proxy: URL): DocketError | undefined {
  if (!(error instanceof Error)) return undefined;
  const status = Number(/^Proxy response \((\d+)\)/.exec(error.message)?.[1]);
  if (status) {
    return new DocketError('model_error', `The proxy ${proxy.origin} answered ${status}`, {
      hint:
        status === 407
          ? 'Check the user and the password of proxy in config.yaml.'
          : "Check the server's address, and that the proxy allows CONNECT to it.",
      details: { status },
    });
  }
  const code = systemCodeOf(error);
  if (!UNREACHABLE.test(code)) return proxyFailure(error.cause, proxy);
  return new DocketError('model_error', `The proxy ${proxy.origin} cannot be reached (${code})`, {
    hint: 'Check proxy in config.yaml.',
  });
}
