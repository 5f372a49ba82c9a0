import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { button, describeInChromium, goTo, link, openConsole, see, seriousFindings } from '../support/browser.ts';
import { password } from '../support/credentials.ts';
import { contentsOf, remember } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';
import { clientOf } from '../support/server.ts';
import { converse, user } from '../support/sessions.ts';

describeInChromium('the screens', () => {
  it('for facts, documents and cost show what is stored, and change it', async () => {
    const { config } = await scriptedModel(['Fine']);
    const prices = { scripted: { input: 100_000, output: 200_000 } };
    const { page, owner, docket, keyFor } = await openConsole({ config: { ...config, prices } });
    const session = await converse(owner, [
      user('I live in Porto'),
      user('I have moved to Lisbon'),
      user('I take lithium'),
    ]);
    await remember(owner, 'Ana takes lithium', { derivedFrom: [`${session}:3`] });
    await remember(owner, 'Ana lives in Porto', {
      key: 'home',
      derivedFrom: [`${session}:1`],
      validFrom: '2020-05-10',
    });
    await remember(owner, 'Ana lives in Lisbon', {
      key: 'home',
      derivedFrom: [`${session}:2`],
      validFrom: '2024-03-10',
    });
    await goTo(page, '/memory/facts');
    const fact = page.locator('li.card', { hasText: 'Lisbon' });
    await button(fact, 'Pin').click();
    await see(fact.getByText('pinned'));
    await button(fact, 'Edit').click();
    await page.getByRole('textbox', { name: 'Fact' }).fill('Ana lives in Lisbon, in Alfama');
    await button(page, 'Commit').click();
    await see(fact.getByText('Edited'));
    expect(await fact.locator('.steps > li').allInnerTexts()).toEqual([
      expect.stringContaining('Edited'),
      expect.stringMatching(/2024.*Ana lives in Lisbon.*I have moved to Lisbon/s),
      expect.stringMatching(/2020 to .*2024.*Ana lives in Porto.*I live in Porto/s),
    ]);
    await button(fact, 'Forget…').click();
    await see(page.getByText('This cannot be undone'));
    expect(await seriousFindings(page)).toEqual([]);
    await button(page, 'Forget permanently').click();
    await fact.waitFor({ state: 'detached' });
    expect(await contentsOf(owner)).toEqual(['Ana takes lithium']);
    await page.getByLabel('Forget everything about').fill('lithium');
    await button(page, 'Find…').click();
    await see(page.getByText('This erases 1 item and 1 message'));
    await button(page, 'Forget permanently').click();
    await see(page.getByText('No facts yet'));
    expect((await owner.sessions.messages(session)).items.map(({ erased }) => erased)).toEqual([true, true, true]);

    const upload = async (days, outcome) => {
      const buffer = Buffer.from(`# Refunds\n\nWithin ${days} days, olé.`);
      await page.getByLabel('File:').setInputFiles({ name: `refunds-${days}.md`, mimeType: 'text/markdown', buffer });
      await button(page, 'Upload').click();
      await see(page.getByText(outcome));
      await button(page, 'Done').click();
    };
    await link(page, 'Documents').click();
    await button(page, 'Upload…').click();
    await upload(14, 'refunds-14.md is at version 1');
    await link(page, 'refunds-14.md').click();
    await button(page, 'Upload a new version…').click();
    await upload(30, 'refunds-14.md is at version 2');
    await see(page.getByText('Within 30 days, olé.'));
    expect(await page.locator('.row-title').allInnerTexts()).toEqual(['Version 2', 'Version 1']);
    await link(page, 'Earlier versions').click();
    await see(page.getByText('Within 14 days, olé.'));
    expect(await page.getByText('Within 30 days').count()).toBe(0);
    await link(page, 'Current version').click();
    await button(page, 'Remove…').click();
    await button(page, 'Remove').click();
    await see(page.getByText('New packets no longer include this document'));
    expect((await owner.documents.list()).items).toEqual([]);

    // The scripted model counts 11 tokens in and 7 out, so each call costs 2.50.
    for (const profile of ['ana', 'ben', 'ben']) await docket.as({ profile, role: 'owner' }).runner.ask('How are you?');
    const rowsAt = async (address) => {
      await page.goto(address);
      await see(page.getByRole('heading', { name: 'By model' }));
      await see(page.getByRole('heading', { name: 'By profile' }));
      return (await page.locator('.breakdown li').allInnerTexts()).map((row) =>
        /^(\w+).*cost (\S+)/s.exec(row).slice(1).join(' '),
      );
    };
    expect(await rowsAt('/cost')).toEqual(['scripted 2.50', 'ana 2.50']);
    expect(await rowsAt(`/cost?days=7#key=${await keyFor('auditor')}`)).toEqual([
      'scripted 2.50',
      'ben 5.00',
      'ana 2.50',
    ]);
  });

  it('for administration show a plan before they act', async () => {
    const { page, owner, url } = await openConsole({ path: '/admin' });
    const session = await converse(owner, [user('One'), user('Two')]);
    const plan = async (name, text) => {
      await button(page, name).click();
      await see(page.locator('dialog').getByText(text));
    };
    await page.getByLabel('Name').fill('bot');
    await plan('Create a key…', 'It cannot approve anything');
    expect((await owner.keys.list()).items).toHaveLength(1);
    await button(page, 'Create the key').click();
    const bot = clientOf(url, await page.locator('.callout .mono').innerText());
    expect((await bot('GET /v1/me')).body).toMatchObject({ actor: 'bot', role: 'agent' });
    await plan('Revoke bot', 'is refused from now on');
    await button(page, 'Revoke').click();
    await see(page.getByText('revoked', { exact: true }));
    expect((await bot('GET /v1/me')).status).toBe(401);

    await link(page, 'Grants').click();
    for (const label of ['New', 'New, again']) await page.getByLabel(label, { exact: true }).fill(password());
    await button(page, 'Set').click();
    await see(page.getByLabel('Current'));
    await page.getByLabel('Scope').fill('op:shell');
    await page.getByLabel('Up to the level').selectOption('verify');
    await plan('Grant…', 'For 5 minutes, up to 1 action');
    await page.locator('dialog').getByLabel('Passphrase').fill(password());
    await button(page, 'Grant').click();
    await plan('End op:shell', '1 use left');
    await button(page, 'End it').click();
    await see(page.getByText('The grant has ended'));
    expect((await owner.guard.grants()).items).toMatchObject([
      { scope: 'op:shell', level: 'verify', status: 'revoked' },
    ]);

    await link(page, 'Export').click();
    await plan('Show the plan…', 'Every message');
    expect(await page.locator('dialog .row', { hasText: 'Every message' }).locator('.numeric').innerText()).toBe('2');
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
    const last = JSON.parse(
      readFileSync(await download.path(), 'utf8')
        .trimEnd()
        .split('\n')
        .at(-1),
    );
    expect(last).toMatchObject({ part: 'end', record: { counts: { messages: 2 } } });

    await link(page, 'Erasure').click();
    await page.getByLabel('Reason').fill('Case 114');
    await plan('Place a hold…', 'retention stop');
    await button(page, 'Place the hold').click();
    await see(button(page, 'Lift…'));
    await page.getByLabel('Id or name').fill(session.slice(0, 8));
    await plan('Show the plan…', 'Lift the hold first');
    await page.keyboard.press('Escape');
    await plan('Lift…', 'retention resumes');
    await button(page, 'Lift the hold').click();
    await see(page.getByText('lifted', { exact: true }));
    await plan('Show the plan…', 'This erases 1 session, 2 messages');
    expect((await owner.sessions.list()).items).toHaveLength(1);
    await button(page, 'Erase permanently').click();
    await see(page.getByText('Erased 1 session, 2 messages'));
    expect((await owner.sessions.list()).items).toEqual([]);
  });
});
