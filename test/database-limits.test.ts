import { createHash } from 'node:crypto';
import { sql } from 'kysely';
import pg from 'pg';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openDocket } from '../src/index.ts';
import { openStore } from '../src/store/index.ts';
import { describeOnBoth, POSTGRES_URL, postgres } from './support/databases.ts';
import { setUp } from './support/docket.ts';
import { scratch } from './support/scratch.ts';

/** Returns pseudo-random characters of three bytes each, which PostgreSQL cannot compress to fit an index. */
const noise = (length, seed = '') =>
  Array.from({ length }, (_, at) =>
    String.fromCharCode(0x4e00 + (createHash('sha256').update(`${seed}${at}`).digest().readUInt16BE() % 20_000)),
  ).join('');

describeOnBoth('the limits of the database', (on) => {
  it('lets every name be as long as its schema allows', async () => {
    const { docket } = await setUp({ on });
    const [profile, actor, taskId, key] = [1, 2, 3, 4].map((seed) => noise(200, seed));
    const { memory, context } = docket.as({ profile, actor, role: 'owner' });
    const [project, other] = ['a', 'b'].map((end) => `project:/${noise(4000)}${end}`);
    await memory.commit({
      edits: [project, other].map((namespace) => ({ op: 'insert', content: 'Tea at four', key, namespace })),
    });
    expect((await memory.items({ namespace: project })).items).toMatchObject([{ namespace: project }]);
    expect(await memory.search('tea', { namespace: other })).toMatchObject([{ namespace: other }]);
    await memory.commit({ edits: [{ op: 'insert', content: 'Milk', tier: 'working', namespace: `task:${taskId}` }] });
    expect((await context.build({ summary: 'Hello', taskId })).text).toContain('Milk');
  });

  it('accepts a text with more terms than a statement can have parameters', async () => {
    const { owner } = await setUp({ on });
    const content = Array.from({ length: 70_000 }, (_, at) => `w${at.toString(36)}`).join(' ');
    const { id } = await owner.memory.commit({ edits: [{ op: 'insert', content }] });
    expect(await owner.memory.search(content)).toHaveLength(1);
    await owner.memory.rollback(id);
    expect(await owner.memory.search(content)).toEqual([]);
  });

  it('accepts a clock and periods that produce fractions of a millisecond', async () => {
    const config = { memory: { workingHours: 1 / 7 }, guard: { approvalMinutes: 1 / 7 } };
    const { owner, agent, clock } = await setUp({ on, config });
    clock.time += 0.5;
    await owner.memory.commit({ edits: [{ op: 'insert', content: 'Tea at four', tier: 'working' }] });
    expect((await agent.context.build({ summary: 'tea' })).text).toContain('Tea at four');
    await expect(agent.guard.authorize({ kind: 'shell', command: 'git push' })).rejects.toMatchObject({
      code: 'approval_required',
    });
  });
});

describe.skipIf(!POSTGRES_URL)('PostgreSQL', () => {
  async function databaseWith(setting) {
    const url = new URL((await postgres.create()).database);
    const usual = url.href;
    url.searchParams.set('options', `${url.searchParams.get('options')} -c ${setting}`);
    return { usual, database: url.href };
  }

  it('reports a lock that is held for too long, and writes again once it is released', async () => {
    const { usual, database } = await databaseWith('lock_timeout=50');
    const { reopen } = await setUp({ database: usual });
    const { owner } = await reopen({ database });
    const holder = new pg.Client(usual);
    await holder.connect();
    onTestFinished(() => holder.end());
    await holder.query('begin; lock table ledger_entries in exclusive mode');
    await expect(owner.sessions.create()).rejects.toMatchObject({ hint: expect.stringContaining('pg_locks') });
    await holder.query('rollback');
    await expect.poll(() => owner.sessions.create().then(Boolean, () => false), { timeout: 60_000 }).toBe(true);
  });

  it.each([
    ['lock_timeout=0', '1min'],
    ['lock_timeout=600000', '10min'],
  ])('with %s lets a writer wait for %s', async (setting, wait) => {
    const { store } = await openStore(scratch(), (await databaseWith(setting)).database);
    onTestFinished(() => store.close());
    expect((await store.write('ana', (db) => sql`show lock_timeout`.execute(db))).rows).toEqual([
      { lock_timeout: wait },
    ]);
  });

  it.each([
    ['default_transaction_read_only=on', 'primary'],
    ['search_path=missing', 'Create the schema'],
  ])('explains how to fix %s', async (setting, hint) => {
    const { database } = await databaseWith(setting);
    await expect(openDocket({ home: scratch(), database })).rejects.toMatchObject({
      code: 'storage_error',
      hint: expect.stringContaining(hint),
    });
  });

  it('accepts a URL with its host as a parameter, which is the form used for sockets', async () => {
    const { username, password, hostname, port, pathname, search } = new URL((await postgres.create()).database);
    const database = `postgres://${username}:${password}@${pathname}${search}&host=${hostname}&port=${port}`;
    const { owner } = await setUp({ database });
    await owner.sessions.create({});
    expect((await owner.ledger.verify()).ok).toBe(true);
  });
});
