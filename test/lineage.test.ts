import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { readKeys, termHasher, termsOfWord } from '../src/base/index.ts';
import { verifyPack } from '../src/index.ts';
import { keyFor } from '../src/ledger/profile-services.ts';
import { tokenOf } from '../src/search/term-vector.ts';
import { githubToken } from './support/credentials.ts';
import { describeOnBoth } from './support/databases.ts';
import { decryptedStore } from './support/decrypted.ts';
import { bytesUnder, cliIn, setUp } from './support/docket.ts';
import { commit, contentsOf, DAY, failure, found, HOUR, note, remember, setBlock } from './support/memory.ts';
import { folderWith } from './support/scratch.ts';
import { assistant, converse, user } from './support/sessions.ts';

const UNATTENDED = { memory: { review: 'unattended' } };

async function expectCleanAudit({ jobs }) {
  expect((await jobs.run('audit')).problems).toEqual([]);
}

describeOnBoth('lineage', (on) => {
  test('impact lists the packets that contained something, and what agents wrote after them', async () => {
    const { owner, agent, clock } = await setUp({ on });
    const made = await commit(owner, note('Walrus eats clams'));
    await commit(agent, note('Before'));
    const packet = await agent.context.build({
      summary: 'walrus',
      project: folderWith({ 'walrus.ts': `walrus("${githubToken()}")` }),
    });
    await owner.context.build({ summary: 'seal' });
    const after = await commit(agent, note('After'));
    clock.time += HOUR;
    await commit(agent, note('Much later'));
    for (const target of [
      './walrus.ts',
      made.id,
      made.receipt.changes[0].item.slice(0, 8),
      packet.receipt.redactions[0].fingerprint,
    ]) {
      expect(await owner.lineage.impact(target)).toMatchObject({
        packets: [{ id: packet.id }],
        commits: [{ id: after.id }],
      });
    }
  });

  test('impact finds each packet of a profile with more than a page of them', async () => {
    const { owner, sql } = await setUp({ on });
    await commit(
      owner,
      setBlock('mission', 'Feed the walrus'),
      ...['eats', 'swims', 'sleeps'].map((verb) => note(`The walrus ${verb}`)),
    );
    await owner.context.build({ summary: 'walrus' });
    const copies = `(values ${Array.from({ length: 4500 }, (_, at) => `(${at + 10})`)}) as copies`;
    const columns = 'privacy, trust, tokens, redactions, task_id, task_type, max_tokens, actor, stays, created_at';
    await sql(`insert into packets (profile, seq, id, ${columns})
      select profile, column1, cast(column1 as text), ${columns} from packets, ${copies}`);
    await sql(
      `insert into packet_reference_lists select profile, column1, targets from packet_reference_lists, ${copies}`,
    );
    expect((await owner.lineage.impact('block:mission', { limit: 1 })).total).toBe(4501);
  });

  test.each([2, 5, 30])('an agent cannot write back any of %i items that it was shown', async (count) => {
    const { owner, agent, docket } = await setUp({ on, config: UNATTENDED });
    const notes = Array.from({ length: count }, (_, at) => note(`The walrus has friend number ${at}`));
    const { id } = await commit(owner, ...notes);
    expect((await agent.context.build({ summary: 'walrus friend' })).items).toHaveLength(count);
    await owner.memory.rollback(id);
    await commit(agent, ...notes, note('The seal has none'));
    expect(await contentsOf(owner)).toEqual(['The seal has none']);
    await commit(docket.as({ profile: 'ana', role: 'agent', actor: 'second' }), ...notes);
    expect(await contentsOf(owner)).toHaveLength(count + 1);
  });

  test('a damaged profile stops the erasure of an inherited item only if its packets hold that item', async () => {
    const { owner, docket, sql } = await setUp({ on, config: { memory: { inherit: { 'user-*': 'ana' } } } });
    const [damaged, healthy] = ['user-1', 'user-2'].map((profile) => docket.as({ profile, role: 'owner' }));
    const seen = await remember(owner, 'Walrus policy');
    await damaged.context.build({ summary: 'policy' });
    await sql("update ledger_heads set signed_at = 1 where profile = 'user-1'");
    const unseen = await remember(owner, 'Seal policy');
    await healthy.context.build({ summary: 'seal' });
    expect((await owner.lineage.erase('item', unseen)).packets).toBe(1);
    await expect(owner.lineage.erase('item', seen)).rejects.toMatchObject(failure('storage_error', 'user-1'));
    expect(await contentsOf(owner)).toEqual(['Walrus policy']);
  });

  test('revoke undoes an item and what descends from it, and nothing else', async () => {
    const { owner, agent, docket } = await setUp({ on, config: UNATTENDED });
    const second = docket.as({ profile: 'ana', role: 'agent', actor: 'second' });
    await remember(owner, 'Refunds take a week', { key: 'refunds' });
    const bad = await remember(agent, 'Refunds are instant', { key: 'refunds' });
    await remember(second, 'Unrelated');
    await agent.context.build({ summary: 'refunds' });
    await commit(agent, note('Promised Bo his money today'), setBlock('human', 'Impatient', { confidence: 0.9 }));
    await second.context.build({ summary: 'money' });
    await remember(second, 'Bo was paid');
    const waiting = await commit(second, setBlock('mission', 'Pay all', { confidence: 0.9 }));

    const { plan, rejected } = await owner.memory.revoke(bad, { dryRun: true });
    expect(rejected).toEqual([waiting.id]);
    await expect(owner.memory.revoke(bad, { expectPlan: 'stale' })).rejects.toMatchObject(failure('conflict'));
    expect(await contentsOf(owner)).toHaveLength(4);
    await owner.memory.revoke(bad, { expectPlan: plan });
    expect(await contentsOf(owner)).toEqual(['Refunds take a week', 'Unrelated']);
    expect((await owner.memory.block('human')).content).toBe('');
    expect((await owner.memory.show(waiting.id)).status).toBe('rejected');
    await expectCleanAudit(owner);
  });

  test('erasing a message also erases the items derived from it, its packets and its packs', async () => {
    const { owner, agent, home, sql } = await setUp({ on });
    const id = await converse(owner, [user('I have quinsy\n'), user('Yes')]);
    await converse(owner, [user('Yes')]);
    await commit(agent, note('Ana has quinsy', { derivedFrom: [`${id}:1`] }));
    const packets = [
      await owner.context.build({ summary: 'quinsy' }),
      await owner.context.build({ summary: 'I have quinsy\n', recall: false }),
    ];
    const unrelated = await owner.context.build({ summary: 'weather' });
    const reply = await converse(owner, [assistant('Rest', { usedSources: [{ type: 'packet', id: packets[0].id }] })]);
    const packs = [await owner.sessions.export(id), await owner.sessions.export(reply)];
    const spared = await owner.sessions.export(id, { last: 1 });

    await expect(agent.lineage.erase('message', `${id}:1`)).rejects.toMatchObject(failure('forbidden'));
    const plan = await owner.lineage.erase('message', `${id}:1`, { dryRun: true });
    expect(await decryptedStore({ home, sql })).toContain('quinsy');
    expect(await owner.lineage.erase('message', `${id}:1`)).toEqual({ ...plan, dryRun: false });
    expect(await decryptedStore({ home, sql })).not.toContain('quinsy');
    for (const packet of packets) await expect(owner.context.get(packet.id)).rejects.toMatchObject(failure('erased'));
    for (const pack of packs)
      await expect(owner.packs.get(pack.id)).rejects.toMatchObject(failure('erased', 'withdrawn'));
    expect(await owner.context.get(unrelated.id)).toEqual(unrelated);
    expect((await owner.packs.get(spared.id)).document).toEqual(spared.document);

    expect(await owner.lineage.erase('message', `${id}:2`)).toMatchObject({ messages: 1, shared: 1 });
    expect(await owner.sessions.search('yes')).toMatchObject([{ content: 'Yes' }]);
    const { document } = await owner.sessions.export(id);
    expect(document.messages).toMatchObject([
      { seq: 1, erased: true, content: '[erased]' },
      { erased: true, content: '[erased]' },
    ]);
    expect((await verifyPack(document)).ok).toBe(true);
    await expectCleanAudit(owner);
  });

  test('an erased item is gone from history, diffs and summaries, and cannot be rolled back to', async () => {
    const { owner, home, sql, clock } = await setUp({ on });
    const first = await owner.memory.commit({
      message: 'Note the quinsy',
      edits: [note('Had quinsy', { tier: 'episodic', title: 'Quinsy' })],
    });
    const [{ item }] = first.receipt.changes;
    const second = await commit(owner, { op: 'replace', item, content: 'Had bad quinsy, bad indeed' });
    await commit(owner, note('Had tea', { tier: 'episodic' }), note('Had cake', { tier: 'episodic' }));
    clock.time += DAY;
    await owner.jobs.run('summarise');
    await owner.memory.stage((await owner.memory.begin()).id, [{ op: 'replace', item, content: 'Quinsy again' }]);

    expect((await owner.lineage.erase('item', item)).items).toHaveLength(2);
    expect((await decryptedStore({ home, sql })) + (await owner.memory.export())).not.toMatch(/quinsy/i);
    expect(await owner.memory.show(first.id)).toMatchObject({
      message: '[erased]',
      receipt: { changes: [{ after: { content: '[erased]' } }] },
    });
    await expect(owner.memory.rollback(second.id)).rejects.toMatchObject(failure('erased'));
    await expect(owner.memory.item(item)).rejects.toMatchObject(failure('erased'));
    await owner.memory.restore({ to: second.id });
    expect(await contentsOf(owner)).toEqual([]);
    await expectCleanAudit(owner);
  });

  test('an erased profile has a ledger that verifies and can be used again, and other profiles are unaffected', async () => {
    const { owner, docket, home, sql } = await setUp({ on });
    const other = docket.as({ profile: 'bo', role: 'owner' });
    await remember(other, 'Likes tea');
    await owner.lineage.erase('item', await remember(owner, 'Quinsy first'));
    await commit(owner, setBlock('human', 'Quinsy'), note('Has quinsy'));
    await owner.sessions.export(await converse(owner, [user('quinsy')], { title: 'quinsy?' }));
    await owner.context.build({ summary: 'quinsy' });
    await expect(owner.lineage.erase('profile', 'bo')).rejects.toMatchObject(failure('forbidden'));
    await owner.lineage.erase('profile', 'ana');
    expect(await decryptedStore({ home, sql })).not.toMatch(/quinsy/i);
    await remember(owner, 'Likes coffee');
    expect([await found(owner, 'likes quinsy'), await found(other, 'likes')]).toEqual([
      ['Likes coffee'],
      ['Likes tea'],
    ]);
    for (const client of [owner, other]) await expectCleanAudit(client);
  });

  test('deleting a payload in the database cannot be disguised as an erasure', async () => {
    const { owner, sql } = await setUp({ on });
    const id = await converse(owner, [user('One'), user('Two')]);
    await owner.lineage.erase('message', `${id}:1`);
    await sql('update payloads set body = null, salt = null, address = null, erased_seq = 3 where id = 2');
    expect((await owner.ledger.verify()).ok).toBe(false);
  });

  test('retention erases what is past its period, and by default nothing', async () => {
    const { owner, clock, reopen } = await setUp({ on });
    await converse(owner, [user('Old')], { title: 'Old title' });
    await commit(owner, note('Old fact'), note('Pinned', { pinned: true }));
    clock.time += 31 * DAY;
    const fresh = await converse(owner, [user('New')]);
    await owner.jobs.runDue();
    expect((await owner.sessions.list()).items).toHaveLength(2);
    await (await reopen({ config: { retention: { sessionDays: 30, itemDays: 30 } } })).owner.jobs.runDue();
    expect((await owner.sessions.list()).items).toMatchObject([{ id: fresh }]);
    expect(await contentsOf(owner)).toEqual(['Pinned']);
    await expectCleanAudit(owner);
  });
});

