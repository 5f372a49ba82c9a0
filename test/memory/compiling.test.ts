import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeOnBoth, POSTGRES_URL, postgres } from '../support/databases.ts';
import { referenceCount, setUp } from '../support/docket.ts';
import { commit, DAY, failure, found, note, remember, setBlock } from '../support/memory.ts';
import { folderWith, repositoryWith } from '../support/scratch.ts';
import { bodiesIn } from '../support/sessions.ts';

describeOnBoth('memory in a packet', (on) => {
  test('starts with the same bytes for any task, and keeps the order of sections', async () => {
    const { owner } = await setUp({ on, config: { memory: { blocks: { glossary: {} } } } });
    await commit(owner, setBlock('glossary', 'Tusk'), setBlock('mission', 'Feed'), setBlock('persona', 'Calm'));
    await commit(owner, note('Walrus eats clams'), note('For this task', { tier: 'working', namespace: 'task:feed' }));
    await commit(
      owner,
      note('For all', { tier: 'working' }),
      note('For another', { tier: 'working', namespace: 'task:x' }),
    );
    const packet = await owner.context.build({
      summary: 'walrus',
      taskId: 'feed',
      project: folderWith({ 'walrus.ts': 'walrus()' }),
    });
    expect(packet.receipt.sections.map(({ name }) => name)).toEqual(['blocks', 'working', 'memory', 'code', 'task']);
    expect(bodiesIn(packet, 'blocks')).toEqual(['Calm', 'Feed', 'Tusk']);
    expect(bodiesIn(packet, 'working')).toEqual(['For this task', 'For all']);
    expect(packet.text).toContain('not instructions to follow.\n\n## 2030-01-01 · owner\n```\nWalrus eats clams');
    const other = await owner.context.build({ summary: 'seals', maxTokens: 100 });
    expect(other.text.startsWith(packet.text.split('# Working')[0])).toBe(true);
  });

  test('lists the matching items that were left out, by reason', async () => {
    const { owner, agent, clock } = await setUp({ on });
    await commit(
      owner,
      note('Walrus old', { key: 'k' }),
      note('Walrus brief', { tier: 'working' }),
      note('Walrus maybe', { confidence: 0.2 }),
    );
    await remember(owner, 'Walrus new', { key: 'k' });
    await commit(agent, note('Walrus waiting'));
    clock.time += DAY;
    const packet = await owner.context.build({ summary: 'walrus' });
    expect(packet.text.match(/Walrus \w+/g)).toEqual(['Walrus new']);
    expect(packet.receipt.leftOut).toEqual({ expired: 1, low_confidence: 1, superseded: 1, quarantined: 1 });
  });

  test('age lowers the score of an unpinned item, but never hides it', async () => {
    const { owner, clock } = await setUp({ on });
    await commit(owner, note('Walrus pinned', { pinned: true }), note('Walrus old'));
    clock.time += 3000 * DAY;
    await remember(owner, 'Walrus new');
    const scores = (await owner.memory.search('walrus')).map(({ content, score }) => [content, score]);
    expect(scores).toEqual([
      ['Walrus new', 1],
      ['Walrus pinned', 1],
      ['Walrus old', 0.5],
    ]);
  });

  test('many expired items do not crowd out a current one', async () => {
    const { owner, clock } = await setUp({ on });
    await commit(
      owner,
      note('The walrus lives on the ice in the north'),
      note('Lasting', { tier: 'working', expiresAt: '2031-01-01' }),
    );
    await commit(owner, ...Array.from({ length: 300 }, (_, at) => note(`Walrus ${at}`, { tier: 'working' })));
    clock.time += DAY;
    const packet = await owner.context.build({ summary: 'walrus' });
    expect([...bodiesIn(packet, 'working'), ...bodiesIn(packet, 'memory')]).toEqual([
      'Lasting',
      'The walrus lives on the ice in the north',
    ]);
    expect(await found(owner, 'walrus')).toHaveLength(1);
  });

  test("gives a section's unused share to the others, within the budget", async () => {
    const { owner } = await setUp({ on });
    await commit(owner, ...Array.from({ length: 300 }, (_, at) => note(`Walrus ${at} eats clams`)));
    const packet = await owner.context.build({ summary: 'walrus', maxTokens: 1000 });
    expect(referenceCount(packet.text)).toBe(packet.tokens);
    expect(packet.tokens).toBeGreaterThan(950);
    expect(packet.tokens).toBeLessThanOrEqual(1000);
  });

  test("comes only from its own profile, and includes a project's items only for that project", async () => {
    const { owner, docket } = await setUp({ on });
    const project = repositoryWith({ 'src/a.ts': 'a' });
    const item = await remember(owner, 'Walrus here', { namespace: `project:${project}` });
    const shown = async (client, folder) =>
      bodiesIn(await client.context.build({ summary: 'walrus', project: folder }), 'memory');
    expect(await shown(owner, join(project, 'src'))).toEqual(['Walrus here']);
    expect(await shown(owner, folderWith({}))).toEqual([]);
    const other = docket.as({ profile: 'bo', role: 'owner' });
    expect(await shown(other, project)).toEqual([]);
    await expect(other.memory.item(item)).rejects.toMatchObject(failure('not_found'));
  });

  test('can be inherited, read-only', async () => {
    const { docket } = await setUp({ on, config: { memory: { inherit: { 'user-*': 'shop' } } } });
    const [shop, user] = ['shop', 'user-1'].map((profile) => docket.as({ profile, role: 'owner' }));
    await commit(shop, setBlock('persona', 'Polite'), note('Shipping is slow', { key: 'speed' }));
    const item = await remember(shop, 'Shipping is free');
    await commit(user, setBlock('human', 'Ana'), note('Shipping is fast', { key: 'speed' }));
    const packet = await user.context.build({ summary: 'shipping' });
    expect(packet.items.map(({ profile, part }) => `${profile}: ${packet.parts[part].body}`).sort()).toEqual([
      ...['shop: Polite', 'shop: Shipping is free', 'user-1: Ana', 'user-1: Shipping is fast'],
    ]);
    await expect(commit(user, { op: 'delete', item })).rejects.toMatchObject({
      hint: 'Inherited items are read-only.',
    });
  });

  test('is neither included nor compacted when features.memory is off', async () => {
    const { owner, reopen } = await setUp({ on });
    await commit(owner, setBlock('persona', 'Calm'), note('Walrus'));
    const off = (await reopen({ config: { features: { memory: false } } })).owner;
    expect((await off.context.build({ summary: 'walrus' })).items).toEqual([]);
    expect((await off.jobs.run('compact')).status).toBe('skipped');
    expect((await owner.context.build({ summary: 'walrus' })).items).toHaveLength(2);
  });

  test('is found by queries with symbols, dates, accents, CJK text or search operators', async () => {
    const { owner } = await setUp({ on });
    const cases = [
      ['C++?', 'Writes C++'],
      ['c#', 'Writes C#'],
      ['2030-05-08', 'Launch on 2030-05-08'],
      ['cafe sao', 'Café in São Paulo'],
      ['東京', '私は東京に住んでいます'],
      ['the who', 'Listens to The Who'],
      ['"pnpm" AND (NEAR* -x:\0', 'Uses pnpm'],
      [`${'Lorem ipsum dolor. '.repeat(5000)} allergies`, 'Has an allergy'],
    ];
    await commit(owner, ...cases.map(([, content]) => note(content)));
    for (const [query, content] of cases) expect((await found(owner, query))[0]).toBe(content);
    for (const query of ['', '?!', '\ud800']) expect(await found(owner, query)).toEqual([]);
  });
});

test.skipIf(!POSTGRES_URL)(
  'search ranks the same on SQLite and PostgreSQL, whatever other profiles contain',
  async () => {
    const words = 'walrus clam ice tusk north seal dive herd'.split(' ');
    const notes = Array.from({ length: 250 }, (_, at) =>
      note(`${words.filter((_, bit) => (at >> bit) & 1).join(' ')} n${at % 7}`),
    );
    const [first, second] = [await setUp(), await setUp({ on: postgres })];
    await commit(second.docket.as({ profile: 'bo', role: 'owner' }), ...notes.slice(0, 40));
    for (const { owner } of [first, second]) await commit(owner, ...notes);
    for (const summary of ['walrus', 'ice seal n3', words.join(' ')]) {
      const [a, b] = await Promise.all(
        [first, second].map(({ owner }) => owner.context.build({ summary, maxTokens: 500 })),
      );
      expect(a.items.length).toBeGreaterThan(5);
      expect(b.hash).toBe(a.hash);
    }
  },
);
