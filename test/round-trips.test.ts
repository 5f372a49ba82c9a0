import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { githubToken } from './support/credentials.ts';
import { HAS_CITUS, POSTGRES_URL, postgres } from './support/databases.ts';
import { setUp } from './support/docket.ts';
import { commit, note, remember } from './support/memory.ts';
import { folderWith } from './support/scratch.ts';
import { serving } from './support/server.ts';
import { assistant, converse, user } from './support/sessions.ts';

const BACKEND_KEY_DATA = Buffer.from('K\0\0\0\x0c');

/** Reaches PostgreSQL through a relay that counts each time Docket sends after the server's last answer. */
function relayed({ hidesProcessId = false } = {}) {
  const seen = { trips: 0, sent: '' };
  const create = async () => {
    const created = await postgres.create();
    const url = new URL(created.database);
    const { port, hostname } = url;
    const relay = createServer((client) => {
      const server = connect({ port: Number(port), host: hostname, noDelay: true });
      let isAnswered = true;
      client.setNoDelay().on('data', (bytes) => {
        seen.sent += bytes.toString('latin1');
        // The end of a read is sent without waiting for an answer, if nothing follows it soon.
        if (isAnswered && bytes.toString('latin1', 5) !== 'rollback\0') seen.trips++;
        isAnswered = bytes.toString('latin1', 5) === 'rollback\0';
        server.write(bytes);
      });
      server.on('data', (bytes) => {
        const key = hidesProcessId ? bytes.indexOf(BACKEND_KEY_DATA) : -1;
        if (key >= 0) bytes.writeInt32BE(1, key + BACKEND_KEY_DATA.length);
        isAnswered = true;
        client.write(bytes);
      });
      for (const socket of [client, server])
        socket.on('error', () => {}).on('close', () => [client.end(), server.end()]);
    }).listen(0, '127.0.0.1');
    await once(relay, 'listening');
    onTestFinished(() => void relay.close());
    url.host = `127.0.0.1:${relay.address().port}`;
    return { ...created, database: url.href };
  };
  return { create, seen };
}

/** Fills a profile as some weeks of use do: a conversation, facts that were learned from it and changed, and a document. */
async function liveIn(owner, turns) {
  const exchange = (_, at) => [
    user(`The walrus ate ${at} clams on the ice`),
    assistant(`Noted, that makes ${at} of them`, { name: 'keeper' }),
  ];
  const session = await converse(owner, Array.from({ length: turns }, exchange).flat());
  await converse(owner, [user('Always answer in one line'), user('The walrus sleeps'), assistant('It does')]);
  await commit(owner, ...Array.from({ length: turns }, (_, at) => note(`The walrus has friend number ${at}`)));
  await remember(owner, 'The walrus eats at noon', { derivedFrom: [`${session}:1`] });
  const older = await remember(owner, 'The seal lives in Oslo', { derivedFrom: [`${session}:3`] });
  await remember(owner, 'The seal lives in Porto', { supersedes: older });
  await owner.documents.add({ name: 'walrus.md', content: '# Walrus\n\nThe walrus likes clams and cold water.' });
  return session;
}

/** Starts a server behind the relay, and returns a function that counts the round trips of a request. */
async function counting(role, turns, config = {}) {
  const on = relayed();
  const { docket, owner, as } = await serving({ on, config });
  const session = await liveIn(owner, turns);
  const ask = await as(role);
  const tripsOf = async (line, bodyOf, prepare) => {
    const counts = [];
    for (const word of ['clams', 'Lisbon', 'router', 'invoice']) {
      await prepare?.(word);
      const before = on.seen.trips;
      expect((await ask(line, bodyOf(word))).status).toBe(201);
      counts.push(on.seen.trips - before);
    }
    // The first request also loads the key's profile, and any may have to open a connection.
    return Math.min(...counts.slice(1));
  };
  return { docket, owner, session, tripsOf, ask };
}

