import { copyFileSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readKeys } from '../../src/base/index.ts';
import { verifyPack } from '../../src/index.ts';
import { githubToken } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { cliIn, setUp } from '../support/docket.ts';
import { contentsOf } from '../support/formats.mjs';
import { fullProfile } from '../support/full-profile.ts';
import { failure, found, remember } from '../support/memory.ts';
import { folderWith, repositoryWith, scratch } from '../support/scratch.ts';
import { clientOf, serving, startCommand } from '../support/server.ts';

const envOf = ({ home, database }) => ({ DOCKET_HOME: home, ...(database && { DOCKET_DATABASE_URL: database }) });
const rotate = (world, ...flags) =>
  cliIn(folderWith({})).json(['store', 'rotate-keys', ...flags], { env: envOf(world) });

describeOnBoth('store rotate-keys', (on) => {
  test('keeps everything readable, and old signatures, API keys and placeholders valid', async () => {
    const world = await fullProfile(on);
    const project = repositoryWith({ 'walrus.ts': `export const walrus = '${githubToken()}';` });
    const build = async ({ context }) => (await context.build({ summary: 'Fix walrus.ts', project })).hash;
    const [key, hash] = [await world.keyFor('owner'), await build(world.owner)];
    const { checkpoint, ...before } = await contentsOf(world.owner);
    const oldKeys = readKeys(join(world.home, 'keys.json')).text;

    const { profiles, retiredKeys } = await rotate(world);
    expect([profiles, readKeys(retiredKeys).text]).toEqual([1, oldKeys]);
    const { owner } = await world.reopen();
    const { checkpoint: latest, ...after } = await contentsOf(owner);
    expect(after).toEqual(before);
    expect([latest.root, latest.publicKey === checkpoint.publicKey]).toEqual([checkpoint.root, false]);
    expect(await build(owner)).toBe(hash);
    expect((await verifyPack((await owner.packs.get((await owner.packs.list()).items[0].id)).document)).ok).toBe(true);
    expect((await owner.ledger.verify({ checkpoint })).fault).toBeNull();
    expect((await owner.jobs.run('audit')).problems).toEqual([]);
    const { url } = await startCommand(['serve'], { env: envOf(world) });
    expect((await clientOf(url, key)('GET /v1/ledger')).status).toBe(200);
    await expect(world.reopen({ keys: oldKeys })).rejects.toThrow('other keys');
  });

  test('stops a process that still has the old keys from writing', async () => {
    const world = await serving({ on });
    await remember(world.owner, 'Before');
    await rotate(world);
    expect((await fetch(`${world.url}/readyz`)).status).toBe(503);
    const stale = failure('storage_error', 'rotated');
    await expect(remember(world.owner, 'After')).rejects.toMatchObject(stale);
    await expect(remember(world.docket.as({ profile: 'bo', role: 'owner' }), 'New')).rejects.toMatchObject(stale);
  });
});

test('the next process finishes a rotation that was interrupted before it replaced keys.json', async () => {
  const world = await setUp();
  await remember(world.owner, 'Walrus');
  const output = join(scratch(), 'next.json');
  await rotate(world, '--output', output);
  await expect(world.reopen()).rejects.toThrow('other keys');
  copyFileSync(output, `${output}.copy`);
  renameSync(`${output}.copy`, join(world.home, `keys.pending-${readKeys(output).fingerprint}.json`));
  expect(await found((await world.reopen()).owner, 'walrus')).toEqual(['Walrus']);
  expect(readdirSync(world.home).filter((name) => name.startsWith('keys'))).toEqual([
    'keys.json',
    expect.stringMatching(/^keys\.retired-/),
  ]);
});
