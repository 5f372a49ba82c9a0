import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openStore } from '../../src/store/index.ts';
import { POSTGRES_URL, postgres } from '../support/databases.ts';
import { scriptedModel } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { clientOf, serving } from '../support/server.ts';

const LONG_POLL = { timeout: 30_000 };

/** Starts transactions that block until the returned function is called. */
async function stall(starts) {
  let release: () => void;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  onTestFinished(() => release());
  const stalled = (start) =>
    new Promise((begun) =>
      start(() => {
        begun();
        return released;
      }).catch(() => {}),
    );
  await Promise.all(starts.map(stalled));
  return release;
}

async function otherReplica(home, database) {
  const { store } = await openStore(home, database);
  onTestFinished(() => store.close());
  return store;
}

it('answers 503 with Retry-After at once while too many requests wait for the store, and recovers', async () => {
  const { config } = await scriptedModel(['Hello']);
  const { core, url, keyFor } = await serving({ config: { ...config, server: { maxWaiting: 2 } } });
  const key = await keyFor('owner');
  const http = clientOf(url, key, { 'docket-key': key });
  const { store } = core.ledger;
  const release = await stall([(work) => store.read(work)]);
  const waiting = [http('POST /v1/sessions', {}), http('POST /v1/sessions', {})];
  await expect.poll(() => store.backlog.of(null).length, LONG_POLL).toBe(2);
  for (const line of ['POST /v1/sessions', 'POST /mcp', 'POST /gateway/scripted/v1/chat/completions']) {
    const { status, headers, body } = await http(line, {});
    expect([status, headers.get('retry-after'), JSON.stringify(body)]).toEqual([
      503,
      '1',
      expect.stringContaining('overloaded'),
    ]);
  }
  expect((await http('GET /healthz')).status).toBe(200);
  release();
  expect(await Promise.all(waiting)).toMatchObject([{ status: 201 }, { status: 201 }]);
  expect((await http('GET /v1/sessions')).body.items).toHaveLength(2);
});

it('limits the number of large request bodies in progress', async () => {
  let answer: (reply: string) => void;
  const answered = new Promise((resolve) => {
    answer = resolve;
  });
  const { config, bodies } = await scriptedModel(() => answered);
  const http = await (await serving({ config: { ...config, server: { maxBodyBytes: 300_000 } } })).as('owner');
  const ask = () => http('POST /v1/runs/ask', '{"prompt":"Hi"}'.padEnd(300_000));
  const running = Array.from({ length: 8 }, ask);
  await expect.poll(() => bodies.length, LONG_POLL).toBe(8);
  expect([await ask(), await http('POST /v1/sessions', {})]).toMatchObject([{ status: 503 }, { status: 201 }]);
  answer('Hello');
  await Promise.all(running);
  expect((await ask()).status).toBe(200);
});

describe.skipIf(!POSTGRES_URL)('a frozen replica', () => {
  it('that locks ten profiles does not block /readyz, other profiles or reads, and no write is lost', async () => {
    const { core, url, keyFor, home, database } = await serving({
      on: postgres,
      config: { server: { maxWaiting: 15 } },
    });
    const prefix = randomUUID();
    const key = await keyFor('owner', { prefix });
    const as = (name) => clientOf(url, key, { 'docket-profile': `${prefix}${name}` });
    const frozen = await otherReplica(home, database);
    const held = [...Array(10).keys()];
    const release = await stall(held.map((name) => (work) => frozen.write(`${prefix}${name}`, work)));

    const waiting = [];
    const waitingFor = (name) => core.ledger.store.backlog.of(`${prefix}${name}`).length;
    for (const name of [...held, ...Array(14).fill(0)]) {
      const before = waitingFor(name);
      waiting.push(as(name)('POST /v1/sessions', {}));
      await expect.poll(() => waitingFor(name), { ...LONG_POLL, interval: 5 }).toBe(before + 1);
    }
    expect((await as(0)('GET /readyz')).status).toBe(200);
    expect((await as('free')('POST /v1/sessions', {})).status).toBe(201);
    expect((await as(0)('GET /v1/sessions')).status).toBe(200);
    expect(await as(0)('POST /v1/sessions', {})).toMatchObject({
      status: 503,
      body: { details: { overloaded: true } },
    });
    release();
    expect((await Promise.all(waiting)).map(({ status }) => status)).toEqual(Array(24).fill(201));
    expect((await as(0)('POST /v1/ledger/verify', {})).body).toMatchObject({ ok: true, size: 15 });
  });

  it('loses its lock after an idle timeout, which is 30 s unless the operator sets another', async () => {
    const [home, profile, { database }] = [scratch(), randomUUID(), await postgres.create()];
    const healthy = await otherReplica(home, database);
    const url = new URL(database);
    url.searchParams.set('options', `${url.searchParams.get('options')} -c idle_in_transaction_session_timeout=1500`);
    const frozen = await otherReplica(home, url.href);
    await stall([(work) => frozen.write(profile, work)]);
    const { rows } = await healthy.write(profile, (db) => sql`show idle_in_transaction_session_timeout`.execute(db));
    expect(rows).toEqual([{ idle_in_transaction_session_timeout: '30s' }]);
  });
});
