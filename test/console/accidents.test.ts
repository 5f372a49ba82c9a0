import { expect, it } from 'vitest';
import { button, describeInChromium, enabled, goTo, link, openConsole, see } from '../support/browser.ts';
import { contentsOf, DAY, note } from '../support/memory.ts';
import { converse, user } from '../support/sessions.ts';

describeInChromium('accidental input', () => {
  it('decides only one entry on a double press, stops a bulk decision on Escape, and confirms before retention erases', async () => {
    const { page, owner, agent, clock } = await openConsole({ config: { retention: { sessionDays: 1 } } });
    const propose = (content) => agent.memory.commit({ message: content, edits: [note(content)] });
    const waiting = async () => (await owner.memory.log({ status: 'quarantined' })).items.map(({ message }) => message);
    for (const content of ['Fig', 'Elm', 'Date', 'Cedar \u202eevil', 'Birch', 'Ash']) await propose(content);
    for (const branch of ['old', 'new'])
      await agent.guard.authorize({ kind: 'shell', command: `git push origin ${branch}` }).catch(() => {});

    // The second press follows as soon as the next entry is rendered. It runs inside the page, so that a slow machine
    // cannot delay it.
    const twice = async (name, next, press) => {
      await enabled(page, name);
      await page.evaluate(
        async ([next, press]) => {
          const again = () =>
            press === 'click'
              ? document.querySelector('.review .stack .primary').click()
              : dispatchEvent(new KeyboardEvent('keydown', { key: press }));
          again();
          while (!document.querySelector('.review > .stack').textContent.includes(next))
            await new Promise(requestAnimationFrame);
          await new Promise((resolve) => setTimeout(resolve, 100));
          again();
        },
        [next, press],
      );
      await enabled(page, name);
    };
    await page.goto('/review');
    await twice('Approve', 'origin old', 'a');
    expect((await owner.guard.approvals()).items.map(({ status }) => status)).toEqual(['approved', 'pending']);
    await link(page, 'Ash').click();
    await twice('Promote', 'Birch', 'click');
    await twice('Promote', 'Cedar', 'p');
    expect(await contentsOf(owner)).toEqual(['Ash', 'Birch']);
    expect(await page.locator('.subject').innerText()).toContain('U+202E');

    await page.getByLabel('Select all').check();
    await button(page, 'Accept…').click();
    await see(page.locator('dialog mark', { hasText: 'U+202E' }));
    const held = new Promise((resolve) => page.route('**/promote', resolve, { times: 1 }));
    await button(page, 'Accept all').click();
    const first = await held;
    await page.keyboard.press('Escape');
    await link(page, 'Packets').click();
    await first.continue();
    await see(page.getByText('Stopped after 1 of 5'));
    expect([await waiting(), new URL(page.url()).pathname]).toEqual([['Cedar \u202eevil', 'Date', 'Elm'], '/packets']);

    const { nextCursor } = await owner.memory.log({ status: 'quarantined', limit: 2 });
    await owner.guard.deny((await owner.guard.approvals({ status: 'pending' })).items[0].id);
    await page.goto(`/review?commits=${nextCursor}`);
    await button(page, 'Reject').click();
    await see(link(page, 'Date'));

    clock.ahead = -2 * DAY;
    await converse(owner, [user('An old word')]);
    clock.ahead = 0;
    await goTo(page, '/activity/jobs');
    await button(page, 'Run retention').click();
    await see(page.locator('dialog').getByText('1 session, 0 items, 0 packets and 0 runs to erase'));
    expect((await owner.sessions.list()).items).toHaveLength(1);
    await button(page, 'Erase permanently').click();
    await see(page.locator('.row-title', { hasText: '1 session, 0 items, 0 packets and 0 runs erased' }));
    expect((await owner.sessions.list()).items).toEqual([]);
  });
});
