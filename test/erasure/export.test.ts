import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeExport } from '../../src/export/index.ts';
import { verifyLedgerExport } from '../../src/index.ts';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { commit, failure, note, remember, setBlock } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';
import { folderWith, scratch } from '../support/scratch.ts';
import { assistant, converse, user } from '../support/sessions.ts';

describeOnBoth('an export', (on) => {
  test("contains all of a profile's texts in the right files, and nothing erased or from another profile", async () => {
    const { config } = await scriptedModel(['The reply']);
    const { owner, agent, docket } = await setUp({ on, config });
    const many = Array.from({ length: 120 }, (_, at) => user(`Message ${at}`));
    const session = await converse(owner, [...many, assistant('Goodbye')], { title: 'Old title' });
    await owner.sessions.rename(session, 'New title');
    await owner.lineage.erase('session', await converse(owner, [user('Gone for good')]));
    await owner.sessions.export(session);
    await remember(owner, 'Lives in Porto', { key: 'home' });
    await commit(owner, note('Lives in Faro', { key: 'home' }), setBlock('human', 'Called Ana'));
    await commit(agent, note('A proposal', { confidence: 0.9 }));
    await agent.memory.stage((await agent.memory.begin()).id, [note('A staged edit', { confidence: 0.9 })]);
    for (const content of ['First version', 'Second version']) await owner.documents.add({ name: 'a.md', content });
    await owner.runner.ask('The question');
    await agent.guard.authorize({ kind: 'shell', command: 'git push origin waiting' }).catch(() => {});
    await remember(docket.as({ profile: 'bo', role: 'owner' }), 'Foreign');

    const { folder, counts } = await writeExport(owner.lineage.export, join(scratch(), 'out'));
    const files = Object.fromEntries(
      readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
    );
    const expected = {
      'conversations.txt': /Message 0\n.*Message 119\n.*assistant, 2030.*\nGoodbye/s,
      'memory.txt': /Called Ana.*Lives in Faro/s,
      'sessions.jsonl': /New title/,
      'commits.jsonl': /Lives in Porto.*A proposal/s,
      'drafts.jsonl': /A staged edit/,
      'passages.jsonl': /First version.*Second version/s,
      'packets.jsonl': /The question.*The reply/,
      'packs.jsonl': /Goodbye/,
      'runs.jsonl': /The question/,
      'approvals.jsonl': /git push origin waiting/,
      'texts.jsonl': /Old title/,
      'README.md': /messages\.jsonl \| 121 /,
    };
    for (const [name, pattern] of Object.entries(expected)) expect(files[name], name).toMatch(pattern);
    expect(Object.values(files).join()).not.toMatch(/Gone for good|Foreign/);
    expect((await verifyLedgerExport(files['ledger.jsonl'])).ok).toBe(true);
    expect(files['ledger.jsonl']).toContain('profile.exported');
    expect(counts.messages).toBe(121);
    if (process.platform !== 'win32') expect(statSync(folder).mode & 0o077).toBe(0);
  });
});

test('an export is refused for a missing profile, a folder that is not empty, an agent and a remote caller', async () => {
  const { owner, agent, docket } = await setUp();
  const folder = scratch();
  await expect(writeExport(owner.lineage.export, folder)).rejects.toMatchObject(failure('not_found', '"ana"'));
  await remember(owner, 'A fact');
  await expect(writeExport(owner.lineage.export, folderWith({ a: '' }))).rejects.toMatchObject(failure('conflict'));
  for (const client of [agent, docket.as({ profile: 'ana', role: 'owner', remote: true })])
    await expect(client.lineage.export()).rejects.toMatchObject(failure('forbidden'));
  const { counts } = await writeExport(docket.as({ profile: 'ana', role: 'auditor' }).lineage.export, folder);
  expect([counts.items, (await owner.ledger.list({ type: 'audit.read' })).items.length]).toEqual([1, 1]);
});
