import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

/** The address of a loopback server under a made-up host name, which only the test's proxy can resolve. */
export const asRemote = (url) => url.replace('127.0.0.1', 'server.test');

/** A proxy on loopback that leads `server.test` to loopback, and refuses every other host. It ends with the test. */
export async function loopbackProxy({ login, refusals = [] } = {}) {
  const targets = [];
  const sockets = [];
  const expected = login && `Basic ${Buffer.from(login).toString('base64')}`;
  const server = createServer((request, response) => {
    targets.push(new URL(request.url).host);
    response.writeHead(502).end();
  });
  server.on('connect', (request, socket) => {
    targets.push(request.url);
    sockets.push(socket.on('error', () => {}));
    const [host, port] = request.url.split(':');
    const isKnown = request.headers['proxy-authorization'] === expected;
    const refusal = refusals.shift() ?? (!isKnown ? 407 : host !== 'server.test' && 403);
    if (refusal) return void socket.end(`HTTP/1.1 ${refusal} Refused\r\ncontent-length: 0\r\n\r\n`);
    const upstream = connect(Number(port), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(upstream).pipe(socket);
    });
    sockets.push(upstream.on('error', () => socket.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    for (const socket of sockets) socket.destroy();
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(close);
  const origin = `http://127.0.0.1:${server.address().port}`;
  const userInfo = login ? `${login.split(':').map(encodeURIComponent).join(':')}@` : '';
  return { origin, url: origin.replace('//', `//${userInfo}`), targets, close };
}
