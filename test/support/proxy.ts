import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

/** Rewrites a loopback URL with a made-up host name, which only the test's proxy can resolve. */
export const asRemote = (url) => url.replace('127.0.0.1', 'server.test');

/**
 * Starts a proxy that forwards `server.test` to loopback and refuses every other host. It closes when the test ends.
 */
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

/**
 * Starts a proxy that terminates TLS in front of a loopback server, with a new self-signed certificate. Returns its
 * URL.
 */
export async function httpsProxyTo(url) {
  const options = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout -';
  const pem = execFileSync('openssl', options.split(' '), { stdio: 'pipe' });
  const server = createSecureServer({ key: pem, cert: pem }, (request, response) => {
    const { method, headers } = request;
    const onAnswer = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    request.pipe(forward(url + request.url, { method, headers }, onAnswer).on('error', () => response.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `https://127.0.0.1:${server.address().port}`;
}