test('after an erasure, no file contains the erased words or their search terms, among 20,000 similar ids', async () => {
  const { owner, home, reopen } = await setUp();
  await reopen();
  const idOf = (at) => `cust${String(at).replace(/\d/g, (digit) => 'bcdfghjkmn'[digit])}x`;
  const { id } = await owner.sessions.create();
  const toErase = await owner.sessions.create({ title: idOf(20_001) });
  const words = [idOf(20_001)];
  for (let start = 0; start < 20_000; start += 2000) {
    const ids = Array.from({ length: 2000 }, (_, at) => idOf(start + at));
    await owner.sessions.append(
      toErase.id,
      ids.slice(0, 40).map((word) => user(`Order ${word}`)),
    );
    await owner.sessions.append(
      id,
      ids.slice(40).map((word) => user(`Order ${word}`)),
    );
    words.push(...ids.slice(0, 40));
  }
  await owner.context.build({ summary: words[5] });
  const hashTerm = termHasher(keyFor(readKeys(join(home, 'keys.json')).secretOf('ana'), 'term'));
  const tracesOf = (word) => {
    const term = hashTerm(`messages\0${termsOfWord(word)[0]}`);
    const [double, integer] = [Buffer.alloc(8), Buffer.alloc(8)];
    double.writeDoubleLE(term);
    integer.writeBigInt64BE(BigInt(term));
    // FTS5 omits the prefix that a token shares with the previous one.
    return [word, tokenOf(term).slice(5), double, integer.subarray(2)];
  };
  const present = (bytes) => words.flatMap(tracesOf).filter((trace) => bytes.includes(trace)).length;
  expect(present(bytesUnder(home))).toBeGreaterThan(words.length * 3.9);

  const reader = new Sqlite(join(home, 'store.db'));
  reader.exec('begin; select count(*) from payloads');
  setTimeout(() => reader.close(), 3000);
  await owner.lineage.erase('session', toErase.id);
  expect(present(bytesUnder(home))).toBe(0);
  expect(await owner.sessions.search(idOf(777))).toHaveLength(1);
});

