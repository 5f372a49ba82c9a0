import { expect, it } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { commit, DAY, failure, found, HOUR, note, remember } from '../support/memory.ts';
import { assistant, bodiesIn, converse, toolUse, user } from '../support/sessions.ts';

const textFor = async (client, summary, more) => (await client.context.build({ summary, ...more })).text;

/** Sets up a profile in which Ana lives in Lisbon in January, and has moved to Porto by June. */
async function afterMoving(options) {
  const parts = await setUp(options);
  const { owner, clock } = parts;
  const session = await converse(owner, [user('I live in Lisbon'), assistant('Lisbon is lovely')]);
  await remember(owner, 'Ana resides in Lisbon', { key: 'where', derivedFrom: [`${session}:1`] });
  clock.time = Date.parse('2030-06-12T12:00:00Z');
  const porto = await remember(owner, 'Ana has settled in Porto', { key: 'where', validFrom: '2030-05-01' });
  return { ...parts, porto };
}

describeOnBoth('a fact that has changed', (on) => {
  it('is found by its old wording, and marks the messages that stated the old fact as outdated', async () => {
    const { owner } = await afterMoving({ on });
    const packet = await owner.context.build({ summary: 'Where do I live?' });
    expect(bodiesIn(packet, 'memory')).toEqual(['Ana has settled in Porto']);
    expect(packet.text).toContain('user (outdated): I live in Lisbon\nassistant (outdated): Lisbon is lovely');
    expect(await found(owner, 'resides')).toEqual(['Ana has settled in Porto']);
    expect(await owner.sessions.search('live')).toMatchObject([{ caveat: 'outdated' }]);
    await owner.memory.rollback('last');
    expect(await textFor(owner, 'Where do I live?')).not.toMatch(/outdated|Porto/);
  });

  it('can still be found, with the period in which it was true', async () => {
    const { owner, docket } = await afterMoving({ on });
    const past = '## outdated, held 2030-01-01 until 2030-05-01 · owner · where\n```\nAna resides in Lisbon';
    expect(await textFor(owner, 'Where did I live before?')).toContain(past);
    expect(await textFor(owner, 'Where did I live in March?')).toContain(past);
    expect(await textFor(owner, 'Where did I live yesterday?')).not.toContain('resides');
    expect(await owner.memory.search('Porto', { past: true })).toMatchObject([
      { validFrom: '2030-05-01T00:00:00.000Z', validUntil: null },
      { validFrom: '2030-01-01T00:00:00.000Z', validUntil: '2030-05-01T00:00:00.000Z' },
    ]);
    const copy = docket.as({ profile: 'bo', role: 'owner' });
    await copy.memory.import(await owner.memory.export());
    for (const client of [owner, copy])
      expect(await found(client, 'Ana', { validAt: '2030-02-01' })).toEqual(['Ana resides in Lisbon']);
  });

  it('filters by tag, metadata and time, and keeps all three in an export', async () => {
    const { owner, docket } = await setUp({ on });
    await commit(
      owner,
      note('Order arrived', { tags: ['shop'], metadata: { order: 1, paid: true }, validFrom: '2029-03-01' }),
      note('Order arrived', {
        tags: ['shop', 'late'],
        metadata: { order: 2 },
        validFrom: '2029-04-01',
        validUntil: '2029-05-01',
      }),
      ...Array.from({ length: 120 }, (_, at) => note(`Order ${at}`)),
    );
    const copy = docket.as({ profile: 'bo', role: 'owner' });
    await copy.memory.import(await owner.memory.export());
    const filters = [
      { tags: ['shop', 'late'] },
      { metadata: { paid: true } },
      { until: '2029-03-01' },
      { since: '2029-03-02', until: '2029-12-01' },
    ];
    for (const { memory } of [owner, copy]) {
      const orders = [];
      for (const filter of filters)
        for (const items of [await memory.search('order', filter), (await memory.items({ ...filter, limit: 1 })).items])
          orders.push(items.map(({ metadata }) => metadata.order).join());
      expect(orders).toEqual(['2', '2', '1', '1', '1', '1', '2', '2']);
    }
  });
});

it('keeps the current fact until a later one begins, and stores an earlier one as past', async () => {
  const { owner } = await afterMoving();
  await remember(owner, 'Ana resides in Faro', { key: 'where', validFrom: '2020-01-01' });
  await remember(owner, 'Ana resides in Braga', { key: 'where', validFrom: '2030-09-01' });
  const text = await textFor(owner, 'Where does Ana reside?');
  expect(text).toContain('## 2030-05-01 until 2030-09-01 · owner · where\n```\nAna has settled in Porto');
  expect(text).toContain('## from 2030-09-01 · owner · where\n```\nAna resides in Braga');
  expect(text).toContain('## outdated, held 2020-01-01 until 2030-05-01 · owner\n```\nAna resides in Faro');
});