describe.skipIf(!POSTGRES_URL)('on PostgreSQL', () => {
  // Citus answers a pipeline in pieces, and the relay would count each piece as a trip.
  describe.skipIf(HAS_CITUS)('the round trips of a request, with the check of its key', () => {
    test.each(['owner', 'agent'])("an %s's append and commit", async (role) => {
      const { session, tripsOf } = await counting(role, 5);
      expect({
        append: await tripsOf(`POST /v1/sessions/${session}/messages`, (word) => ({ messages: [user(word)] })),
        commit: await tripsOf('POST /v1/memory/commits', (word) => ({ edits: [note(`The walrus likes ${word}`)] })),
      }).toEqual({ append: 3, commit: 3 });
    });

    test.each(['owner', 'agent'])("an %s's appends in an agent's turn", async (role) => {
      const { owner, session, tripsOf, ask } = await counting(role, 5);
      const packet = await owner.context.build({ summary: 'The walrus' });
      const usedSources = [{ type: 'packet', id: packet.id }];
      const line = `POST /v1/sessions/${session}/messages`;
      const call = (word) => ({
        messages: [assistant('', { toolCalls: [{ id: word, name: 'search', arguments: '{}' }] })],
      });
      const result = (word) => ({ messages: [{ role: 'tool', toolCallId: word, content: `Found ${word}` }] });
      expect({
        withKey: await tripsOf(line, (word) => ({ messages: [user(word)], idempotencyKey: word })),
        withSecret: await tripsOf(line, (word) => ({ messages: [user(`${word} ${githubToken()}`)] })),
        toolCall: await tripsOf(line, call),
        toolResult: await tripsOf(line, result, (word) => ask(line, call(word))),
        shortReply: await tripsOf(
          line,
          (word) => ({ messages: [assistant(`Yes, ${word}`)] }),
          (word) => ask(line, { messages: [user(`${word}?`)] }),
        ),
        callAndResult: await tripsOf(line, (word) => ({
          messages: [call(`${word}2`), result(`${word}2`)].flatMap(({ messages }) => messages),
        })),
        citing: await tripsOf(line, (word) => ({ messages: [assistant(word, { name: word, usedSources })] })),
      }).toEqual({ withKey: 3, withSecret: 3, toolCall: 3, toolResult: 3, shortReply: 3, callAndResult: 3, citing: 3 });
    });

    test('commits that change memory', async () => {
      const { owner, session, tripsOf } = await counting('owner', 5);
      const ids = {};
      const create = async (word, fields) =>
        Object.assign(ids, { [word]: await remember(owner, `${word} ${Math.random()}`, fields) });
      const edit = (of, before) => tripsOf('POST /v1/memory/commits', (word) => ({ edits: [of(word)] }), before);
      expect({
        keyed: await edit((word) => note(`The walrus wants ${word}`, { key: word })),
        sameKey: await edit((word) => note(`The walrus hates ${word}`, { key: word })),
        derived: await edit((word) => note(`The walrus sees ${word}`, { derivedFrom: [`${session}:1`] })),
        replace: await edit((word) => ({ op: 'replace', item: ids[word], content: `No ${word}` }), create),
        replaceKeyed: await edit(
          (word) => ({ op: 'replace', item: ids[word], content: `Never ${word}` }),
          (word) => create(word, { key: `${word}-key` }),
        ),
        delete: await edit((word) => ({ op: 'delete', item: ids[word] }), create),
        block: await edit((word) => ({ op: 'replace', block: 'human', content: word })),
      }).toEqual({ keyed: 3, sameKey: 4, derived: 4, replace: 4, replaceKeyed: 4, delete: 4, block: 4 });
    });

    test('the first append to each of several profiles that the server has not seen', async () => {
      const on = relayed();
      const { docket, as } = await serving({ on });
      const ask = await as('owner', { prefix: 'user/' });
      const counts = [];
      for (const profile of ['user/a', 'user/b', 'user/c', 'user/d']) {
        const { id } = await docket.as({ profile, role: 'owner' }).sessions.create();
        const [body, before] = [{ messages: [user('Hello')] }, on.seen.trips];
        expect((await ask(`POST /v1/sessions/${id}/messages`, body, { 'docket-profile': profile })).status).toBe(201);
        counts.push(on.seen.trips - before);
      }
      expect(Math.min(...counts)).toBe(3);
    });

    // Among 490 turns the matches are too many to read at once, so their keys are read first. The seal has few matches.
    test.each([
      ['owner', 5, 7],
      ['agent', 5, 7],
      ['owner', 490, 8],
    ])("an %s's packet over %i turns and items", async (role, turns, usual) => {
      const { session, tripsOf, ask } = await counting(role, turns);
      const packet = (bodyOf, before) => tripsOf('POST /v1/packets', bodyOf, before);
      const question = (word) => `Has the walrus had ${word}?`;
      const append = (word) => ask(`POST /v1/sessions/${session}/messages`, { messages: [user(question(word))] });
      expect({
        plain: await packet((word) => ({ summary: `Does the walrus like ${word}?` })),
        forLastMessage: await packet((word) => ({ summary: question(word), sessionId: session }), append),
        withDate: await packet((word) => ({ summary: `Did my walrus eat ${word} today?` })),
        sameAgain: await packet(() => ({ summary: 'Does the walrus like ice?' })),
        withChangedFact: await packet((word) => ({ summary: `Is the seal in Oslo for ${word}?` })),
        withEarlierFact: await packet((word) => ({ summary: `Where did my seal live before ${word}?` })),
      }).toEqual({
        plain: usual,
        forLastMessage: usual,
        withDate: usual,
        sameAgain: usual,
        withChangedFact: 7,
        withEarlierFact: 7,
      });
    });

    test('a packet for a session that has a project', async () => {
      const { owner, tripsOf } = await counting('owner', 5);
      const { id } = await owner.sessions.create({ project: folderWith({ 'docket.yaml': 'privacy: local_only' }) });
      await owner.sessions.append(id, [user('The walrus is hungry')]);
      const question = (word) => ({ summary: `Has the walrus had ${word}?`, sessionId: id });
      expect(await tripsOf('POST /v1/packets', question)).toBe(7);
    });

    test('a packet with inherited memory and documents', async () => {
      const { docket, tripsOf } = await counting('owner', 5, { memory: { inherit: { ana: 'team' } } });
      await liveIn(docket.as({ profile: 'team', role: 'owner' }), 5);
      expect(await tripsOf('POST /v1/packets', (word) => ({ summary: `Does the walrus like ${word}?` }))).toBe(8);
    });
  });

  test.skipIf(HAS_CITUS)(
    'profiles that work at the same time share trips, and get only their own results',
    async () => {
      const on = relayed();
      const { docket } = await setUp({ on });
      const users = [];
      for (const profile of ['ana', 'bo', 'cy', 'di', 'ed', 'flo', 'gus', 'hal']) {
        const client = docket.as({ profile, role: 'owner' });
        users.push({ profile, client, session: await converse(client, [user('Hello')]) });
      }
      const before = on.seen.trips;
      const packets = await Promise.all(
        users.map(async ({ profile, client, session }) => {
          await client.sessions.append(session, [user(`My walrus is called ${profile}-walrus`)]);
          await commit(client, note(`The walrus eats ${profile}-clams`));
          return client.context.build({ summary: 'Tell me about the walrus' });
        }),
      );
      // One after the other, they would take ten trips each.
      expect(on.seen.trips - before).toBeLessThan(users.length * 5);
      for (const [at, { profile, client }] of users.entries()) {
        expect(packets[at].text.match(/\w+-(walrus|clams)/g).sort()).toEqual([`${profile}-clams`, `${profile}-walrus`]);
        expect(await client.context.get(packets[at].id)).toEqual(packets[at]);
        expect(await client.ledger.verify()).toMatchObject({ ok: true, size: 5 });
      }
    },
  );

  test.each([true, false])('statements are prepared only without a pooler in between: %s', async (isDirect) => {
    const on = relayed({ hidesProcessId: !isDirect });
    await converse((await setUp({ on })).owner, [user('Hello')]);
    expect(/docket_\d/.test(on.seen.sent)).toBe(isDirect);
  });

  test('a write that was held back and then fails takes its whole transaction along, and names the cause', async () => {
    const { owner, sql } = await setUp({ on: postgres });
    const session = await converse(owner, [user('One')]);
    await sql('alter table messages add constraint only_one check (number = 1)');
    await expect(owner.sessions.append(session, [user('Two')])).rejects.toThrow('only_one');
    expect(await owner.ledger.verify()).toMatchObject({ ok: true, size: 2 });
    await sql('alter table messages drop constraint only_one');
    expect(await owner.sessions.append(session, [user('Two')])).toMatchObject([{ seq: 2 }]);
  });
});
