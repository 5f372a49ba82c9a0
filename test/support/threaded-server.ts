import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { sqlite } from './databases.ts';
import { setUp } from './docket.ts';
import { folderWith, scratch } from './scratch.ts';
import { clientOf, startCommand } from './server.ts';

export const LONG_POLL = { timeout: 30_000, interval: 10 };
const PRELOAD = fileURLToPath(new URL('./hold-thread.cjs', import.meta.url));

/** Starts the built server, with functions to block its threads at the points that `hold-thread.cjs` defines. */
export async function threaded({ on = sqlite, config = {}, flags = ['--no-jobs'] } = {}) {
  const { docket, home, database } = await setUp({ on, home: folderWith({ 'config.yaml': JSON.stringify(config) }) });
  const { key } = await docket.as({ profile: 'ana', role: 'owner' }).keys.create({ role: 'owner', prefix: 'team-' });
  const folder = scratch();
  const server = await startCommand(['serve', '--home', home, ...flags], {
    env: { NODE_OPTIONS: `--require "${PRELOAD}"`, HOLD_FOLDER: folder, DOCKET_DATABASE_URL: database },
  });
  const headersOf = (name) => ({ authorization: `Bearer ${key}`, 'docket-profile': `team-${name}` });
  const as = (name) => clientOf(server.url, undefined, headersOf(name));
  const lines = () => server.stderr.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  return {
    ...server,
    docket,
    key,
    home,
    as,
    headersOf,
    lines,
    async appender(name, usualBody) {
      const { id } = (await as(name)('POST /v1/sessions', {})).body;
      return (body = usualBody) => as(name)(`POST /v1/sessions/${id}/messages`, body);
    },
    async lineOf({ headers }) {
      const find = () => lines().find(({ requestId }) => requestId === headers.get('x-request-id'));
      await expect.poll(find, LONG_POLL).toBeDefined();
      return find();
    },
    dieAt: (point) => writeFileSync(join(folder, point), 'die'),
    /** Starts a request, and waits until its thread is blocked at the point. Returns a function that lets it finish. */
    async hold(point, start) {
      const held = join(folder, `${point}.held`);
      const release = () => rmSync(held, { force: true });
      release();
      onTestFinished(release);
      writeFileSync(join(folder, point), '');
      const answer = start();
      await expect.poll(() => existsSync(held), LONG_POLL).toBe(true);
      return () => {
        release();
        return answer;
      };
    },
  };
}
