import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { DocketError, messageOf, SECOND } from '../../base/index.ts';
import { acceptHttp2 } from './plain-http2.ts';
import type { Problem } from './problems.ts';
import { answerUnreadableRequests } from './unreadable-requests.ts';

export interface RunningServer {
  url: string;
  /** Stops accepting requests, and waits for the running ones to finish. */
  close(): Promise<void>;
}

export interface Address {
  host?: string | undefined;
  port: number;
  /** Whether to also accept HTTP/2 without TLS, which the AWS SDK for JavaScript uses for Bedrock. */
  http2?: boolean;
}

const MAX_DRAIN_MS = 30 * SECOND;
/**
 * The idle timeout is longer than a load balancer's, so that the balancer never reuses a connection that is being
 * closed.
 */
const KEEP_ALIVE = 75 * SECOND;

/** Starts an HTTP server that can be shut down gracefully. */
export async function listen(
  { host = '127.0.0.1', port, http2 }: Address,
  handle: (request: IncomingMessage, response: ServerResponse) => Promise<unknown>,
  onUnreadable?: (problem: Problem) => void,
): Promise<RunningServer> {
  const running = new Set<Promise<unknown>>();
  const answer = (request: IncomingMessage, response: ServerResponse) => {
    if (!server.listening && request.httpVersionMajor === 1) response.setHeader('connection', 'close');
    // Shutdown waits for both the handler and the response, because a handler may keep running after its response has
    // ended, to record the outcome.
    const work = Promise.all([
      handle(request, response).catch(() => response.destroy()),
      once(response, 'close').catch(() => {}),
    ]);
    running.add(work);
    work.then(() => running.delete(work));
  };
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE }, answer);
  const closeHttp2 = http2 ? acceptHttp2(server, answer) : undefined;
  answerUnreadableRequests(server, onUnreadable);
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    throw new DocketError('invalid_input', `Cannot listen on ${host}:${port}: ${messageOf(cause)}`, {
      hint: 'Choose another --port; 0 picks a free one.',
      cause,
    });
  }
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close();
      const closeAll = () => {
        server.closeAllConnections();
        closeHttp2?.();
      };
      const deadline = setTimeout(closeAll, MAX_DRAIN_MS);
      while (running.size > 0) await Promise.all(running);
      clearTimeout(deadline);
      closeAll();
    },
  };
}
