import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { button, describeInChromium, goTo, link, openConsole, see } from '../support/browser.ts';
import { scriptedModel } from '../support/model.ts';

describeInChromium('unsaved work', () => {
  it('in a chat survives other views, and every unfinished turn is marked', async () => {
    const gate = {};
    const slow = new Promise((resolve) => Object.assign(gate, { resolve }));
    const long = `${'A line.\n'.repeat(80)}The end.`;
    const script = [
      { status: 400, text: 'Not now' },
      { text: 'Green tea is', finish: 'length' },
      slow,
      { text: 'Half a thought', hang: 2 },
    ];
    const { config, bodies, model } = await scriptedModel(script);
    config.models.hosted = { ...model, remote: true };
    const { page, owner } = await openConsole({
      config: { ...config, roles: { default: 'scripted' } },
      path: '/sessions',
    });
    const message = page.getByRole('textbox', { name: 'Message', exact: true });
    const send = async (text) => {
      await see(page.locator('button[aria-busy=false]', { hasText: 'Send' }));
      if (text) await message.fill(text);
      await message.press('Enter');
    };
    const isAtEnd = () =>
      page.waitForFunction('scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2');
    await button(page, 'New session').click();
    await send('Which tea?');
    await see(page.getByText('The reply failed'));
    await send();
    await see(page.getByText('The reply was cut off'));
    await see(page.getByRole('heading', { name: 'Which tea?' }));

    await send('Go on');
    await expect.poll(() => bodies.length, { timeout: 30_000 }).toBe(3);
    await message.fill('My next question');
    await page.locator('.chip.packet').first().click();
    await see(page.getByText('Why it stopped'));
    await page.goBack();
    await see(page.getByText('is writing…'));
    gate.resolve(long);
    await see(page.locator('article', { hasText: 'The end.' }));
    await isAtEnd();
    expect(await message.inputValue()).toBe('My next question');

    await send();
    await see(page.getByText('Half a'));
    await button(page, 'Stop').click();
    await see(page.getByText('The reply was stopped'));
    const contents = (await owner.sessions.messages('last')).items.map(({ content }) => content);
    expect(contents).toEqual(['Which tea?', 'Green tea is', 'Go on', long, 'My next question']);

    await page.getByLabel('Model').selectOption('hosted');
    await send();
    await see(page.getByRole('alert').getByText('tick “Let the packet leave this machine”'));
    await button(page, 'Rename').click();
    await page.getByLabel('Title').fill('About tea');
    await button(page, 'Save').click();
    await see(page.getByRole('heading', { name: 'About tea' }));
    await link(page, 'Sessions').click();
    await link(page, 'About tea').click();
    await isAtEnd();
  });

  it('on a packet or a block survives Back, Escape and a 503, and the exact text can be copied and downloaded', async () => {
    const path = 'src/a-folder-with-a-long-name/and-another-one-inside-it/and-one-more/kettle.ts';
    const files = {
      [path]: 'export function boilKettle() {\n\n  return 100;\n}\n',
      'test/kettle.test.ts': `import { boilKettle } from '../${path}';\ntest('it boils', () => boilKettle());\n`,
    };
    const { page, owner } = await openConsole({ files, path: '/packets/new' });
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.getByLabel('Task').fill('Make boilKettle use the `samovarTimer`');
    await page.getByLabel('Budget in tokens').fill('5');
    await button(page, 'Build').click();
    expect(await page.getByRole('alert').locator('p').innerText()).toBe(
      'Raise “Budget in tokens” or “Item limit”, or ask for less.',
    );
    await page.getByLabel('Budget in tokens').fill('2000');
    await page.getByLabel('Item limit').fill('1');
    await button(page, 'Build').click();
    await link(page, 'Open the trace').click();
    await see(page.getByText('The item limit kept'));
    await see(page.locator('.words', { hasText: 'samovar' }));
    const name = page.locator('.tree .path > :last-child', { hasText: 'kettle.ts:1–4' });
    const [inner, outer] = [await name.boundingBox(), await name.locator('..').boundingBox()];
    expect(inner.x + inner.width).toBeLessThanOrEqual(outer.x + outer.width + 1);

    const { text } = await owner.context.get('last');
    await link(page, 'Exact text').click();
    await page.locator('.listing').selectText();
    expect((await page.evaluate('getSelection().toString()')).trim()).toBe(text.trim());
    await button(page, 'Copy').click();
    await see(page.getByText('Copied.'));
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe(text);
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toBe(text);
    await page.evaluate('history.go(-2)');
    await see(link(page, 'Open the trace'));
    expect(await page.getByLabel('Task').inputValue()).toContain('boilKettle');

    await goTo(page, '/memory');
    await button(page, 'Edit mission').click();
    await page.getByLabel('Content').fill('Half written');
    await page.keyboard.press('Escape');
    await see(page.getByText('unsaved draft'));
    await button(page, 'Edit mission').click();
    const away = { status: 503, json: { code: 'storage_error', detail: 'The store is not available' } };
    await page.route('**/memory/{blocks*,commits}', (route) => route.fulfill(away));
    await button(page, 'Commit').click();
    await see(page.locator('dialog').getByText('The store is not available'));
    await page.unrouteAll();
    await button(page, 'Commit').click();
    await see(link(page, 'Version 1'));
    expect((await owner.memory.block('mission')).content).toBe('Half written');
  });
});
