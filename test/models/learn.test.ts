import { describe, expect, it } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { commit, contentsOf, DAY, failure, note, remember } from '../support/memory.ts';
import { lastOf, scriptedModel } from '../support/model.ts';
import { assistant, converse, toolUse, user } from '../support/sessions.ts';

const facts = (...list) =>
  `Here you are:\n${JSON.stringify({ facts: list.map(([key, content, quote]) => ({ key, content, quote })) })}`;
const LISBON = ['Home city', 'The user lives in Lisbon', 'I moved to Lisbon'];

async function learner(script, { on, review = 'unattended', settings, roles } = {}) {
  const server = await scriptedModel(script, settings);
  const parts = await setUp({ on, config: { ...server.config, roles, memory: { review } } });
  await remember(parts.owner, 'The user lives in Porto', { key: 'home-city' });
  parts.clock.time += DAY;
  return { ...parts, server };
}

describeOnBoth('memory.learn', (on) => {
  it('supersedes a fact by one gated commit that cites its message, and reads no message twice', async () => {
    const { owner, server } = await learner([facts(LISBON)], { on, review: 'required' });
    const id = await converse(owner, [
      user('Good news: I moved to Lisbon!'),
      ...toolUse('c', 'web', 'Fetched page'),
      assistant('Nice'),
    ]);
    const learned = await owner.memory.learn(id);
    expect(lastOf(server.bodies[0])).toContain('home-city: The user lives in Porto');
    expect(lastOf(server.bodies[0])).not.toContain('Fetched page');
    expect(learned).toMatchObject({ status: 'quarantined', role: 'agent', messages: 2 });
    await owner.memory.promote(learned.id);
    expect((await owner.memory.items()).items).toMatchObject([
      { content: LISBON[1], key: 'home-city', provenance: { derivedFrom: [`${id}:1`] } },
    ]);
    expect(await owner.memory.learn(id)).toMatchObject({ status: 'unchanged', messages: 0 });
    expect(server.bodies).toHaveLength(1);
  });
});

describe("a summarizer's bad output", () => {
  it.each([
    ['prose', 'The user moved, I think.', 'no JSON'],
    ['the wrong shape', '{"facts": ["Lisbon"]}', 'facts[0]'],
    ['a reply that was cut off', { text: facts(LISBON), finish: 'length' }, 'cut off'],
    ['an invented quote', facts(['pet', 'The user has a cat', 'I have a cat']), 'no user said'],
    ["the assistant's words", facts(['tram', 'The user likes trams', 'You will like the trams']), 'no user said'],
    ['an invented name', facts(['home-city', 'The user moved to Berlin', 'I moved']), '"Berlin"'],
    ['an invented number', facts(['home-city', 'The user moved to Lisbon in 1999', 'I moved to Lisbon']), '"1999"'],
    ['the old fact again', facts(['home', 'The user lives in Porto', 'I moved to Lisbon']), 'nothing in common'],
  ])('is refused: %s', async (_, reply, why) => {
    const { owner } = await learner([reply]);
    const id = await converse(owner, [user('I moved to Lisbon'), assistant('You will like the trams')]);
    await expect(owner.memory.learn(id)).rejects.toMatchObject(failure('model_error', why));
    expect(await contentsOf(owner)).toEqual(['The user lives in Porto']);
  });
});

it('does not let an old conversation supersede a newer fact', async () => {
  const { owner } = await learner([facts(LISBON)]);
  const id = await converse(owner, [user('I moved to Lisbon', { createdAt: '2020-01-01' })]);
  expect(await owner.memory.learn(id)).toMatchObject({
    status: 'unchanged',
    refused: [{ reason: expect.stringContaining('newer') }],
  });
});

it('reads a long conversation in several packets, and makes one commit', async () => {
  const script = (body) =>
    lastOf(body).includes('I moved to')
      ? facts(LISBON)
      : lastOf(body).includes('I drink tea')
        ? facts(['drink', 'The user drinks tea', 'I drink tea'])
        : facts();
  const { owner, server } = await learner(script, { settings: { contextWindow: 2000 } });
  const id = await converse(owner, [user('I drink tea'), user('Some filler. '.repeat(900)), user('I moved to Lisbon')]);
  expect(await owner.memory.learn(id)).toMatchObject({ status: 'committed', changes: 3 });
  expect(server.bodies.length).toBeGreaterThan(2);
  expect(await contentsOf(owner)).toEqual(['The user drinks tea', LISBON[1]]);
});

it.each([
  ['- Deployed the importer, then fixed the parser', '- Deployed the importer, then', 0],
  ['Once upon a time a dragon slept.', 'the importer', 1],
])('has the summarizer sum up a day, unless it makes things up: %s', async (reply, expected, problems) => {
  const { owner, clock } = await learner([reply], { roles: { summarizer: 'scripted' } });
  await commit(
    owner,
    ...['Deployed the importer', 'Fixed the parser', 'Tested the importer'].map((text) =>
      note(text, { tier: 'episodic' }),
    ),
  );
  clock.time += DAY;
  expect((await owner.jobs.run('summarise')).problems).toHaveLength(problems);
  expect((await owner.memory.items({ tier: 'archival' })).items[0].content).toContain(expected);
});
