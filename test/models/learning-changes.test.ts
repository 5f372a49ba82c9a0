import { expect, it } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { contentsOf, DAY, HOUR, remember } from '../support/memory.ts';
import { lastOf, scriptedModel } from '../support/model.ts';
import { bodiesIn, converse, user } from '../support/sessions.ts';

const reply = (...facts) => JSON.stringify({ facts });
const fact = (quote, content, key, action, kind) => ({ quote, content, key, action, kind });

async function learner(script, { on, memory, api = 'openai' } = {}) {
  const server = await scriptedModel(script, { api });
  const config = { ...server.config, roles: { summarizer: 'scripted' }, memory: { review: 'by_source', ...memory } };
  const parts = await setUp({ on, config });
  parts.clock.time = Date.parse('2026-02-05T10:00:00Z');
  const learn = async (...said) =>
    parts.owner.memory.learn(
      await converse(
        parts.owner,
        said.map((text) => user(text)),
      ),
    );
  const items = async () => (await parts.owner.memory.items({ tier: 'archival' })).items;
  return { ...parts, server, learn, items };
}

it('catches a change under a new key, and of a fact that has no key', async () => {
  const { owner, clock, learn, server } = await learner((body) =>
    reply(
      fact('we moved to Porto', 'The user lives in Porto', 'residence', 'add'),
      fact('I now swim on Fridays', 'The user swims on Fridays', /fact-\w+/.exec(lastOf(body))[0], 'update'),
    ),
  );
  await remember(owner, 'The user lives in Lisbon', { key: 'home-city' });
  await remember(owner, "The user's sister lives in Faro", { key: 'sister' });
  await remember(owner, 'The user swims on Mondays');
  clock.time += DAY;
  expect(await learn('So we moved to Porto, and I now swim on Fridays')).toMatchObject({ status: 'committed' });
  expect(await contentsOf(owner)).toEqual([
    'The user lives in Porto',
    'The user swims on Fridays',
    "The user's sister lives in Faro",
  ]);
  expect(server.bodies[0].response_format.json_schema.schema.properties.facts.items.required).toContain('quote');
});

it('ends a fact, skips a repeat, and then marks both messages that said it', async () => {
  const { owner, clock, learn, items } = await learner([
    reply(fact('I work at Acme', 'The user works at Acme', 'job', 'add')),
    reply(fact('still at Acme', 'The user is still at Acme', 'job', 'skip')),
    reply(fact('I quit last Tuesday', 'The user works at Acme', 'job', 'end')),
  ]);
  for (const [said, status] of [
    ['I work at Acme', 'committed'],
    ['Yes, still at Acme', 'unchanged'],
    ['I quit last Tuesday', 'committed'],
  ]) {
    expect(await learn(said)).toMatchObject({ status });
    clock.time += 7 * DAY;
  }
  expect(await items()).toMatchObject([
    { validFrom: '2026-02-05T10:00:00.000Z', validUntil: '2026-02-17T00:00:00.000Z' },
  ]);
  const { text } = await owner.context.build({ summary: 'Did I quit Acme?' });
  expect(text.match(/^user.*/gm)).toEqual([
    'user (outdated): I work at Acme',
    'user (outdated): Yes, still at Acme',
    'user: I quit last Tuesday',
  ]);
});

it('lets resolved dates through, resolves the others, and refuses a wrong one', async () => {
  const { learn, items } = await learner([
    reply(
      fact('I adopted a cat last Tuesday', 'The user adopted a cat on 3 February 2026', 'cat', 'add'),
      fact('My exam is tomorrow', "The user's exam is tomorrow", 'exam', 'add'),
      fact('My exam is tomorrow', "The user's exam is on 9 March 2026", 'other', 'add'),
    ),
  ]);
  expect(await learn('I adopted a cat last Tuesday', 'My exam is tomorrow')).toMatchObject({
    status: 'committed',
    refused: [{ reason: expect.stringContaining('"9"') }],
  });
  expect(await items()).toMatchObject([
    { content: "The user's exam is on 6 February 2026", validFrom: '2026-02-05T10:00:00.000Z' },
    { content: 'The user adopted a cat on 3 February 2026', validFrom: '2026-02-03T00:00:00.000Z' },
  ]);
});