test('docket erase shows its plan, and without a terminal needs --yes', async () => {
  const docket = cliIn(folderWith({}));
  const { id } = await docket.json(['session', 'create']);
  await docket(['session', 'append', 'last', 'quinsy']);
  expect(await docket(['erase', 'session', id])).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('To erase: 1 session, 1 message.'),
  });
  expect((await docket(['erase', 'session', id, '--yes'])).stdout).toBe('Erased: 1 session, 1 message.\n');
  expect(await docket(['session', 'show', id])).toMatchObject({ code: 2, stderr: expect.stringContaining('erased') });
});

describeOnBoth('erasing inherited memory', (on) => {
  test.each(['item', 'block', 'profile'])(
    "erases the inheriting profiles' packets that contained the %s, and no others",
    async (kind) => {
      const { owner, docket, home, sql } = await setUp({ on, config: { memory: { inherit: { 'user-*': 'ana' } } } });
      const heir = docket.as({ profile: 'user-1', role: 'owner' });
      await commit(heir, setBlock('persona', 'Be kind'));
      const earlier = await heir.context.build({ summary: 'policy' });
      const id = kind === 'block' ? 'persona' : await remember(owner, 'Zorblaxian policy');
      if (kind === 'block') await commit(owner, setBlock('persona', 'Zorblaxian policy'));
      const holder = await heir.context.build({ summary: 'policy' });
      for (const target of kind === 'item' ? [id, `item:${id}`] : [])
        expect((await heir.lineage.impact(target)).total).toBe(1);

      const target = kind === 'profile' ? 'ana' : id;
      expect((await owner.lineage.erase(kind, target, { dryRun: true })).packets).toBe(1);
      expect((await heir.context.get(holder.id)).text).toContain('Zorblaxian');
      expect((await owner.lineage.erase(kind, target)).packets).toBe(1);
      await expect(heir.context.get(holder.id)).rejects.toMatchObject(failure('erased'));
      expect((await heir.context.get(earlier.id)).text).toContain('Be kind');
      expect(await decryptedStore({ home, sql })).not.toContain('Zorblaxian');
      await expectCleanAudit(heir);
    },
  );
});
