import { join } from 'node:path';
import { expect, it } from 'vitest';
import { cliIn, setUp } from './support/docket.ts';
import { folderWith, repositoryWith, scratch } from './support/scratch.ts';

it('"last" always means the newest approval, even if it is already decided', async () => {
  const docket = cliIn(folderWith({ 'a.txt': 'A' }));
  const ask = (path) => docket(['tools', 'call', 'run_command', '--arg', `command=rm ${path}`]);
  expect(await docket(['approvals', 'approve', 'last'])).toMatchObject({ code: 2 });
  for (const path of ['a.txt', 'b.txt']) await ask(path);
  expect(await docket.json(['approvals', 'approve', 'last'])).toMatchObject({ action: 'rm b.txt', status: 'approved' });
  expect(await docket(['approvals', 'approve', 'last'])).toMatchObject({ code: 1 });
  expect(await docket.json(['approvals', 'deny', 'last'])).toMatchObject({ action: 'rm b.txt', status: 'denied' });
});

it('shows and rolls back the last commit, but promotes only by id', async () => {
  const { owner, agent } = await setUp();
  const insert = (client, content) => client.memory.commit({ edits: [{ op: 'insert', content }] });
  await expect(owner.memory.show('last')).rejects.toMatchObject({ code: 'not_found' });
  await insert(owner, 'Tea');
  const { id } = await insert(owner, 'Milk');
  await insert(agent, 'Sugar');
  expect(await owner.memory.show('last')).toMatchObject({ id });
  await expect(owner.memory.promote('last')).rejects.toMatchObject({ code: 'invalid_input' });
  await owner.memory.rollback('last');
  expect((await owner.memory.items()).items.map(({ content }) => content)).toEqual(['Tea']);
});

it('shows the last pack, and prints which id "last" means when erasing', async () => {
  const { owner, home } = await setUp();
  const docket = (...args) => cliIn(scratch(), home)([...args, '--profile', 'ana']);
  const ids = {};
  for (const content of ['Tea', 'Milk']) {
    ids.session = (await owner.sessions.create()).id;
    await owner.sessions.append(ids.session, [{ role: 'user', content }]);
    await owner.sessions.export(ids.session);
    ids.packet = (await owner.context.build({ summary: `Pour ${content}`, recall: false })).id;
  }
  expect((await docket('pack', 'show', 'last')).stdout).toContain('Milk');
  for (const [kind, id] of Object.entries(ids))
    expect(await docket('erase', kind, 'last', '--yes')).toMatchObject({ code: 0, stderr: `That is ${kind} ${id}.\n` });
  await expect(owner.context.get(ids.packet)).rejects.toMatchObject({ code: 'erased' });
});

it("impact finds a file by its path from the repository's root, whichever folder the packet was built in", async () => {
  const top = repositoryWith({ 'api/tea.ts': 'export const tea = 1;\n' });
  const docket = cliIn(top);
  for (const project of [top, join(top, 'api')]) await docket.json(['context', 'tea', '--project', project]);
  expect(await docket.json(['impact', 'api/tea.ts'])).toMatchObject({ total: 2 });
  expect((await docket(['impact', 'api'])).stderr).toContain('must name one file');
});

it.each(['jobs', 'keys', 'tools'])('docket %s without a subcommand runs list', async (command) => {
  const docket = cliIn(scratch());
  const names = async (...args) => (await docket(args)).stdout.match(/^\S+/gm);
  await docket(['keys', 'create', '--role', 'agent']);
  expect(await names(command)).toEqual(await names(command, 'list'));
});
