import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { bytesUnder, cliIn, setUp } from '../support/docket.ts';
import { docxOf } from '../support/documents.mjs';
import { folderWith, scratch, writeFiles } from '../support/scratch.ts';
import { describeWithVectors, scriptedEndpoint } from '../support/semantic.ts';
import { serving } from '../support/server.ts';

const policy = (days) => ({
  name: 'policy.md',
  content: `# Refunds\nMoney is returned within ${days} days.\n\n# Shipping\nParcels leave from Zaragoza.\n`,
});
const ask = (client, summary = 'How long do refunds take?', more = {}) => client.context.build({ summary, ...more });
const namesIn = (list) => list.map(({ name }) => name);

async function expectSound(owner) {
  expect(await owner.jobs.run('audit')).toMatchObject({ status: 'ran' });
}

describeOnBoth('documents', (on) => {
  it('are cited, replaced by name and removed, while earlier packets keep what they held', async () => {
    const { owner, agent, sql } = await setUp({ on });
    const { id } = await owner.documents.add(policy(30));
    const first = await ask(agent);
    expect(first.text).toContain('## policy.md · Refunds\n```\nMoney is returned within 30 days.');
    expect(first.items).toMatchObject([{ kind: 'document', id, version: 1, name: 'policy.md', heading: 'Refunds' }]);
    expect(first.trust).toBe('external');
    for (const summary of ['Thanks!', 'What is the capital of France?'])
      expect((await ask(owner, summary)).items).toEqual([]);
    expect((await ask(owner, undefined, { documents: false })).items).toEqual([]);

    expect(await owner.documents.add(policy(30))).toMatchObject({ id, version: 1, created: false });
    expect(await owner.documents.add(policy(14))).toMatchObject({ id, version: 2, created: true });
    expect((await ask(owner)).text.match(/\d+ days/g)).toEqual(['14 days']);
    expect((await owner.context.get(first.id)).text).toBe(first.text);
    const totals = ['policy.md', id.slice(0, 8), 'document:policy.md@1'].map((target) => owner.lineage.impact(target));
    expect((await Promise.all(totals)).map(({ total }) => total)).toEqual([2, 2, 1]);
    await expect(agent.documents.add(policy(99))).rejects.toMatchObject({ code: 'forbidden' });

    await owner.documents.remove(id);
    expect([(await ask(owner)).items, (await owner.documents.list()).items]).toEqual([[], []]);
    expect(namesIn((await owner.documents.list({ removed: true })).items)).toEqual(['policy.md']);
    await expectSound(owner);
    expect(await owner.documents.add(policy(14))).toMatchObject({ id, version: 3 });
    await expectSound(owner);
    await sql("update documents set trust = 'owner'");
    expect((await owner.jobs.run('audit')).problems).toContainEqual(
      expect.stringContaining(`${id} differs from ledger`),
    );
  });

  it("are inherited, and erased with every version and the inheriting profiles' packets", async () => {
    const { owner, docket, home } = await setUp({ on, config: { memory: { inherit: { 'user/*': 'ana' } } } });
    const [heir, other, stranger] = ['user/1', 'user/2', 'bo'].map((profile) => docket.as({ profile, role: 'owner' }));
    await owner.documents.add(policy(30));
    const { id } = await owner.documents.add(policy(14));
    await owner.documents.add({ name: 'depot.md', content: '# Shipping\nParcels leave from Zaragoza.' });
    await other.documents.add(policy(60));
    const held = await ask(heir);
    expect(held.items).toMatchObject([{ id, profile: 'ana', reason: expect.stringContaining('inherited from ana') }]);
    expect((await heir.lineage.impact(id)).total).toBe(1);
    expect((await ask(other)).text.match(/\d+ days/g)).toEqual(['60 days']);
    expect((await ask(stranger)).items).toEqual([]);
    await other.lineage.erase('profile', 'user/2');
    const starved = await ask(owner, undefined, { maxItems: 0 });

    expect((await owner.memory.forget({ about: 'money' })).documents).toEqual([{ id, name: 'policy.md' }]);
    expect((await ask(owner)).text).toContain('14 days');
    expect(await owner.lineage.erase('document', 'policy.md')).toMatchObject({ documents: [id], packets: 2 });
    await expect(heir.context.get(held.id)).rejects.toMatchObject({ code: 'erased' });
    expect((await owner.context.get(starved.id)).receipt.excluded).toMatchObject([{ id, reason: 'item_limit' }]);
    const stored = bytesUnder(home);
    expect(['Money is returned', 'policy.md'].filter((text) => stored.includes(text))).toEqual([]);
    expect(await owner.documents.search('parcels')).toMatchObject([
      { name: 'depot.md', text: 'Parcels leave from Zaragoza.' },
    ]);
    await expectSound(owner);
  });

  it('are synced from a folder under its rules, and a bad file does not stop the sync', async () => {
    const { owner, agent } = await setUp({ on });
    const path = folderWith({
      'docket.yaml': 'forbidden: [vault.md]\nlocalOnly: [hr/]\nredaction: { values: [Bluebird] }',
      'a.md': 'Project Bluebird ships kettles.',
      'bad.md': Buffer.from([0, 1, 0, 0, 2]),
      'gone.txt': 'Toasters are sold out.',
      'hr/pay.md': 'The salary of a kettle maker.',
      'vault.md': 'Kettle blueprints.',
    });
    const first = await owner.documents.sync({ path, name: 'kb' });
    expect(namesIn(first.added)).toEqual(['kb/a.md', 'kb/gone.txt', 'kb/hr/pay.md']);
    expect(first.failed).toMatchObject([{ name: 'kb/bad.md', reason: 'unsupported' }]);
    expect(first.skipped).toMatchObject([
      { name: 'kb/docket.yaml' },
      { name: 'kb/vault.md', reason: 'forbidden_path' },
    ]);
    await expect(owner.documents.add({ path: join(path, 'vault.md') })).rejects.toMatchObject({ code: 'forbidden' });
    await expect(owner.documents.sync({ path: scratch(), name: 'kb' })).rejects.toMatchObject({ code: 'conflict' });
    expect((await ask(owner, 'kettle')).text).not.toMatch(/Bluebird|salary|pay\.md/);
    expect((await ask(owner, 'kettle', { local: true })).text).toContain('salary');
    expect(namesIn(await agent.documents.search('kettle'))).toEqual(['kb/a.md']);
    await expect(agent.documents.passages('kb/hr/pay.md')).rejects.toMatchObject({ code: 'forbidden' });

    writeFiles(path, { 'a.md': 'We ship teapots.', 'bad.md': 'Mended.' });
    rmSync(join(path, 'gone.txt'));
    await owner.lineage.erase('document', 'kb/hr/pay.md');
    expect((await owner.jobs.run('documents')).summary).toBe('1 document added, 1 updated, 1 removed');
    expect(namesIn((await owner.documents.list()).items).sort()).toEqual(['kb/a.md', 'kb/bad.md']);

    const moved = join(scratch(), 'moved');
    renameSync(path, moved);
    expect(await owner.documents.sync()).toMatchObject({ removed: [], failed: [{ name: 'kb/', reason: 'not_found' }] });
    expect(await owner.documents.sync({ path: moved, name: 'kb' })).toMatchObject({ added: [], unchanged: 2 });
    expect(await owner.documents.removeFolder('kb')).toMatchObject({ removed: 2 });
    expect([await owner.documents.folders(), (await owner.documents.list()).items]).toEqual([[], []]);
    await expectSound(owner);
  });
});

