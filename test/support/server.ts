import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { closeCore, openCore } from '../../src/core.ts';
import { startServer } from '../../src/surfaces/http/server.ts';
import { CLI, setUp } from './docket.ts';

/** Returns a function that sends a request with the key, and returns the response as `{ status, headers, body }`. */
export const clientOf =
  (url, key, usual = {}) =>
  async (line, body, headers = {}) => {
    const [method, path] = line.split(' ');
    const response = await fetch(url + path, {
      method,
      headers: { ...(key && { authorization: `Bearer ${key}` }), ...usual, ...headers },
      body: typeof body === 'string' || body === undefined ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return {
      status: response.status,
      headers: response.headers,
      body: /[/+]json/.test(response.headers.get('content-type')) ? JSON.parse(text) : text,
    };
  };

/** Starts the real server in this process, with the store and the clock from `setUp`. */
export async function serving(options = {}) {
  const parts = await setUp(options);
  const { home, database, clock, docket } = parts;
  const core = await openCore({ home, database, clock, config: options.config });
  const log = [];
  const server = await startServer(core, { port: 0 }, (line) => log.push(line));
  onTestFinished(() => server.close().then(() => closeCore(core)));
  const keyFor = async (role, { profile = 'ana', ...more } = {}) =>
    (await docket.as({ profile, role: 'owner' }).keys.create({ role, ...more })).key;
  const as = async (role, more, headers) => clientOf(server.url, await keyFor(role, more), headers);
  return { ...parts, core, url: server.url, log, keyFor, as };
}

/** Starts a server command of the built CLI, such as `serve`, and stops it when the test ends. */
export async function startCommand(args, { cwd, env } = {}) {
  const child = spawn(process.execPath, [CLI, ...args, '--port', '0', '--json'], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
  });
  const stderr = [];
  createInterface(child.stderr).on('line', (line) => stderr.push(line));
  const exited = once(child, 'close').then(([code]) => code);
  onTestFinished(() => {
    child.kill();
    return exited;
  });
  const [line] = await Promise.race([
    once(createInterface(child.stdout), 'line'),
    exited.then(() => Promise.reject(new Error(stderr.join('\n')))),
  ]);
  return { ...JSON.parse(line), child, stderr, exited };
}
