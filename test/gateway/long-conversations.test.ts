import fc from 'fast-check';
import { expect, it } from 'vitest';
import { githubToken } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { gatewayTo } from '../support/gateway.ts';
import { scriptedModel } from '../support/model.ts';
import { writeFiles } from '../support/scratch.ts';
import { clientOf, serving, startCommand } from '../support/server.ts';
import { assistant, user } from '../support/sessions.ts';

const CHAT = '/v1/chat/completions';

const prose = (count, length) =>
  fc
    .sample(fc.lorem({ maxCount: 1 }), { seed: length, numRuns: count * length * 0.25 })
    .join(' ')
    .match(new RegExp(`.{${length}}`, 'g'))
    .slice(0, count);

it('keeps 200 turns in one session, and grows the store by less than 2.4 times their history', async () => {
  const replies = prose(200, 400);
  const { post, owner, sql, settle } = await gatewayTo((_, count) => replies[count - 1]);
  const storeSize = async () =>
    (await sql('select page_count * page_size as bytes from pragma_page_count, pragma_page_size'))[0].bytes;
  const emptySize = await storeSize();
  const messages = [];
  for (const [turn, text] of prose(200, 1600).entries()) {
    await post(CHAT, { messages: [...messages, user(text)] });
    messages.push(user(text), assistant(replies[turn]));
  }
  await settle();

  expect((await owner.sessions.list()).items).toMatchObject([{ messages: 400 }]);
  expect(((await storeSize()) - emptySize) / JSON.stringify(messages).length).toBeLessThan(2.4);
  expect((await owner.ledger.verify()).ok).toBe(true);
});

it.each([0, 3, 7])('scans message %i of a known history again when only its bytes differ', async (changed) => {
  const { post, upstream } = await gatewayTo(['Noted']);
  const token = githubToken();
  const historyWith = (word) =>
    prose(8, 1000).map((text, at) => (at % 2 ? assistant : user)(at === changed ? `${text} ${word}` : text));
  await post(CHAT, { messages: historyWith('x'.repeat(token.length)) });
  await post(CHAT, { messages: [...historyWith(token), user('More')] });

  const sent = upstream.requests[1].body.replace(/\[REDACTED:[^\]]+\]/, 'MASKED');
  expect(sent).toBe(JSON.stringify({ messages: [...historyWith('MASKED'), user('More')] }));
});

describeOnBoth('two replicas', (on) => {
  it('store each message once when the turns of conversations alternate between them', async () => {
    const config = { models: { own: (await scriptedModel((_, count) => `Reply ${count}`)).model } };
    const { url, home, database, keyFor, owner } = await serving({ on, config });
    writeFiles(home, { 'config.yaml': JSON.stringify(config) });
    const other = await startCommand(['serve', '--no-jobs', '--home', home], {
      env: { DOCKET_DATABASE_URL: database },
    });
    const headers = { 'docket-key': await keyFor('agent') };
    const converse = async (topic) => {
      const messages = [];
      for (const replica of Array(3).fill([url, other.url]).flat()) {
        messages.push(user(`More on ${topic}`));
        const { body } = await clientOf(replica)(`POST /gateway/own${CHAT}`, { messages }, headers);
        messages.push(body.choices[0].message);
      }
    };
    await Promise.all([...'abcdefgh'].map(converse));
    expect((await owner.sessions.list()).items.map(({ messages }) => messages)).toEqual(Array(8).fill(12));
  });
});
