import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { connect, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { scratch } from './support.mjs';

/** Starts a Node program that prints its address, and kills it when the benchmark exits. */
export async function startServer(args, env = {}) {
  const child = spawn(process.execPath, args, {
    cwd: scratch(),
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  process.on('exit', () => child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  for await (const line of createInterface(child.stdout)) {
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(line.replace('localhost', '127.0.0.1')) ?? [];
    if (!url) continue;
    child.stdout.resume();
    return { url, pid: child.pid, stop: (signal) => child.kill(signal) && exited };
  }
  throw new Error(`${args.join(' ')} did not start`);
}

/** Starts a relay that delays everything sent to a URL's server, as a network would, and returns the relay's URL. */
export async function delayed(url, milliseconds) {
  const { port, hostname } = new URL(url);
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ port: Number(port), host: hostname, noDelay: true });
    client.on('data', (bytes) => setTimeout(() => server.write(bytes), milliseconds));
    server.pipe(client);
    for (const socket of [client, server])
      socket.on('error', () => {}).on('close', () => [client.destroy(), server.destroy()]);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  return Object.assign(new URL(url), { host: `127.0.0.1:${relay.address().port}` }).href;
}

const agent = new Agent({ keepAlive: true });

/** Sends a request. The returned times are in milliseconds from the start of the request. */
export function post(url, body, headers = {}, method = 'POST') {
  const startedAt = performance.now();
  return new Promise((resolve, reject) => {
    request(url, { method, agent, headers: { 'content-type': 'application/json', ...headers } }, (answer) => {
      const chunks = [];
      let firstByte = 0;
      answer.on('data', (chunk) => {
        firstByte ||= performance.now() - startedAt;
        chunks.push(chunk);
      });
      answer.on('error', reject).on('end', () =>
        resolve({
          status: answer.statusCode,
          firstByte,
          time: performance.now() - startedAt,
          text: Buffer.concat(chunks).toString(),
        }),
      );
    })
      .on('error', reject)
      .end(body);
  });
}
