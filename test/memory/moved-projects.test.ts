import { cpSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { contentsOf, failure, remember } from '../support/memory.ts';
import { commitAll, git, scratch, writeFiles } from '../support/scratch.ts';
import { converse, user } from '../support/sessions.ts';

async function shopWithMemory(options) {
  const parts = await setUp(options);
  const parent = scratch();
  const at = (name) => join(parent, name);
  writeFiles(at('shop'), { 'src/a.ts': '' });
  git(at('shop'), 'init');
  commitAll(at('shop'));
  await remember(parts.owner, 'Deploys use rsync', { namespace: `project:${at('shop')}`, key: 'deploys' });
  const sessionId = await converse(parts.owner, [user('Deploys happen on Friday')], { project: at('shop') });
  const packetIn = (name, client = parts.owner) => client.context.build({ summary: 'deploys', project: at(name) });
  const knownIn = async (name, client) =>
    (await packetIn(name, client)).text.match(/rsync|Friday|Docker/g)?.sort() ?? [];
  return { ...parts, at, sessionId, packetIn, knownIn };
}

const ALL = ['Friday', 'rsync'];

test('memory, sessions and policy follow a renamed repository, including its work trees', async () => {
  const { owner, at, knownIn, sessionId } = await shopWithMemory();
  renameSync(at('shop'), at('store'));
  git(at('store'), 'worktree', 'add', at('branch'));
  expect([await knownIn('branch'), await knownIn('store/src')]).toEqual([ALL, ALL]);
  await remember(owner, 'Deploys use Docker', { namespace: `project:${at('store')}`, key: 'deploys' });
  expect(await contentsOf(owner, { namespace: `project:${at('branch')}` })).toEqual(['Deploys use Docker']);
  expect(await owner.projects.list()).toEqual([{ identity: at('shop'), folder: at('store'), items: 1, sessions: 1 }]);

  writeFiles(at('store'), { 'docket.yaml': 'privacy: local_only' });
  expect((await owner.context.build({ summary: 'deploys', sessionId, privacy: 'remote_allowed' })).privacy).toBe(
    'local_only',
  );
});

test("no other repository can claim a project's memory and sessions", async () => {
  const { owner, at, knownIn, packetIn } = await shopWithMemory();
  git(at('shop'), 'worktree', 'add', at('branch'));
  git(at('shop'), 'clone', '.', at('clone'));
  cpSync(at('shop'), at('copy'), { recursive: true });
  cpSync(at('branch'), at('pointer'), { recursive: true });
  mkdirSync(at('link'));
  symlinkSync(at('shop/.git'), at('link/.git'));
  for (const name of ['clone', 'copy', 'pointer', 'link']) expect([name, await knownIn(name)]).toEqual([name, []]);
  expect((await packetIn('pointer')).receipt.notes.join()).toContain('git worktree repair');
  await expect(owner.projects.adopt(at('shop'), { project: at('clone') })).rejects.toMatchObject(
    failure('conflict', 'still there'),
  );

  renameSync(at('shop'), at('store'));
  mkdirSync(at('shop'));
  expect(await knownIn('shop')).toEqual([]);
  git(at('store'), 'clone', '.', at('shop'));
  await remember(owner, 'Deploys use Docker', { namespace: `project:${at('shop')}`, key: 'deploys' });
  expect([await knownIn('shop'), await knownIn('store')]).toEqual([['Docker'], ALL]);
});

describeOnBoth('a project that was known only by its path', (on) => {
  test('keeps its memory, which is reported and can be adopted if the folder moved before Docket saw it', async () => {
    // Version 0.1.0 stored the same rows, and no record of the repository.
    const { reopen, at, knownIn, packetIn } = await shopWithMemory({ on, config: { identifyProjectsBy: 'path' } });
    const { owner, agent } = await reopen({ config: {} });
    renameSync(at('shop'), at('store'));
    expect((await packetIn('store', owner)).receipt.notes.join()).toContain(`docket project adopt "${at('shop')}"`);
    await remember(owner, 'Deploys use Docker', { namespace: `project:${at('store')}` });

    await expect(agent.projects.adopt(at('shop'), { project: at('store') })).rejects.toMatchObject(
      failure('forbidden'),
    );
    await owner.projects.adopt(at('shop'), { project: at('store') });
    renameSync(at('store'), at('market'));
    expect(await knownIn('market', owner)).toEqual(['Docker', ...ALL]);
    expect((await packetIn('market', owner)).receipt.notes.join()).not.toContain('adopt');
  });
});

test('a fresh clone at the same path gets only a note about the memory, unless the operator has registered that path', async () => {
  const { reopen, at, knownIn, packetIn } = await shopWithMemory();
  git(at('shop'), 'clone', '.', at('fresh'));
  rmSync(at('shop'), { recursive: true });
  renameSync(at('fresh'), at('shop'));
  const served = await reopen({ config: { server: { projects: { shop: { path: at('shop'), profiles: 'ana' } } } } });
  expect(await knownIn('shop', served.owner)).toEqual(ALL);
  expect((await packetIn('shop')).receipt.notes.join()).toContain(
    '1 item and 1 session belong to a project that is no longer',
  );
});
