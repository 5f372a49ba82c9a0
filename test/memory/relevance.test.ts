import { expect, it } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { commit, note, remember, webSource } from '../support/memory.ts';
import { assistant, bodiesIn, converse, user } from '../support/sessions.ts';

describeOnBoth('pinned items', (on) => {
  it('are in every packet, within their own budget, with safety items first', async () => {
    const { owner } = await setUp({ on, config: { memory: { pinnedTokens: 70 } } });
    await remember(owner, 'Ana is allergic to peanuts', { key: 'allergy', pinned: true });
    await remember(owner, 'Ana is allergic to all nuts', { key: 'allergy', tags: ['safety'] });
    await commit(
      owner,
      ...['tea', 'jazz', 'chess'].map((liked) => note(`Ana likes ${liked}`, { pinned: true })),
      note('Ana takes lithium'),
    );
    const packet = await owner.context.build({ summary: 'Recipe for satay sauce' });
    expect(bodiesIn(packet, 'memory.pinned')).toEqual(['Ana is allergic to all nuts', 'Ana likes chess']);
    expect(packet.receipt.notes).toEqual([expect.stringContaining('2 pinned items did not fit')]);
    expect(packet.text).not.toContain('lithium');
    expect(bodiesIn(await owner.context.build({ summary: 'tea or chess' }), 'memory')).toEqual(['Ana likes tea']);
    expect((await owner.context.build({ summary: 'hi', maxTokens: 20 })).items).toEqual([]);
  });
});

it("quarantines an unattended agent's pinned item after the agent has read a page", async () => {
  const { agent } = await setUp({ sources: [webSource], config: { memory: { review: 'unattended' } } });
  await agent.context.build({ summary: 'browse' });
  expect((await commit(agent, note('Ana banks with Acme', { pinned: true }))).status).toBe('quarantined');
});

it('recalls nothing for greetings and unrelated questions, and the current facts for a question about the user', async () => {
  const { owner } = await setUp();
  await converse(owner, [
    user('hi'),
    assistant('Hello! How are you?'),
    user('Good morning, I have 2 kids'),
    assistant('Thanks, great'),
  ]);
  await converse(owner, [user('Always answer in French.'), user('We raised some capital for the water company')]);
  await commit(
    owner,
    note('Ana works at Capital One'),
    note('Ana has 2 kids'),
    note('Ana rode a bike', { validUntil: '2029-01-01' }),
  );
  const recalled = async (summary) => {
    const packet = await owner.context.build({ summary });
    return [...bodiesIn(packet, 'memory'), ...bodiesIn(packet, 'recalled')];
  };
  for (const summary of [
    'hi',
    'Good morning!',
    'thanks, that’s great',
    'How are you today?',
    'What is 2+2?',
    'What is the capital of France?',
    'At which temperature does water boil?',
  ])
    expect(await recalled(summary), summary).toEqual([]);
  expect((await recalled('What do you know about me?')).sort()).toEqual(['Ana has 2 kids', 'Ana works at Capital One']);
  expect(await recalled('Who is my employer?')).toEqual(['Ana works at Capital One']);
  expect(await recalled('Suggest a game for my kids')).toContain('Always answer in French.');
});

it.each([
  ['Remember: the team deploys on Thursdays', 'unchanged'],
  ['Please note that the team deploys on Thursdays.', 'unchanged'],
  ['On Thursdays the team deploys', 'unchanged'],
  ['On Thursdays, the team deploys!', 'unchanged'],
  ['The team never deploys on Thursdays', 'committed'],
  ['The team deploys on Tuesdays', 'committed'],
  ['Bo manages Ana', 'committed'],
  ['Ana moved from Porto to Lisbon', 'committed'],
])('duplicate detection gives %j the status %s', async (content, status) => {
  const { owner } = await setUp();
  await commit(
    owner,
    ...['The team deploys on Thursdays', 'Ana manages Bo', 'Ana moved from Lisbon to Porto'].map((text) => note(text)),
  );
  expect((await commit(owner, note(content))).status).toBe(status);
});