describeWithVectors('documents', (on) => {
  it('are found by meaning, and only changed passages are embedded again', async () => {
    const { retrieval, sent } = await scriptedEndpoint();
    const { owner } = await setUp({ on, config: { retrieval } });
    const club = (hour) => ({ name: 'club.md', content: `# Hire\nKayaks cost 9 euros.\n# Hours\nWe open at ${hour}.` });
    await owner.documents.add(club('nine'));
    expect((await ask(owner, 'Is there a boat?')).items).toMatchObject([
      { heading: 'Hire', reason: 'is close in meaning' },
    ]);
    await owner.documents.add(club('ten'));
    await ask(owner, 'Is there a boat?');
    expect([/Kayaks/, /We open/].map((text) => sent().filter((one) => text.test(one)).length)).toEqual([1, 2]);
  });
});

it("lets a user's own source be traced and grouped, and be named documents", async () => {
  const candidate = (position) => ({
    kind: 'ticket',
    heading: 'Ticket 7',
    text: `Reply ${position}`,
    score: position / 2,
    reason: 'open',
    references: ['ticket:7'],
    group: { key: '7', position },
  });
  const { owner } = await setUp({
    sources: [{ name: 'documents', offer: async () => ({ candidates: [2, 1].map(candidate) }) }],
  });
  expect((await ask(owner)).text).toMatch(/Reply 1.*Reply 2/s);
  expect((await owner.lineage.impact('ticket:7')).total).toBe(1);
});

