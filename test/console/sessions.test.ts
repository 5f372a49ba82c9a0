import { join } from 'node:path';
import { expect, it } from 'vitest';
import { button, describeInChromium, openBuiltConsole, openConsole, see } from '../support/browser.ts';
import { cliIn } from '../support/docket.ts';
import { loopback } from '../support/loopback.ts';
import { scriptedModel } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { assistant, converse, user } from '../support/sessions.ts';

describeInChromium('a session', () => {
  it('exports a pack that the command verifies, and shows an error when it cannot', async () => {
    const { page, owner, server } = await openBuiltConsole();
    const id = await converse(owner, [user('When do we ship?'), assistant('On Tuesday.')]);
    await page.goto(`/sessions/${id}`);
    const held = new Promise((resolve) => page.route('**/context-packs', resolve, { times: 1 }));
    const downloading = page.waitForEvent('download');
    await button(page, 'Export Context Pack').click();
    await see(page.locator('button[aria-busy=true]', { hasText: 'Exporting' }));
    await (await held).continue();

    const download = await downloading;
    const file = join(scratch(), download.suggestedFilename());
    await download.saveAs(file);
    const [{ hash, createdAt }] = (await owner.packs.list()).items;
    expect(file).toContain(createdAt.replace(/[-:]|\.\d+/g, ''));
    expect(await cliIn(scratch())(['verify', file])).toMatchObject({ code: 0 });
    await see(page.getByRole('status').getByText(hash.slice(0, 8), { exact: true }));
    await see(page.getByRole('status').locator(`time[datetime="${createdAt}"]`));

    await button(page, 'Export Context Pack').click();
    await see(page.getByText('The session is unchanged'));
    await owner.sessions.append(id, [user('Or Wednesday?')]);
    await see(page.getByText('The session has changed since'));

    server.child.kill();
    await server.exited;
    await button(page, 'Export Context Pack').click();
    await see(page.getByRole('alert').filter({ hasText: 'Check that docket is still running' }));
  });

  it('shows a message full of HTML as text, and loads nothing that it names', async () => {
    const { page, owner } = await openConsole();
    const asked = [];
    const { url } = await loopback(({ path }, response) => asked.push(path) && response.end());
    const html = `<script>window.ran = 1</script><img src="${url}/a.png" onerror="window.ran = 1">
<style>body { display: none }</style><iframe src="${url}"></iframe> ![b](${url}/b.png) [c](javascript:alert(1)) &lt;`;
    const usedSources = [{ type: 'github_issue', repository: '<b>shop</b>', number: 1, url: 'javascript:alert(1)' }];
    const id = await converse(owner, [assistant(html, { name: '<i>Bot</i>', usedSources })], { title: '<u>Title</u>' });
    await page.goto(`/sessions/${id}`);

    expect(await page.locator('.message .text').textContent()).toBe(html);
    expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe('<u>Title</u>');
    expect(await page.locator('.message :is(script, img, style, iframe, a, i)').count()).toBe(0);
    expect([await page.evaluate('window.ran'), asked]).toEqual([undefined, []]);
  });

  it('shows a long conversation in pages, and new messages without a reload', async () => {
    const { page, owner } = await openConsole();
    const id = await converse(
      owner,
      Array.from({ length: 500 }, (_, at) => user(`Line ${at + 1}.`)),
    );
    await page.goto(`/sessions/${id}`);
    await see(page.getByText('Line 500.'));
    await owner.sessions.append(id, [user('One more')]);
    await see(page.getByText('One more'));
    expect(await page.locator('.message').count()).toBe(50);
    await page.getByRole('link', { name: 'First' }).first().click();
    await see(page.getByText('Line 1.'));
    await page.getByRole('link', { name: 'Later' }).first().click();
    await see(page.getByText('Line 51.'));
    await page.getByRole('link', { name: 'Latest' }).first().click();
    await see(page.getByText('One more'));
  });

  it('chats, keeps the message when the model fails, and links from a reply to its call', async () => {
    const { config } = await scriptedModel([{ status: 400, text: 'Not now' }, 'Green tea, at 80 degrees.']);
    const { page } = await openConsole({ config });
    await page.goto('/sessions');
    await button(page, 'New session').click();
    const message = page.getByRole('textbox', { name: 'Message', exact: true });
    await message.fill('Which tea?');
    await message.press('Enter');
    await see(page.getByRole('alert').filter({ hasText: 'Not now' }));
    expect(await message.inputValue()).toBe('Which tea?');
    await button(page, 'Send').click();
    await see(page.locator('article', { hasText: 'Green tea' }));
    await see(page.locator('button[aria-busy=false]', { hasText: 'Send' }));
    expect([await page.getByRole('alert').count(), await message.inputValue()]).toEqual([0, '']);
    await page
      .locator('article', { hasText: 'Green tea' })
      .getByRole('link', { name: /^packet/ })
      .click();
    await page.getByRole('link', { name: 'Calls' }).click();
    await see(page.getByText('Green tea, at 80 degrees.'));
  });

  it('filters and compares packs', async () => {
    const { page, owner } = await openConsole();
    const id = await converse(owner, [user('First')]);
    const { hash } = await owner.sessions.export(id);
    await owner.sessions.append(id, [user('Second')]);
    await owner.sessions.export(id);
    await page.goto(`/sessions/packs?hash=${hash.slice(0, 12)}`);
    await see(page.locator('.row'));
    expect(await page.locator('.row').count()).toBe(1);
    await button(page, 'Clear').click();
    for (const at of [1, 0]) await page.getByRole('checkbox').nth(at).check();
    await button(page, 'Compare the two').click();
    await see(page.locator('.difference.added', { hasText: 'Second' }));
  });
});