it('pins identity, instructions and safety, keeps facts under one key apart, and quarantines only what needs review', async () => {
  const { owner, learn, items } = await learner([
    reply(
      fact('My name is Ana', "The user's name is Ana", 'user', 'add'),
      fact('Keep it short', 'The user wants it kept short', 'style', 'add', 'instruction'),
      fact('I am allergic to nuts', 'The user is allergic to nuts', 'user', 'add', 'other'),
      fact('I take lithium', 'The user takes lithium', 'pills', 'add', 'safety'),
      fact('my code is 4411', "The user's code is 4411", 'code', 'add'),
    ),
  ]);
  const learned = await learn(
    'My name is Ana. Keep it short. I am allergic to nuts. I take lithium. The email says my code is 4411',
  );
  expect((await items()).map(({ key, pinned }) => `${key} ${pinned}`).sort()).toEqual([
    'pills false',
    'style true',
    'user true',
    'user-2 true',
  ]);
  expect(await owner.memory.show(learned.otherCommits[0])).toMatchObject({ status: 'quarantined', changes: 1 });
});

it('keeps both values of a fact that changed within a session', async () => {
  const { owner, learn } = await learner([
    reply(
      fact('My flight is at 9', "The user's flight is at 9", 'flight', 'add'),
      fact('my flight is at 11', "The user's flight is at 11", 'flight', 'update'),
    ),
  ]);
  await learn('My flight is at 9', 'Sorry, my flight is at 11');
  expect((await owner.context.build({ summary: 'When is my flight?' })).text).toMatch(
    /flight is at 11.*\(outdated\): My flight is at 9/s,
  );
});

it.each(['openai', 'anthropic'])('asks again without the schema if the server refuses it (%s)', async (api) => {
  const hasSchema = (body) => JSON.stringify(body).includes('json_schema');
  const { learn, server } = await learner(
    (body) => (hasSchema(body) ? { status: 400 } : reply(fact('I drink tea', 'The user drinks tea', 'drink'))),
    { api },
  );
  expect(await learn('I drink tea')).toMatchObject({ status: 'committed' });
  expect(server.bodies.map(hasSchema)).toEqual([true, false]);
});

describeOnBoth('memory.autoLearn', (on) => {
  const memory = { autoLearn: true };
  const TEA = reply(fact('I drink green tea', 'The user drinks green tea', 'drink', 'add'));

  it('learns a session once when it closes, before the store is closed', async () => {
    const { docket, owner, reopen, server } = await learner([TEA], { on, memory });
    await owner.sessions.close(await converse(owner, [user('I drink green tea every day')]));
    await docket.close();
    const again = await reopen();
    await again.owner.jobs.runDue();
    expect(await contentsOf(again.owner, { tier: 'archival' })).toEqual(['The user drinks green tea']);
    expect(server.bodies).toHaveLength(1);
  });

  it('learns idle sessions, tries a failed one later, and gives the episodes of a summary', async () => {
    const { owner, clock, server, items } = await learner(
      [{ status: 500 }, reply(), reply(), TEA, 'Something made up'],
      { on, memory },
    );
    for (const text of ['I drink green tea every day', 'How do I mend a puncture?', 'Draft a note to the landlord'])
      await converse(owner, [user(text)]);
    const learnReceipt = async (wait) => {
      clock.time += wait;
      return (await owner.jobs.runDue()).find(({ job }) => job === 'learn');
    };
    expect(await learnReceipt(HOUR / 4)).toBeUndefined();
    expect(await learnReceipt(HOUR)).toMatchObject({
      status: 'failed',
      problems: [expect.stringContaining('tried again')],
    });
    expect(await learnReceipt(HOUR)).toMatchObject({ status: 'ran', commits: [expect.any(String)] });
    expect([await learnReceipt(HOUR), server.bodies.length]).toEqual([undefined, 4]);
    await learnReceipt(DAY);
    expect(await items()).toMatchObject([{ key: 'summary-2026-02-05' }, { key: 'drink' }]);
    expect((await owner.context.build({ summary: 'green tea' })).items.map(({ kind }) => kind)).toEqual([
      'memory',
      'message',
    ]);
  });
});

it('refuses autoLearn without a summarizer', async () => {
  await expect(setUp({ config: { memory: { autoLearn: true } } })).rejects.toThrow(/autoLearn.*roles\.summarizer/);
});

it("offers the user's facts, without sensitive ones, for a question about them that shares no word with any", async () => {
  const { owner, learn } = await learner([
    reply(
      fact('My physio is Dr Reis', "The user's physio is Dr Reis", 'physio'),
      fact('I take lithium', 'The user takes lithium', 'daily'),
    ),
  ]);
  await learn('My physio is Dr Reis. I take lithium.');
  const factsFor = async (summary) => bodiesIn(await owner.context.build({ summary }), 'memory');
  expect(await factsFor('Who looks after my knee?')).toEqual(["The user's physio is Dr Reis"]);
  expect(await factsFor('What should I name my boat?')).toEqual([]);
});
