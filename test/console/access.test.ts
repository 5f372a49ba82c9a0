import { expect, it } from 'vitest';
import {
  button,
  consoleStore,
  describeInChromium,
  goTo,
  link,
  openBuiltConsole,
  openConsole,
  see,
  visit,
} from '../support/browser.ts';
import { commit, HOUR, note, remember } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';
import { HAS_OPENSSL } from '../support/programs.ts';
import { httpsProxyTo } from '../support/proxy.ts';
import { serving } from '../support/server.ts';
import { converse, user } from '../support/sessions.ts';

async function signIn(url, key, options) {
  const page = await visit(url, options);
  await page.getByLabel('Key').fill(key);
  await button(page, 'Sign in').click();
  return page;
}

describeInChromium('signing in', () => {
  it('accepts the link only once, hides the cookie from scripts, and signs out', async () => {
    const { page, server } = await openBuiltConsole();
    expect(page.url()).not.toContain('key=');
    expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: 'Strict' }]);
    await see((await visit(server.url)).getByText('That link has been used'));
    await page.route('**/sign-in', (route) => route.abort(), { times: 1 });
    await button(page, 'Sign out').click();
    await see(page.getByText('You are still signed in'));
    await button(page, 'Sign out').click();
    await see(page.getByRole('heading', { name: 'Sign in to Docket' }));
  });

  it('asks for a key again once it is revoked', async () => {
    const { url, owner } = await openConsole();
    const { id, key } = await owner.keys.create({ role: 'owner' });
    const page = await signIn(url, key);
    await see(page.getByRole('heading', { name: 'Overview' }));
    await owner.keys.revoke(id);
    await see(page.getByRole('heading', { name: 'Sign in to Docket' }));
  });

  it('lets an auditor switch profiles but not decide, and records no reads while the store is idle', async () => {
    const { url, owner, docket } = await openConsole();
    const profile = 'shop/zoë 1';
    await commit(docket.as({ profile, role: 'agent' }), note('Zoë likes oolong'));
    const page = await signIn(url, (await owner.keys.create({ role: 'auditor' })).key);
    await page.getByRole('button', { name: 'Switch profile' }).click();
    await page.getByRole('link', { name: profile }).click();
    await page.getByRole('link', { name: 'Review all' }).click();
    await page.clock.install();
    await page.reload();
    await see(page.getByText('Zoë likes oolong'));
    expect(await page.getByRole('main').locator('button, input').count()).toBe(0);

    const polled = () => Promise.all([page.waitForResponse('**/ledger/latest'), page.clock.fastForward(2000)]);
    const size = async () => (await docket.as({ profile, role: 'owner' }).ledger.checkpoint()).size;
    await polled();
    const before = await size();
    await polled();
    await polled();
    expect(await size()).toBe(before);
  });

  it('keeps a draft through an expiry, and through the sign-in of another profile in a second tab', async () => {
    const { page, key, keyFor, clock, docket, owner } = await openConsole({ path: '/memory' });
    const enter = async (tab, key) => {
      await tab.getByLabel('Key').fill(key);
      await button(tab, 'Sign in').click();
    };
    await button(page, 'Edit mission').click();
    await page.getByLabel('Content').fill('Ana’s plan');
    clock.ahead = 12 * HOUR;
    await button(page, 'Commit').click();
    await see(page.getByText('The sign-in has ended'));
    await enter(page, key);
    await button(page, 'Edit mission').click();

    // The cookie changes without notifying the first tab, so only the server can stop the write.
    const other = await keyFor('owner', { profile: 'ben' });
    const refusal = page.waitForResponse('**/memory/commits');
    await page.evaluate(async (key) => {
      await fetch('/v1/sign-in', { method: 'POST', body: JSON.stringify({ key }) });
      document.querySelector('dialog form').requestSubmit();
    }, other);
    expect((await refusal).status()).toBe(403);
    await see(page.getByText('now signed in as ben'));
    await enter(page, key);
    await button(page, 'Edit mission').click();
    await button(page, 'Commit').click();
    await see(page.getByRole('link', { name: 'Version 1' }));
    const missions = [owner, docket.as({ profile: 'ben', role: 'owner' })].map(({ memory }) => memory.block('mission'));
    expect((await Promise.all(missions)).map(({ content }) => content)).toEqual(['Ana’s plan', '']);

    // The server does not refuse another role in the same profile, so here the first tab relies on the second tab's
    // notification.
    await (await page.context().newPage()).goto(`/#key=${await keyFor('agent')}`);
    await see(page.getByText('now signed in as ana (agent)'));
  });

  it.skipIf(!HAS_OPENSSL)('works behind an HTTPS proxy, with a cookie for HTTPS only', async () => {
    const { url, keyFor, owner } = await serving({ on: consoleStore });
    const page = await signIn(await httpsProxyTo(url), await keyFor('owner'), { ignoreHTTPSErrors: true });
    await link(page, 'Sessions').click();
    await button(page, 'New session').click();
    await see(page.getByText('No messages yet'));
    expect((await owner.sessions.list()).items).toHaveLength(1);
    expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);
  });

  it("shows an agent's service key only what it can use, and lets it switch profile", async () => {
    const { config } = await scriptedModel([{ status: 400, text: 'Not now' }]);
    const { url, keyFor, docket, log } = await serving({ on: consoleStore, config });
    const seven = docket.as({ profile: 'app/7', role: 'owner' });
    const item = await remember(seven, 'Seven likes sencha');
    const packet = await seven.context.build({ summary: 'Who likes sencha?' });
    const session = await converse(seven, [user('Hello')]);
    await expect(seven.runner.chat('Any tea?', { sessionId: session })).rejects.toThrow('Not now');
    const document = await seven.documents.add({ name: 'tea.md', content: 'Sencha is green.' });
    const page = await visit(`${url}/as/app%2F1/#key=${await keyFor('agent', { prefix: 'app/' })}`);
    await page.getByRole('button', { name: 'Switch profile' }).click();
    await page.getByLabel('Profile', { exact: true }).fill('app/7');
    await button(page, 'Open').click();
    await see(page.getByText('app/7'));
    expect(await page.locator('.pages a').allInnerTexts()).toEqual([
      'Overview',
      'Packets',
      'Memory',
      'Documents',
      'Review',
      'Sessions',
    ]);
    const views = {
      '/memory': 'operating_rules',
      [`/memory/items/${item}`]: 'Provenance',
      [`/packets/${packet.id}`]: 'Why it stopped',
      [`/sessions/${session}`]: 'The reply failed',
      [`/documents/${document.id}`]: 'Sencha is green.',
      '/review': 'Nothing is waiting',
      '/activity': 'not available to the role agent',
    };
    for (const [path, text] of Object.entries(views)) {
      await goTo(page, `/as/app%2F7${path}`);
      await see(page.getByText(text));
      expect(await page.getByRole('button', { name: /Edit|Remove|Upload/ }).count(), path).toBe(0);
    }
    expect(log.length).toBeGreaterThan(10);
    expect(log.filter(({ code }) => code)).toEqual([]);
  });

  it('asks which profile to open for a service key', async () => {
    const { url, owner, docket } = await openConsole();
    await remember(docket.as({ profile: 'app/7', role: 'owner' }), 'Seven likes sencha');
    const page = await signIn(url, (await owner.keys.create({ role: 'owner', prefix: 'app/' })).key);
    await page.getByLabel('Profile').fill('app/7');
    await button(page, 'Open').click();
    await page.getByRole('link', { name: 'Memory' }).click();
    await page.getByRole('link', { name: 'Items' }).click();
    await see(page.getByText('Seven likes sencha'));
  });
});
