import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { POSTGRES_URL, postgres } from './support/databases.ts';
import { CLI, cliIn, setUp } from './support/docket.ts';
import { gatewayTo } from './support/gateway.ts';
import { failure } from './support/memory.ts';
import { scriptedModel } from './support/model.ts';
import { folderWith, scratch } from './support/scratch.ts';
import { user } from './support/sessions.ts';

const ASK = ['ask', 'word '.repeat(5000), '--no-project'];

async function homeWithModel() {
  const server = await scriptedModel(['Hello']);
  const docket = cliIn(scratch(), folderWith({ 'config.yaml': JSON.stringify(server.config) }));
  await docket.json(['memory', 'add', 'The team drinks tea']);
  return { docket, server };
}

it('a full disk is reported, no request is sent, and no data is lost', async () => {
  const { docket, server } = await homeWithModel();
  // A file size limit makes writes fail as a full disk does, and needs no privileges.
  const { code, stderr } = await new Promise((resolve) => {
    const options = { env: { PATH: process.env.PATH, DOCKET_HOME: docket.home } };
    execFile(
      'bash',
      ['-c', 'ulimit -f 40; exec "$@"', 'bash', process.execPath, CLI, ...ASK],
      options,
      (error, _, stderr) => resolve({ code: error?.code, stderr }),
    );
  });
  expect({ code, stderr, sent: server.requests }).toEqual({
    code: 1,
    stderr: expect.stringMatching(/store\.db failed[\s\S]*disk/),
    sent: [],
  });
  expect(await docket.json(['jobs', 'run', 'audit'])).toMatchObject([{ status: 'ran' }]);
  expect(await docket.json(['memory', 'search', 'tea'])).toHaveLength(1);
});

it.skipIf(process.getuid?.() === 0)('a read-only folder is reported with a hint, and no request is sent', async () => {
  const { docket, server } = await homeWithModel();
  for (const name of readdirSync(docket.home)) chmodSync(join(docket.home, name), 0o400);
  chmodSync(docket.home, 0o500);
  const result = await docket(ASK).finally(() => chmodSync(docket.home, 0o700));
  expect([result.code, result.stderr, server.requests]).toEqual([
    1,
    expect.stringContaining('Make the folder writable'),
    [],
  ]);
});

it('a ledger that was tampered with stops the gateway before anything is sent', async () => {
  const { post, sql, upstream, settle } = await gatewayTo(['Hello']);
  const send = () => post('/v1/chat/completions', { messages: [user('Hi')] });
  await send();
  await settle();
  await sql('update ledger_heads set signed_at = signed_at + 1');
  expect([(await send()).status, upstream.requests.length]).toEqual([503, 1]);
});

describe.skipIf(!POSTGRES_URL)('a PostgreSQL server that becomes unreachable', () => {
  /** Starts a TCP relay to the database, whose connections the test can cut. */
  async function relayTo(database) {
    const url = new URL(database);
    const { port, hostname } = url;
    const sockets = new Set();
    const relay = { isUp: true };
    const server = createServer((socket) => {
      if (!relay.isUp) return socket.destroy();
      const onward = connect(Number(port), hostname);
      for (const end of [socket, onward]) sockets.add(end.on('error', () => {}));
      socket.pipe(onward).pipe(socket);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    url.port = String(server.address().port);
    const cut = () => {
      relay.isUp = false;
      for (const socket of sockets) socket.destroy();
    };
    return Object.assign(relay, { database: url.href, cut });
  }

  it('is reported with a hint, lets no model call go unrecorded, and is used again when it is back', async () => {
    const relay = await relayTo((await postgres.create()).database);
    const server = await scriptedModel((_, count) => (count === 1 && relay.cut()) || 'Hello');
    const { owner } = await setUp({ database: relay.database, config: server.config });
    const packet = await owner.context.build({ summary: 'Hi' });
    for (const _ of ['during the call', 'before it']) {
      await expect(owner.models.complete(packet)).rejects.toMatchObject({
        ...failure('storage_error', 'postgres://127.0.0.1'),
        hint: expect.stringContaining('server runs'),
      });
    }
    relay.isUp = true;
    await owner.models.complete(packet);
    expect([server.requests.length, (await owner.context.calls(packet.id)).map(({ status }) => status)]).toEqual([
      2,
      ['sent', 'answered'],
    ]);
  });
});
