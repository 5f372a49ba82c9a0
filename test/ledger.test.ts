import { createHash, createPublicKey, verify } from 'node:crypto';
import canonicalize from 'canonicalize';
import { expect, test } from 'vitest';
import { githubToken, password } from './support/credentials.ts';
import { describeOnBoth } from './support/databases.ts';
import { setUp } from './support/docket.ts';

describeOnBoth('the ledger', (on) => {
  async function withEntries(count) {
    const world = await setUp({ on });
    for (let seq = 1; seq <= count; seq++) await world.owner.context.build({ summary: `Task number ${seq}` });
    return world;
  }

  test('records every build, including a repeated one, with metadata and no text', async () => {
    const { docket, owner, sql } = await setUp({ on });
    const metadata = { route: '/chat', note: githubToken(), db_password: password() };
    const helper = docket.as({ profile: 'ana', role: 'agent', actor: 'helper', requestId: 'r1', metadata });
    const first = await helper.context.build({ summary: 'Rename the walrus' });
    const payloads = await sql('select id from payloads');
    const second = await helper.context.build({ summary: 'Rename the walrus' });

    const { items } = await owner.ledger.list();
    expect(items.map(({ seq, subject }) => [seq, subject])).toEqual([
      [2, second.id],
      [1, first.id],
    ]);
    expect(items[0]).toMatchObject({
      type: 'packet.built',
      at: '2030-01-01T00:00:00.000Z',
      caller: { actor: 'helper', role: 'agent', requestId: 'r1', metadata: { route: '/chat' } },
      details: { tokens: first.tokens },
      policy: expect.stringMatching(/^[0-9a-f]{64}$/),
    });
    for (const text of ['walrus', first.hash, githubToken(), password()])
      expect(JSON.stringify(items)).not.toContain(text);
    expect(await sql('select id from payloads')).toEqual(payloads);
  });

  test.each([
    [['delete from packets where seq = 2'], 2],
    [["update packets set trust = 'external' where seq = 3"], 3],
    [['delete from ledger_entries', 'delete from ledger_heads'], 1],
  ])('verify fails if the packets table disagrees with it: %j', async (statements, seq) => {
    const { owner, sql } = await withEntries(3);
    for (const statement of statements) await sql(statement);
    expect(await owner.ledger.verify()).toMatchObject({ ok: false, fault: { seq } });
  });

  test('the hash of the policy changes with the config', async () => {
    const { owner, reopen } = await withEntries(2);
    await (await reopen({ config: { forbidden: ['vault'] } })).owner.context.build({ summary: 'Again' });
    const [third, second, first] = (await owner.ledger.list()).items.map(({ policy }) => policy);
    expect(second).toBe(first);
    expect(third).not.toBe(first);
  });

  test('a checkpoint can be checked with nothing but SHA-256 and Ed25519', async () => {
    const { owner } = await withEntries(2);
    const { signature, ...statement } = await owner.ledger.checkpoint();
    const sha256 = (...parts) => createHash('sha256').update(Buffer.concat(parts)).digest();
    const entries = (await owner.ledger.list()).items.toReversed();
    const leaves = entries.map((entry) => sha256(Buffer.of(0), Buffer.from(canonicalize(entry))));
    expect(statement.root).toBe(sha256(Buffer.of(1), ...leaves).toString('hex'));

    const x = Buffer.from(statement.publicKey, 'hex').toString('base64url');
    const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
    const signed = JSON.stringify(statement, Object.keys(statement).sort());
    expect(verify(null, Buffer.from(signed), key, Buffer.from(signature, 'hex'))).toBe(true);
  });

  test('an untouched ledger verifies, empty or not, and extends its earlier checkpoints', async () => {
    const { owner } = await setUp({ on });
    for (let size = 0; size < 5; size++) {
      const checkpoint = await owner.ledger.checkpoint();
      await owner.context.build({ summary: 'One more' });
      expect(await owner.ledger.verify({ checkpoint })).toMatchObject({ ok: true, size: size + 1, fault: null });
    }
  });

  const renumber = (from, to) => `update ledger_entries set seq = ${to} where seq = ${from}`;
  test.each([
    [
      'a changed entry',
      [
        async (sql) => {
          const [{ leaf }] = await sql('select leaf from ledger_entries where seq = 3');
          leaf[leaf.length - 1] ^= 1;
          await sql('update ledger_entries set leaf = ? where seq = 3', leaf);
        },
      ],
      3,
      'changed',
    ],
    ['an entry that is no longer JSON', ["update ledger_entries set leaf = '{' where seq = 2"], 2, 'changed'],
    [
      'an entry that was cut short',
      ['update ledger_entries set leaf = substr(leaf, 1, 40) where seq = 2'],
      2,
      'changed',
    ],
    ['a changed template', ["update entry_templates set text = replace(text, 'owner', 'agent')"], 1, 'changed'],
    ['a removed template', ['delete from entry_templates'], 1, 'changed'],
    ['an entry without its template', ['update ledger_entries set template_id = null where seq = 4'], 4, 'changed'],
    ['a changed column', ["update ledger_entries set type = 'other' where seq = 4"], 4, 'changed'],
    ['a removed entry', ['delete from ledger_entries where seq = 2'], 2, 'removed'],
    [
      'a removed entry whose gap was closed',
      ['delete from ledger_entries where seq = 4', renumber(5, 4)],
      4,
      'removed',
    ],
    ['a removed last entry', ['delete from ledger_entries where seq = 5'], 5, 'removed'],
    ['two swapped entries', [renumber(2, 99), renumber(4, 2), renumber(99, 4)], 2, 'reordered'],
    ['a changed text', ['update payloads set body = salt where id = 5'], 3, 'changed'],
    ['a removed text', ['delete from payloads where id = 5'], 3, 'changed'],
    ['a blanked text', ['update payloads set body = null, salt = null, erased_seq = 5 where id = 5'], 3, 'changed'],
    ['a removed manifest', ['delete from payloads where id = 10'], 5, 'changed'],
    ['a removed head', ['delete from ledger_heads'], 1, 'changed'],
  ])('verify detects %s', async (_, statements, seq, kind) => {
    const { owner, sql } = await withEntries(5);
    for (const step of statements) await (typeof step === 'string' ? sql(step) : step(sql));
    expect(await owner.ledger.verify()).toMatchObject({ ok: false, fault: { seq, kind } });
  });

  test('only a saved checkpoint reveals a reset to an earlier state, even after the ledger has grown again', async () => {
    const { owner, sql } = await withEntries(2);
    await sql('create table earlier as select * from ledger_heads');
    await owner.context.build({ summary: 'To be hidden' });
    const checkpoint = await owner.ledger.checkpoint();
    for (const table of ['ledger_entries', 'payloads', 'packets', 'packet_references'])
      await sql(`delete from ${table} where seq > 2`);
    await sql('delete from ledger_heads');
    await sql('insert into ledger_heads select * from earlier');

    expect((await owner.ledger.verify()).ok).toBe(true);
    expect((await owner.ledger.verify({ checkpoint })).fault).toMatchObject({ seq: 3, kind: 'truncated' });
    await owner.context.build({ summary: 'In its place' });
    expect((await owner.ledger.verify({ checkpoint })).fault).toMatchObject({ seq: 3, kind: 'diverged' });
  });

  test("an altered checkpoint, or another profile's or store's, is refused", async () => {
    const { docket, owner } = await withEntries(1);
    const own = await owner.ledger.checkpoint();
    const others = await docket.as({ profile: 'bo', role: 'owner' }).ledger.checkpoint();
    const foreign = await (await setUp()).owner.ledger.checkpoint();
    await expect(owner.ledger.verify({ checkpoint: { ...own, size: 0 } })).rejects.toThrow('was altered');
    await expect(owner.ledger.verify({ checkpoint: others })).rejects.toThrow('profile "bo"');
    await expect(owner.ledger.verify({ checkpoint: foreign })).rejects.toThrow("this store's key");
  });

  test.each([
    ['size = ?', 3],
    ['signed_at = ?', 1],
    ['frontier = ?', Buffer.alloc(32)],
    ['signature = ?', Buffer.alloc(32)],
    ['signature = ?', Buffer.alloc(64)],
  ])('no packet or checkpoint is returned if the head is forged: %s (%#)', async (change, value) => {
    const { owner, sql } = await withEntries(1);
    await sql(`update ledger_heads set ${change}`, value);
    await expect(owner.context.build({ summary: 'More' })).rejects.toMatchObject({ code: 'storage_error' });
    await expect(owner.ledger.checkpoint()).rejects.toMatchObject({ code: 'storage_error' });
    expect((await owner.context.list()).items).toHaveLength(1);
    expect((await owner.ledger.verify()).ok).toBe(false);
  });

  test('a checkpoint stays the same until the next write', async () => {
    const { owner, clock } = await withEntries(2);
    const first = await owner.ledger.checkpoint();
    clock.time += 60_000;
    expect(await owner.ledger.checkpoint()).toEqual(first);
  });

  test('a deleted template is restored by the next process that needs it', async () => {
    const { owner, sql, reopen } = await withEntries(2);
    await sql('delete from entry_templates');
    const later = (await reopen()).owner;
    await later.sessions.create({});
    expect((await owner.ledger.verify()).ok).toBe(false);
    await later.context.build({ summary: 'Of the same kind' });
    expect(await owner.ledger.verify()).toMatchObject({ ok: true, size: 4 });
  });

  test('a changed template does not corrupt later entries from another process', async () => {
    const { owner, sql, reopen } = await withEntries(1);
    await sql("update entry_templates set text = 'other'");
    await (await reopen()).owner.context.build({ summary: 'Of the same kind' });
    expect((await owner.context.get('last')).task.summary).toBe('Of the same kind');
  });

  test('entries of one kind share a template, whichever process writes them', async () => {
    const { sql, reopen } = await withEntries(2);
    await (await reopen()).owner.context.build({ summary: 'From elsewhere' });
    expect(await sql('select id from entry_templates')).toHaveLength(1);
  });

  test('a packet whose stored text was changed is not shown', async () => {
    const { owner, sql } = await withEntries(1);
    await sql('update payloads set body = ? where id = 1', Buffer.from('Another task'));
    await expect(owner.context.get('last')).rejects.toThrow('changed or removed');
  });

  test('an agent can neither list nor verify', async () => {
    const { agent } = await withEntries(1);
    await expect(agent.ledger.list()).rejects.toMatchObject({ code: 'forbidden' });
    await expect(agent.ledger.verify()).rejects.toMatchObject({ code: 'forbidden' });
  });
});

test.each([
  'ledger_entries set leaf = 5',
  'ledger_entries set leaf = 5, template_id = null',
  'ledger_entries set seal = 5',
  'ledger_entries set peak = 5',
  "entry_templates set text = x'00ff'",
  "ledger_heads set signature = 'abc'",
  'ledger_heads set frontier = 5',
  'ledger_heads set signature = zeroblob(64), signed_at = 9000000000000000',
])('verify reports a value of a type that only SQLite would store: %s', async (change) => {
  const { owner, sql } = await setUp();
  await owner.context.build({ summary: 'Task' });
  await sql(`update ${change}`);
  expect(await owner.ledger.verify()).toMatchObject({ ok: false, fault: { seq: 1, kind: 'changed' } });
});