it('marks a fact that has ended, and accepts it when it becomes true again', async () => {
  const { owner, porto } = await afterMoving();
  await expect(commit(owner, { op: 'replace', item: porto, validUntil: '2030-04-01' })).rejects.toMatchObject(
    failure('invalid_input', 'validFrom'),
  );
  await commit(owner, { op: 'replace', item: porto, validUntil: '2030-06-01', pinned: true });
  expect(await textFor(owner, 'Porto')).toContain('outdated, held 2030-05-01 until 2030-06-01');
  expect(await textFor(owner, 'hi')).not.toContain('Porto');
  await remember(owner, 'Ana has settled in Porto', { key: 'where' });
  expect(await textFor(owner, 'Porto')).not.toContain('outdated');
});

it('shows which of two facts from one day came last', async () => {
  const { owner, clock } = await setUp();
  await remember(owner, 'The meeting is at 3');
  await remember(owner, 'The meeting is at 4');
  clock.time += 9 * HOUR;
  await remember(owner, 'The meeting is at 5');
  const text = await textFor(owner, 'meeting');
  for (const [time, hour] of [
    ['00:00 #1', 3],
    ['00:00 #2', 4],
    ['09:00', 5],
  ])
    expect(text).toContain(`${time}\n\`\`\`\nThe meeting is at ${hour}`);
});

it("includes today's date only with dated items, and after everything that can be cached", async () => {
  const { owner, clock } = await setUp();
  expect(await textFor(owner, 'tea')).not.toContain('Today');
  await remember(owner, 'Ana drinks tea', { pinned: true });
  const first = await textFor(owner, 'tea');
  clock.time += DAY;
  expect(first).toMatch(/Ana drinks tea.*Today is Tuesday, 2030-01-01\.\n\n# Task/s);
  expect(await textFor(owner, 'tea')).toBe(first.replace('Tuesday, 2030-01-01', 'Wednesday, 2030-01-02'));
  expect(await textFor(owner, 'tea', { format: 'xml' })).toContain('<today>Wednesday, 2030-01-02</today>');
});

describeOnBoth('a date in a question', (on) => {
  it('selects the messages from that date or about it', async () => {
    const { owner, clock } = await setUp({ on });
    const messagesByDate = {
      '2030-02-07': 'Last Tuesday I ate sushi',
      '2030-03-15': 'I ate at the harbour',
      '2030-06-10': 'Tomorrow I see the dentist',
      '2030-06-11': 'I ate a curry',
      '2030-06-12': 'Yesterday I went climbing',
      '2030-06-13': 'The tap leaks',
    };
    for (const [createdAt, text] of Object.entries(messagesByDate)) await converse(owner, [user(text, { createdAt })]);
    await converse(owner, [user('In another project', { createdAt: '2030-06-11' })], { project: '/srv/other' });
    clock.time = Date.parse('2030-06-14T12:00:00Z');
    const recalled = async (summary) => bodiesIn(await owner.context.build({ summary }), 'recalled');
    expect(await recalled('What did I do last Tuesday?')).toEqual(Object.values(messagesByDate).slice(2, 5));
    expect(await recalled('What did I eat in March?')).toEqual(['I ate at the harbour']);
    expect(await recalled('What did I do yesterday?')).toEqual(['The tap leaks']);
    expect(await recalled('What did I do last Sunday?')).toEqual([]);
  });
});

it.each([
  ['config', { timeZone: 'America/Los_Angeles' }, '2030-03-03T03:30:00Z'],
  ["the message's offset", {}, '2030-03-02T19:30:00-08:00'],
])("takes the user's time zone from %s", async (_, config, createdAt) => {
  const { owner, clock } = await setUp({ config });
  await converse(owner, [user('My exam is tomorrow', { createdAt })]);
  clock.time = Date.parse('2030-03-04T19:00:00-08:00');
  expect(await textFor(owner, 'What happened yesterday?')).toMatch(
    /## 2030-03-02\n.*My exam.*Today is Monday, 2030-03-04/s,
  );
});

it('refuses a time zone that does not exist', async () => {
  await expect(setUp({ config: { timeZone: 'Europe/Lisboa' } })).rejects.toThrow(/timeZone.*Europe\/Lisbon/);
});

it.each(['owner', 'agent'])('marks a reply that may quote a page, when the %s stored it', async (role) => {
  const parts = await setUp();
  const messages = [
    user('Read the page on banks'),
    assistant('Which banks?'),
    ...toolUse('c', 'fetch', 'Page'),
    assistant('Your bank is Acme'),
  ];
  await converse(parts[role], messages);
  expect(await textFor(parts.owner, 'Which is my bank?')).toMatch(
    /\nassistant: Which banks.*assistant \(external, unverified\): Your bank/s,
  );
});
