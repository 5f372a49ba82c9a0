// A process remembers some things from one packet to the next. None of them may hide a change that another has made.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeOnBoth } from './support/databases.ts';
import { setUp } from './support/docket.ts';
import { failure } from './support/memory.ts';
import { scratch } from './support/scratch.ts';
import { bodiesIn, converse, user } from './support/sessions.ts';

describeOnBoth('a later packet', (on) => {
  test.each([
    'body = salt',
    on.name === 'SQLite'
      ? 'commitment = cast(commitment || substr(address, 1, 8) as blob), address = substr(address, 9)'
      : 'commitment = commitment || substr(address, 1, 8), address = substr(address, 9)',
  ])('fails if a text that an earlier packet showed has been changed since: %s', async (change) => {
    const { owner, sql } = await setUp({ on });
    await converse(owner, [user('The walrus eats clams')]);
    expect((await owner.context.build({ summary: 'walrus' })).text).toContain('eats clams');
    await sql(`update payloads set ${change} where id = (select content_id from messages)`);
    await expect(owner.context.build({ summary: 'walrus' })).rejects.toMatchObject(failure('storage_error', 'changed'));
  });

  test('leaves out a text that another process has erased', async () => {
    const { owner, reopen } = await setUp({ on });
    const sessionId = await converse(owner, [user('The walrus eats clams'), user('The walrus naps')]);
    const build = async () => (await owner.context.build({ summary: 'walrus', sessionId })).text;
    expect(await build()).toContain('eats clams');
    await (await reopen()).owner.lineage.erase('message', `${sessionId}:1`);
    expect(await build()).toContain('naps');
    expect(await build()).not.toContain('clams');
  });

  test('is not stopped by damage in an old message that it has no room for', async () => {
    const { owner, sql } = await setUp({ on });
    const turns = Array.from({ length: 400 }, (_, at) => user(`Step ${at} of the long walk along the cold coast`));
    const sessionId = await converse(owner, turns);
    await sql('update payloads set body = salt where id = (select content_id from messages where number = 290)');
    expect((await owner.context.build({ summary: 'Go on', sessionId, maxTokens: 1200 })).text).toContain('Step 399');
  });

  test('follows the policy of a project that its session did not have before', async () => {
    const sent = [];
    const offer = async ({ task }) => {
      sent.push(task.privacy);
      return [];
    };
    const remote = { name: 'remote', needsFinalPolicy: true, offer };
    const { owner, sql } = await setUp({ on, sources: [remote] });
    const project = scratch();
    writeFileSync(join(project, 'docket.yaml'), 'privacy: local_only\n');
    const [sessionId, other] = [await converse(owner, [user('Hello')]), await owner.sessions.create({ project })];
    const build = () => owner.context.build({ summary: 'Go on', sessionId, privacy: 'remote_allowed' });
    await build();
    await sql('update sessions set project = ? where id = ?', other.project, sessionId);
    expect(await build()).toMatchObject({ privacy: 'local_only' });
    expect(sent).toEqual(['remote_allowed', 'local_only']);
  });

  test('is not stopped by the broken config of a project that its session no longer has', async () => {
    const { owner, sql } = await setUp({ on });
    const project = scratch();
    const { id: sessionId } = await owner.sessions.create({ project });
    const build = () => owner.context.build({ summary: 'Go on', sessionId });
    await build();
    writeFileSync(join(project, 'docket.yaml'), 'privacy: [');
    await expect(build()).rejects.toThrow('docket.yaml');
    await sql('update sessions set project = null');
    expect((await build()).task.sessionId).toBe(sessionId);
  });

  test("reads a date in the user's new time zone", async () => {
    const { owner, clock } = await setUp({ on });
    clock.time = Date.parse('2030-03-05T03:00:00Z');
    const session = await converse(owner, [
      user('I ate soup', { createdAt: '2030-03-03T20:00:00Z' }),
      user('I ate pasta', { createdAt: '2030-03-04T20:00:00Z' }),
    ]);
    const yesterday = async () =>
      bodiesIn(await owner.context.build({ summary: 'What did I eat yesterday?' }), 'recalled');
    expect(await yesterday()).toEqual(['I ate pasta']);
    await owner.sessions.append(session, [user('Landed in Seattle', { createdAt: '2030-03-04T18:00:00-08:00' })]);
    expect(await yesterday()).toEqual(['I ate soup']);
  });

  test('for a new task is stored whole, although all its texts are stored already', async () => {
    const { owner } = await setUp({ on });
    const sessionId = await converse(owner, [user('Hello')]);
    for (const taskId of ['one', 'two', 'one']) {
      const packet = await owner.context.build({ summary: 'Hello', sessionId, taskId });
      expect(await owner.context.get(packet.id)).toEqual(packet);
    }
    expect(await owner.ledger.verify()).toMatchObject({ ok: true });
  });
});
