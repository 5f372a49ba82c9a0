import { generateText, wrapLanguageModel } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { expect, test } from 'vitest';
import { PROFILE_TABLES } from '../../src/ledger/index.ts';
import { docketMiddleware } from '../../src/surfaces/ai-sdk/index.ts';
import { describeOnBoth, sqlite } from '../support/databases.ts';
import { bytesUnder, setUp } from '../support/docket.ts';
import { failure, remember } from '../support/memory.ts';
import { converse, user } from '../support/sessions.ts';

/** Opens a Docket whose builds run `meanwhile` after the other sources have read, and before the packet is recorded. */
async function interrupted(on, options = {}) {
  const hooks = { meanwhile: async () => {} };
  const last = { name: 'last', needsFinalPolicy: true, offer: () => hooks.meanwhile().then(() => []) };
  const world = await setUp({ on, sources: [last], ...options });
  const once = (work) => {
    hooks.meanwhile = async () => {
      hooks.meanwhile = async () => {};
      await work();
    };
  };
  return { ...world, hooks, once, other: (await world.reopen({ sources: [] })).docket };
}

describeOnBoth('an erasure while a packet is built', (on) => {
  test.each(['message', 'item', 'profile'])('keeps the erased %s out of that packet', async (kind) => {
    const { owner, other, once } = await interrupted(on);
    const text = 'My boat is called Quokka';
    const id = kind === 'item' ? await remember(owner, text) : `${await converse(owner, [user(text)])}:1`;
    const build = () => owner.context.build({ summary: 'What is my boat called?' });
    expect((await build()).text).toContain('Quokka');
    once(() => other.as({ profile: 'ana', role: 'owner' }).lineage.erase(kind, kind === 'profile' ? 'ana' : id));
    const packet = await build();
    expect(packet.text).not.toContain('Quokka');
    expect(await owner.context.get(packet.id)).toEqual(packet);
  });

  test('keeps an inherited item out of that packet', async () => {
    const { owner, other, once } = await interrupted(on, { config: { memory: { inherit: { ana: 'team' } } } });
    const team = other.as({ profile: 'team', role: 'owner' });
    const id = await remember(team, 'The boat is called Quokka');
    const build = async () => (await owner.context.build({ summary: 'What is the boat called?' })).text;
    expect(await build()).toContain('Quokka');
    once(() => team.lineage.erase('item', id));
    expect(await build()).not.toContain('Quokka');
  });

  test('reaches the profiles whose first packet is built while it runs', async () => {
    const { owner, docket } = await setUp({ on, config: { memory: { inherit: { 'user/*': 'ana' } } } });
    const id = await remember(owner, 'The boat is called Quokka');
    const heirs = [];
    const signUp = async () => {
      const heir = docket.as({ profile: `user/${heirs.length}`, role: 'owner' });
      heirs.push(heir);
      await heir.context.build({ summary: 'What is the boat called?' });
    };
    for (let count = 0; count < 10; count++) await signUp();
    let isErased = false;
    const signUpMeanwhile = async () => {
      while (!isErased) await signUp();
    };
    const erase = () =>
      owner.lineage.erase('item', id).finally(() => {
        isErased = true;
      });
    await Promise.all([erase(), signUpMeanwhile(), signUpMeanwhile()]);
    const texts = heirs.map(({ context }) =>
      context.get('last').then(
        ({ text }) => text,
        ({ code }) => code,
      ),
    );
    expect((await Promise.all(texts)).filter((text) => text.includes('Quokka'))).toEqual([]);
    expect(heirs.length).toBeGreaterThan(12);
    expect((await heirs.at(-1).ledger.verify()).ok).toBe(true);
  });

  test('a restore that loses texts which the packet has read leaves the packet readable', async () => {
    const { owner, other, sql, once } = await interrupted(on);
    await remember(owner, 'My boat is blue');
    for (const table of PROFILE_TABLES) await sql(`create table saved_${table} as select * from ${table}`);
    await remember(owner, 'My boat is called Quokka');
    once(async () => {
      for (const table of PROFILE_TABLES) {
        await sql(`delete from ${table}`);
        await sql(`insert into ${table} select * from saved_${table}`);
      }
      await remember(other.as({ profile: 'ana', role: 'owner' }), 'This text takes the lost id');
    });
    const packet = await owner.context.build({ summary: 'What is my boat called?' });
    expect(packet.text).toContain('Quokka');
    expect(await owner.context.get(packet.id)).toEqual(packet);
  });

  test('fails the build, and says why, if it happens on every attempt', async () => {
    const { owner, other, hooks } = await interrupted(on);
    const eraser = other.as({ profile: 'ana', role: 'owner' });
    hooks.meanwhile = async () => eraser.lineage.erase('item', await remember(eraser, 'A passing note'));
    await expect(owner.context.build({ summary: 'Anything' })).rejects.toMatchObject(failure('conflict', 'erased'));
    expect((await owner.context.list()).items).toEqual([]);
  });
});

test('the middleware sends and stores no memory that was erased just after it was retrieved', async () => {
  const { owner, clock, once, home } = await interrupted(sqlite);
  const id = await remember(owner, 'My boat is called Quokka');
  const { now } = clock;
  const erasures = [];
  // The clock is next read when the memory's packet is recorded, so the erasure queues between that write and the request's.
  once(() => {
    clock.now = () => {
      clock.now = now;
      erasures.push(owner.lineage.erase('item', id));
      return now();
    };
  });
  const inner = new MockLanguageModelV3();
  const model = wrapLanguageModel({ model: inner, middleware: docketMiddleware(owner) });
  await expect(generateText({ model, prompt: 'What is my boat called?', maxRetries: 0 })).rejects.toThrow('was erased');
  await Promise.all(erasures);
  expect(inner.doGenerateCalls).toEqual([]);
  expect(bytesUnder(home).includes('Quokka')).toBe(false);
});
