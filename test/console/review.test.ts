import { expect, it } from 'vitest';
import { button, describeInChromium, enabled, openConsole, see } from '../support/browser.ts';
import { password } from '../support/credentials.ts';
import { commit, contentsOf, failure, note, setBlock } from '../support/memory.ts';

const propose = (agent, content) => agent.memory.commit({ message: `Note: ${content}`, edits: [note(content)] });

async function ask(agent, command) {
  const action = { kind: 'shell', command };
  await expect(agent.guard.authorize(action)).rejects.toMatchObject(failure('approval_required'));
  return () => agent.guard.authorize(action);
}

async function buildPacket(page, task) {
  await page.goto('/packets/new');
  await page.getByLabel('Task').fill(task);
  await button(page, 'Build').click();
  await page.getByRole('link', { name: 'Open the trace' }).click();
  await page.getByRole('link', { name: 'Exact text' }).click();
  await see(page.getByText('What the model gets'));
  return page.locator('.listing').innerText();
}

describeInChromium('reviewing', () => {
  it('promotes a commit, finds it in the next packet, and rolls it back after a preview', async () => {
    const { page, owner, agent } = await openConsole();
    await agent.context.build({ summary: 'Set up the repository' });
    const { id } = await propose(agent, 'This team uses pnpm');

    await page.getByRole('link', { name: 'Note: This team uses pnpm' }).click();
    await see(page.locator('.line.added', { hasText: 'This team uses pnpm' }));
    await see(page.getByText('Set up the repository'));
    await button(page, 'Promote').click();
    await see(page.getByText('Nothing is waiting for review'));
    expect(await buildPacket(page, 'Does the team use pnpm?')).toContain('This team uses pnpm');

    await page.goto(`/memory/commits/${id}`);
    await button(page, 'Roll back…').click();
    await see(page.locator('dialog .line.removed', { hasText: 'This team uses pnpm' }));
    expect(await contentsOf(owner)).toEqual(['This team uses pnpm']);
    await button(page, 'Roll back').click();
    await see(page.getByRole('heading', { name: `Roll back ${id.slice(0, 8)}`, level: 1 }));
    expect(await buildPacket(page, 'Does the team use pnpm?')).not.toContain('This team uses pnpm');
  });

  it('works through the queue by keyboard, singly and in bulk', async () => {
    const { page, owner, agent } = await openConsole();
    for (const content of ['Delta', 'Gamma', 'Beta', 'Alpha']) await propose(agent, content);
    const pressOn = async (content, ...keys) => {
      await see(page.getByRole('heading', { name: `Note: ${content}` }));
      if (keys.includes('p') || keys.includes('r')) await enabled(page, 'Promote');
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.goto('/review');
    await pressOn('Alpha', 'j');
    await pressOn('Beta', 'k');
    await pressOn('Alpha', 'p');
    await pressOn('Beta', 'r');
    await pressOn('Gamma', 'x', 'j');
    await pressOn('Delta', 'x', 'Shift+P');
    await see(page.getByRole('heading', { name: 'Promote 2 commits' }));
    await enabled(page, 'Accept all');
    await button(page, 'Accept all').press('Enter');
    await see(page.getByText('Nothing is waiting for review'));
    expect(await contentsOf(owner)).toEqual(['Alpha', 'Delta', 'Gamma']);
  });

  it('reports which commit of a bulk decision could not be applied, and applies the others', async () => {
    const { page, owner, agent } = await openConsole();
    await commit(agent, setBlock('mission', 'Stale', { confidence: 0.9 }));
    await propose(agent, 'Sound');
    await commit(owner, setBlock('mission', 'Newer'));
    await page.goto('/review');
    await page.getByLabel('Select all').check();
    await button(page, 'Accept…').click();
    await button(page, 'Accept all').click();
    await see(page.locator('dialog').getByText('Cannot promote'));
    await see(page.locator('dialog').getByText('done', { exact: true }));
    expect([await contentsOf(owner), (await owner.memory.block('mission')).content]).toEqual([['Sound'], 'Newer']);
  });

  it('shows hidden characters as code points next to their flag', async () => {
    const { page, agent } = await openConsole();
    await commit(agent, note('Pay \u202eeve\u202c and no one else'));
    await page.goto('/review');
    await see(page.locator('.flag', { hasText: 'Hidden characters' }));
    expect(await page.locator('.line.added mark').allInnerTexts()).toEqual(['U+202E', 'U+202C']);
  });

  it('approves one action and denies another', async () => {
    const { page, agent, owner } = await openConsole();
    await ask(agent, 'git push origin old');
    const again = await ask(agent, 'git push origin new');
    await page.goto('/review');
    await see(page.getByText('run: git push origin new'));
    await button(page, 'Approve').click();
    await see(page.getByText('run: git push origin old'));
    await enabled(page, 'Deny');
    await page.keyboard.press('d');
    await see(page.getByText('Nothing is waiting for review'));
    expect(await again()).toMatchObject({ outcome: 'allowed', basis: 'approval' });
    expect((await owner.guard.approvals()).items.map(({ status }) => status)).toEqual(['used', 'denied']);
  });

  it('shows a pending write as a diff, and says how to resume its run', async () => {
    const config = { guard: { rules: [{ op: 'file.write', level: 'confirm' }] } };
    const { page, agent, project } = await openConsole({ config, files: { 'app.yaml': 'port: 80\n' } });
    const write = agent.tools.call('write_file', { path: 'app.yaml', content: 'port: 8080\n' }, { project });
    await expect(write).rejects.toMatchObject(failure('approval_required'));
    await page.goto('/review');
    await see(page.locator('.line.added', { hasText: 'port: 8080' }));
    await button(page, 'Approve').click();
    await see(page.getByText('docket resume'));
  });

  it('enforces the pause and asks for the passphrase, also in a bulk decision', async () => {
    const { page, agent, owner, clock } = await openConsole();
    // Advances the page's and the server's clocks together, so that the test does not wait out the pauses.
    const skipPause = async (name) => {
      await see(page.getByRole('button', { name: new RegExp(`${name} in \\d+ s`), disabled: true }));
      while ((await button(page, name).count()) === 0) {
        clock.ahead += 1000;
        await page.clock.fastForward(1000);
      }
    };
    await page.clock.install();
    await owner.guard.setPassphrase(password());
    const again = await ask(agent, 'git push --force origin topic');
    await page.goto('/review');
    await skipPause('Approve');
    await page.getByLabel('Passphrase').fill(password('wrong'));
    await button(page, 'Approve').click();
    await see(page.getByText('That is not the passphrase'));

    await page.getByLabel('Select all').check();
    await button(page, 'Accept…').click();
    await skipPause('Accept all');
    await page.locator('dialog').getByLabel('Passphrase').fill(password());
    await button(page, 'Accept all').click();
    await see(page.getByText('Nothing is waiting for review'));
    expect(await again()).toMatchObject({ outcome: 'allowed' });
    await page.goto('/activity/patterns');
    await see(page.getByText('mistyped, so nothing was decided'));
    expect((await owner.guard.patterns({ kind: 'refusal' })).items).toEqual([]);
  });

  it('edits a block, and does not overwrite a change made meanwhile', async () => {
    const { page, owner } = await openConsole();
    await page.goto('/memory');
    await button(page, 'Edit mission').click();
    await page.getByLabel('Content').fill('Mine');
    await commit(owner, setBlock('mission', 'Theirs'));
    await button(page, 'Commit').click();
    await see(page.getByText('The block has changed since you began'));
    expect((await owner.memory.block('mission')).content).toBe('Theirs');
    await button(page, 'Overwrite it').click();
    await button(page, 'Commit').click();
    await see(page.getByRole('link', { name: 'Version 2' }));
    expect((await owner.memory.block('mission')).content).toBe('Mine');
  });
});
