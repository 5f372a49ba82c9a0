import { isLoopback } from './models.ts';
import type { Config } from './schema.ts';

/**
 * Returns the proxy that a connection to `address` must use, or undefined for a direct connection. Loopback addresses
 * and servers that count as local (`remote: false`) never use the proxy, so that a local_only packet cannot leave
 * through it. The result may hold a password: show only its `origin`.
 */
export function proxyFor(
  { proxy }: Pick<Config, 'proxy'>,
  address: string | URL,
  { remote }: { remote?: boolean | undefined } = {},
): URL | undefined {
  if (proxy === undefined || remote === false || isLoopback(new URL(address).hostname)) return undefined;
  return new URL(proxy);
}
