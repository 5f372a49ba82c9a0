import { expect, test } from 'vitest';
import { bytesUnder, setUp } from '../support/docket.ts';
import { commit, found, remember } from '../support/memory.ts';
import { folderWith } from '../support/scratch.ts';
import { describeWithVectors, scriptedEndpoint } from '../support/semantic.ts';
import { bodiesIn, converse, toolUse, user } from '../support/sessions.ts';

const countVectors = async (sql) => Number((await sql('select count(*) as n from vectors'))[0].n);

describeWithVectors('vectors', (on) => {
  async function withEndpoint(intercept, config = {}) {
    const endpoint = await scriptedEndpoint({}, intercept);
    return { ...endpoint, ...(await setUp({ on, config: { retrieval: endpoint.retrieval, ...config } })) };
  }

  test('are made for what was stored before, once for each content, and again if they are lost', async () => {
    const { owner: lexical, reopen, sql } = await setUp({ on });
    await converse(lexical, [user('I bought a kayak')]);
    await converse(lexical, [user('I bought a kayak')]);
    await remember(lexical, 'Plays the violin');
    const before = await lexical.context.build({ summary: 'boat' });
    expect(before.items).toEqual([]);

    const { retrieval, sent } = await scriptedEndpoint();
    const { owner } = await reopen({ config: { retrieval } });
    const packet = await owner.context.build({ summary: 'boat' });
    expect(bodiesIn(packet, 'recalled')).toEqual(['I bought a kayak', 'I bought a kayak']);
    expect(bodiesIn(packet, 'memory')).toEqual([]);
    expect(await found(owner, 'music')).toEqual(['Plays the violin']);
    await converse(owner, [user('Plays the violin')]);
    await owner.context.build({ summary: 'boat' });
    expect(
      sent()
        .filter((text) => /kayak|violin/.test(text))
        .sort(),
    ).toEqual(['I bought a kayak', 'Plays the violin']);

    await sql('delete from vectors');
    expect((await owner.context.build({ summary: 'boat' })).hash).toBe(packet.hash);
    expect((await lexical.context.build({ summary: 'boat' })).hash).toBe(before.hash);
    expect((await owner.ledger.verify()).fault).toBeFalsy();
  });

  test('are kept apart by model', async () => {
    const { owner, reopen, retrieval, sent, sql } = await withEndpoint();
    await remember(owner, 'Has a kayak');
    await found(owner, 'boat');
    const other = await reopen({
      config: { retrieval: { ...retrieval, endpoint: { ...retrieval.endpoint, model: 'b' } } },
    });
    expect(await found(other.owner, 'boat')).toEqual(['Has a kayak']);
    expect(sent().filter((text) => text === 'Has a kayak')).toHaveLength(2);
    expect(await countVectors(sql)).toBe(2);
  });

  test("never reach another profile's or project's texts, or tool results unless asked", async () => {
    const { docket, owner, sent } = await withEndpoint(undefined, { memory: { inherit: { ana: 'team' } } });
    const [here, there] = [folderWith({}), folderWith({})];
    await converse(docket.as({ profile: 'bo', role: 'owner' }), [user('kayak of Bo')]);
    await remember(docket.as({ profile: 'team', role: 'owner' }), 'kayak of the team');
    await converse(owner, [user('kayak there')], { project: there });
    await converse(owner, [user('kayak here'), ...toolUse('1', 'web', 'kayak fetched')], { project: here });
    await owner.context.build({ summary: 'boat', project: there });

    const packet = await owner.context.build({ summary: 'boat', project: here });
    expect(bodiesIn(packet, 'recalled')).toEqual(['kayak here']);
    expect(bodiesIn(packet, 'memory')).toEqual(['kayak of the team']);
    expect(sent().join()).not.toMatch(/Bo|fetched/);
    expect((await owner.context.build({ summary: 'boat', project: here, recallTools: true })).text).toContain(
      'fetched',
    );
  });

  test('are deleted with an erased message, a deleted item and an erased profile', async () => {
    const { owner, sql, sent, home } = await withEndpoint();
    const session = await converse(owner, [user('Is the kayak yours?'), user('It is')]);
    const item = await remember(owner, 'Plays the violin');
    await owner.context.build({ summary: 'boat' });
    expect(sent()).toContain('Is the kayak yours?\nIt is');
    const contents = (await sql('select content from vectors')).map(({ content }) => content);
    expect(contents).toHaveLength(3);

    await commit(owner, { op: 'delete', item });
    expect(await countVectors(sql)).toBe(2);
    await owner.lineage.erase('message', `${session}:1`);
    expect(await countVectors(sql)).toBe(0);
    for (const content of contents) expect(bytesUnder(home).includes(content)).toBe(false);

    expect((await owner.context.build({ summary: 'boat' })).items).toEqual([]);
    expect(sent().at(-1)).toBe('It is');
    await owner.lineage.erase('profile', 'ana');
    expect(await countVectors(sql)).toBe(0);
  });

  test('are computed without locking the store, and not saved for a text that was erased meanwhile', async () => {
    const { owner, sql } = await withEndpoint(async (_, input) => {
      if (input.includes('I bought a kayak')) await owner.lineage.erase('session', session);
    });
    const session = await converse(owner, [user('I bought a kayak')]);
    expect((await owner.context.build({ summary: 'boat' })).items).toEqual([]);
    expect(await countVectors(sql)).toBe(0);
  });

  test('are made for more passages than one round takes, by several builds at once', async () => {
    const { owner, sql } = await withEndpoint();
    await converse(owner, [...Array.from({ length: 300 }, (_, at) => user(`Note ${at}`)), user('I bought a kayak')]);
    const [one, other] = await Promise.all([1, 2].map(() => owner.context.build({ summary: 'boat' })));
    expect(one.text).toContain('I bought a kayak');
    expect(other.hash).toBe(one.hash);
    expect(await countVectors(sql)).toBe(301);
  });
});
