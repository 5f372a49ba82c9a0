import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { verifyPack } from '../src/index.ts';
import { MIGRATIONS } from '../src/store/migrations/index.ts';
import { setUp } from './support/docket.ts';
import { contentsOf, FIXTURE_SETTINGS } from './support/formats.mjs';
import { remember } from './support/memory.ts';
import { folderWith } from './support/scratch.ts';

const FIXTURES = 'test/fixtures/formats';
const FORMATS = readdirSync(FIXTURES).filter((name) => name.startsWith('store-'));

it('has a fixture for the current store format', () => {
  expect(FORMATS).toContain(`store-${MIGRATIONS.length}`);
});

it.each(FORMATS)('opens %s intact with its config, verifies its pack, and accepts new writes', async (format) => {
  const read = (name) => readFileSync(`${FIXTURES}/${format}/${name}`);
  const { owner } = await setUp({
    ...FIXTURE_SETTINGS,
    home: folderWith({ 'store.db': gunzipSync(read('store.db.gz')), 'config.yaml': read('config.yaml') }),
  });
  const contents = JSON.parse(read('contents.json'));
  expect(await contentsOf(owner)).toMatchObject(contents);
  expect((await verifyPack(read('pack.json').toString())).ok).toBe(true);
  await remember(owner, 'A later note');
  expect((await owner.ledger.verify({ checkpoint: contents.checkpoint })).ok).toBe(true);
  expect(await owner.jobs.run('audit')).toMatchObject({ status: 'ran' });
});

it('keeps the pins, sources, dates and duplicate detection of facts from a store of format 10', async () => {
  const home = folderWith({ 'store.db': gunzipSync(readFileSync(`${FIXTURES}/facts-10.db.gz`)) });
  const { owner } = await setUp({ ...FIXTURE_SETTINGS, home, clock: () => Date.parse('2030-01-01T09:00:00Z') });
  const textFor = async (summary) => (await owner.context.build({ summary })).text;
  expect(await textFor('Where do I live?')).toMatch(/peanuts.*moved to Porto.*user \(outdated\): I live in Lisbon/s);
  expect(await textFor('What happened yesterday?')).toContain('deploys on Thursdays');
  const repeat = await owner.memory.commit({ edits: [{ op: 'insert', content: 'On Thursdays the team deploys' }] });
  expect(repeat.status).toBe('unchanged');
});
