import { expect, it } from 'vitest';
import { button, describeInChromium, openConsole, see, visit } from '../support/browser.ts';
import { commit, note, remember } from '../support/memory.ts';

async function signIn({ url }, key) {
  const page = await visit(new URL(url).origin);
  await page.getByLabel('Key').fill(key);
  await button(page, 'Sign in').click();
  return page;
}

describeInChromium('signing in', () => {
  it('spends the link, keeps the cookie from scripts, and signs out', async () => {
    const { page, server } = await openConsole();
    expect(page.url()).not.toContain('key=');
    expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: 'Strict' }]);
    await see((await visit(server.url)).getByText('That link has been used'));
    await button(page, 'Sign out').click();
    await see(page.getByRole('heading', { name: 'Sign in to Docket' }));
  });

  it('asks for a key again once it is revoked', async () => {
    const { server, owner } = await openConsole();
    const { id, key } = await owner.keys.create({ role: 'owner' });
    const page = await signIn(server, key);
    await see(page.getByRole('heading', { name: 'Overview' }));
    await owner.keys.revoke(id);
    await see(page.getByRole('heading', { name: 'Sign in to Docket' }));
  });

  it('lets an auditor switch profiles and decide nothing, and reads nothing while nothing happens', async () => {
    const { server, owner, docket } = await openConsole();
    const profile = 'shop/zoë 1';
    await commit(docket.as({ profile, role: 'agent' }), note('Zoë likes oolong'));
    const page = await signIn(server, (await owner.keys.create({ role: 'auditor' })).key);
    await page.getByRole('button', { name: 'Switch profile' }).click();
    await page.getByRole('link', { name: profile }).click();
    await page.getByRole('link', { name: 'Review all' }).click();
    await page.reload();
    await see(page.getByText('Zoë likes oolong'));
    expect(await page.getByRole('main').locator('button, input').count()).toBe(0);

    const polled = () => page.waitForResponse('**/ledger/latest');
    const size = async () => (await docket.as({ profile, role: 'owner' }).ledger.checkpoint()).size;
    await polled();
    const before = await size();
    await polled();
    await polled();
    expect(await size()).toBe(before);
  });

  it('asks a service key which profile it means', async () => {
    const { server, owner, docket } = await openConsole();
    await remember(docket.as({ profile: 'app/7', role: 'owner' }), 'Seven likes sencha');
    const page = await signIn(server, (await owner.keys.create({ role: 'owner', prefix: 'app/' })).key);
    await page.getByLabel('Profile').fill('app/7');
    await button(page, 'Open').click();
    await page.getByRole('link', { name: 'Memory' }).click();
    await page.getByRole('link', { name: 'Items' }).click();
    await see(page.getByText('Seven likes sencha'));
  });
});