it('accepts uploads over HTTP, but no path from a caller with a key', async () => {
  const api = await (await serving()).as('owner');
  const upload = { name: 'hr/leave.docx', base64: docxOf(['# Leave', 'Staff get 25 days.']).toString('base64') };
  const statusOf = async (...request) => (await api(...request)).status;
  expect([await statusOf('POST /v1/documents', upload), await statusOf('POST /v1/documents', upload)]).toEqual([
    201, 200,
  ]);
  expect((await api('GET /v1/documents/hr%2Fleave.docx/passages')).body.items).toMatchObject([{ heading: 'Leave' }]);
  const path = folderWith({ 'a.md': 'Private' });
  expect(await statusOf('POST /v1/documents', { path: join(path, 'a.md') })).toBe(403);
  expect(await statusOf('POST /v1/documents/sync', { path })).toBe(403);
  expect(await statusOf('POST /v1/documents', { name: 'a.pdf', base64: '%PDF' })).toBe(400);
  expect((await api('POST /v1/memory/import', { text: '<!doctype html><p>Hi' })).body.detail).toContain(
    'is a document',
  );
});

it('adds a folder from the command line, and `memory import` points to `document add`', async () => {
  const docket = cliIn(
    folderWith({ 'kb/leave.docx': docxOf(['# Leave', 'Staff get 25 days.']), 'kb/bad.docx': 'Torn' }),
  );
  expect(await docket(['document', 'add', 'kb'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Added: kb/leave.docx'),
    stderr: expect.stringContaining('Cannot read kb/bad.docx: it is damaged'),
  });
  expect(await docket(['memory', 'import', 'kb/leave.docx'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('docket document add'),
  });
});

it('offers a passage for one shared word only if the question is about that word', async () => {
  const { owner } = await setUp();
  const content = [
    '# Assembly\nLoose bolts are a recipe for trouble. Keep a child away from the tools.',
    '# Warranty\nFrames are covered for five years. We refund faulty chains.',
    '# Delivery\nWe ship within the EU, and to Iceland.',
  ].join('\n');
  await owner.documents.add({ name: 'shop.md', content });
  for (const [question, headings] of [
    ['give me a pasta recipe', []],
    ['help me plan a birthday party for my child', []],
    ['I had trouble sleeping after the concert in the rain', []],
    ['my frame cracked', ['Warranty']],
    ['my chain snapped after a month', ['Warranty']],
    ['My husband is furious about the wobbly thing, so can I get a refund?', ['Warranty']],
    ['I waited three weeks, nobody answers, I want to claim the warranty', ['Warranty']],
    ['Do you ship to Norway?', ['Delivery']],
    ['I moved house and started a job near the harbour in Iceland', ['Delivery']],
  ])
    expect(
      (await ask(owner, question)).items.map(({ heading }) => heading),
      question,
    ).toEqual(headings);
});
