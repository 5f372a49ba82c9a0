import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { createServer } from 'node:http2';
import type { Socket } from 'node:net';

const HTTP2_START = 'PRI ';

/**
 * Lets an HTTP/1 server also accept HTTP/2 with prior knowledge, by inspecting each connection's first bytes. Returns a
 * function that closes the connections that the HTTP/1 server does not track.
 */
export function acceptHttp2(
  server: Server,
  answer: (request: IncomingMessage, response: ServerResponse) => void,
): () => void {
  // The casts are needed because Node's HTTP/2 requests and responses have the same methods as those of HTTP/1, but
  // share no type with them.
  const http2 = createServer((request, response) => answer(request as never, response as never));
  const [acceptHttp1] = server.listeners('connection');
  const others = new Set<Socket>();
  server.removeAllListeners('connection').on('connection', (socket: Socket) => {
    others.add(socket);
    socket.once('close', () => others.delete(socket)).on('error', () => socket.destroy());
    socket.once('end', () => others.has(socket) && socket.destroy());
    socket.once('data', (start: Buffer) => {
      socket.pause().unshift(start);
      if (start.toString('latin1', 0, HTTP2_START.length) === HTTP2_START) return void http2.emit('connection', socket);
      others.delete(socket);
      acceptHttp1?.call(server, socket);
      socket.resume();
    });
  });
  return () => {
    for (const socket of others) socket.destroy();
  };
}
