import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HAS_CITUS, POSTGRES_URL, postgres } from './support/databases.ts';
import { setUp } from './support/docket.ts';
import { note } from './support/memory.ts';
import { serving } from './support/server.ts';
import { converse, user } from './support/sessions.ts';

const BACKEND_KEY_DATA = Buffer.from('K\0\0\0\x0c');

/** Reaches PostgreSQL through a relay that counts each time Docket sends after the server's last answer. */
function relayed({ hidesProcessId = false } = {}) {
  const seen = { trips: 0, sent: '' };
  const create = async () => {
    const created = await postgres.create();
    const url = new URL(created.database);
    const { port, hostname } = url;
    const relay = createServer((client) => {
      const server = connect({ port: Number(port), host: hostname, noDelay: true });
      let isAnswered = true;
      client.setNoDelay().on('data', (bytes) => {
        seen.sent += bytes.toString('latin1');
        // The end of a read is sent without waiting for an answer, if nothing follows it soon.
        if (isAnswered && bytes.toString('latin1', 5) !== 'rollback\0') seen.trips++;
        isAnswered = bytes.toString('latin1', 5) === 'rollback\0';
        server.write(bytes);
      });
      server.on('data', (bytes) => {
        const key = hidesProcessId ? bytes.indexOf(BACKEND_KEY_DATA) : -1;
        if (key >= 0) bytes.writeInt32BE(1, key + BACKEND_KEY_DATA.length);
        isAnswered = true;
        client.write(bytes);
      });
      for (const socket of [client, server])
        socket.on('error', () => {}).on('close', () => [client.end(), server.end()]);
    }).listen(0, '127.0.0.1');
    await once(relay, 'listening');
    onTestFinished(() => void relay.close());
    url.host = `127.0.0.1:${relay.address().port}`;
    return { ...created, database: url.href };
  };
  return { create, seen };
}

describe.skipIf(!POSTGRES_URL)('on PostgreSQL', () => {
  // Citus answers a pipeline in pieces, and the relay would count each piece as a trip.
  test.skipIf(HAS_CITUS).each(['owner', 'agent'])(
    "an %s's requests take few round trips, the check of the key included",
    async (role) => {
      const on = relayed();
      const { owner, as } = await serving({ on });
      const session = await converse(owner, [user('The walrus eats clams')]);
      const ask = await as(role);
      const tripsOf = async (line, bodyOf) => {
        const counts = [];
        for (const word of ['Monday', 'Lisbon', 'router', 'invoice']) {
          const before = on.seen.trips;
          expect((await ask(line, bodyOf(`The walrus likes ${word}`))).status).toBe(201);
          counts.push(on.seen.trips - before);
        }
        // The first request of a kind also stores its entry's template, and any may have to open a connection.
        return Math.min(...counts.slice(1));
      };
      expect({
        append: await tripsOf(`POST /v1/sessions/${session}/messages`, (text) => ({ messages: [user(text)] })),
        commit: await tripsOf('POST /v1/memory/commits', (text) => ({ edits: [note(text)] })),
        packet: await tripsOf('POST /v1/packets', (text) => ({ summary: `What ${text}?` })),
      }).toEqual({ append: 3, commit: 3, packet: 7 });
    },
  );

  test.each([true, false])('statements are prepared only without a pooler in between: %s', async (isDirect) => {
    const on = relayed({ hidesProcessId: !isDirect });
    await converse((await setUp({ on })).owner, [user('Hello')]);
    expect(/docket_\d/.test(on.seen.sent)).toBe(isDirect);
  });

  test('a write that was held back and then fails takes its whole transaction along, and names the cause', async () => {
    const { owner, sql } = await setUp({ on: postgres });
    const session = await converse(owner, [user('One')]);
    await sql('alter table messages add constraint only_one check (number = 1)');
    await expect(owner.sessions.append(session, [user('Two')])).rejects.toThrow('only_one');
    expect(await owner.ledger.verify()).toMatchObject({ ok: true, size: 2 });
    await sql('alter table messages drop constraint only_one');
    expect(await owner.sessions.append(session, [user('Two')])).toMatchObject([{ seq: 2 }]);
  });
});
