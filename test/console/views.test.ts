import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { button, describeInChromium, goTo, openConsole, see, seriousFindings, visit } from '../support/browser.ts';
import { githubToken } from '../support/credentials.ts';
import { afterReading, gatewayTo } from '../support/gateway.ts';
import { commit, remember, setBlock } from '../support/memory.ts';
import { scratch } from '../support/scratch.ts';
import { startCommand } from '../support/server.ts';

const LISTS = `/ /packets /packets/new /memory /memory/items /memory/commits /review /sessions /sessions/packs
  /activity /activity/patterns /activity/jobs /activity/ledger /memory/facts /documents /cost /admin /admin/grants /admin/export
  /admin/erasure`.split(/\s+/);

/** The second layout has the same markup as the first, so axe repeats only the rules that depend on colour or width. */
const LAYOUTS = [
  ['light', { width: 1280, height: 800 }],
  [
    'dark',
    { width: 360, height: 740 },
    ['color-contrast', 'link-in-text-block', 'scrollable-region-focusable', 'link-name', 'button-name'],
  ],
];

async function openLoaded(page, path) {
  await goTo(page, path);
  await page.waitForFunction(() => document.querySelector('h1') && !document.querySelector('.loading'));
}

describeInChromium('the views', () => {
  it('show the demo without serious accessibility violations, in both themes and at phone width', {
    timeout: 600_000,
  }, async () => {
    const [home, temporary] = [scratch(), scratch()];
    const demo = await startCommand(['demo'], { env: { DOCKET_HOME: home, TMPDIR: temporary } });
    const page = await visit(demo.url);
    await see(page.getByText('flagged'));
    const idsAt = (path) =>
      page.evaluate(async (path) => (await (await fetch(path)).json()).items.map(({ id }) => id), `/v1${path}`);
    const [packets, waiting, [, item], [applied], sessions, packs, [run], [handbook]] = await Promise.all(
      [
        '/packets',
        '/memory/commits?status=quarantined',
        '/memory/items',
        '/memory/commits',
        '/sessions',
        '/context-packs',
        '/runs',
        '/documents',
      ].map(idsAt),
    );
    const details = [
      ...['items', 'related', 'left-out', 'redactions', 'text', 'calls', 'task'].map(
        (tab) => `/packets/${packets[0]}?tab=${tab}`,
      ),
      ...waiting.map((id) => `/review/commits/${id}`),
      `/packets/${packets[1]}/diff/${packets[0]}`,
      `/memory/items/${item}`,
      `/memory/commits/${applied}`,
      `/sessions/${sessions[0]}`,
      `/documents/${handbook}`,
      `/documents/${handbook}?passages=earlier`,
      `/sessions/${sessions[1]}/timeline`,
      `/sessions/packs/${packs[1]}/diff/${packs[0]}`,
      `/activity/runs/${run}`,
    ];
    for (const [colorScheme, viewport, rules] of LAYOUTS) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize(viewport);
      for (const path of [...LISTS, ...details]) {
        await openLoaded(page, path);
        expect.soft(await page.locator('[role=alert], .empty').allInnerTexts(), path).toEqual([]);
        expect.soft(await seriousFindings(page, rules), `${path}, ${colorScheme}`).toEqual([]);
        expect
          .soft(await page.evaluate('document.documentElement.scrollWidth'), path)
          .toBeLessThanOrEqual(viewport.width);
      }
    }
    await openLoaded(page, `/sessions/${sessions[1]}/timeline`);
    const steps = await page.locator('.steps').innerText();
    for (const shown of [
      /Prompt/,
      /Changed\s+src\/payment.ts/,
      /rated block\s+refused/,
      /Secret masked/,
      /folded into a digest/,
    ])
      expect.soft(steps).toMatch(shown);
    demo.child.kill();
    expect([await demo.exited, readdirSync(home), readdirSync(temporary)]).toEqual([0, [], []]);
  });

  it('say what to do when a list is empty or an address is wrong', async () => {
    const { page } = await openConsole();
    for (const path of ['/', '/packets', '/memory/items', '/review', '/sessions', '/activity', '/nowhere']) {
      await page.goto(path);
      await see(page.locator('.empty p'));
    }
    await page.goto('/packets/abcdef');
    await see(page.getByRole('alert').filter({ hasText: 'abcdef' }));
    expect(await seriousFindings(page)).toEqual([]);
  });

  it('page through packets and through an impact, and compare across pages', async () => {
    const { page, owner } = await openConsole();
    await commit(owner, setBlock('mission', 'Be in every packet'));
    for (let at = 1; at <= 101; at++) await owner.context.build({ summary: `Task ${at}.` });
    const turnTo = async (way, task, rows) => {
      await page.getByRole('link', { name: way }).click();
      await see(page.getByText(task));
      expect(await page.locator('.row').count()).toBe(rows);
    };
    await page.goto('/impact?target=block:mission');
    await see(page.getByRole('heading', { name: 'Packets that held it 101' }));
    await turnTo('Older', 'Task 51.', 50);
    await turnTo('Older', 'Task 1.', 1);

    await page.goto('/packets');
    await page.getByRole('checkbox').first().check();
    await turnTo('Older', 'Task 51.', 50);
    await turnTo('Older', 'Task 1.', 1);
    await turnTo('Newer', 'Task 51.', 50);
    await page.getByRole('checkbox').first().check();
    await button(page, 'Compare the two').click();
    await see(page.locator('.line.removed', { hasText: 'Task 51.' }));
    expect(await page.locator('.line.added ins').innerText()).toBe('101');
  });

  it('show a request that the gateway recorded as it was sent', async () => {
    const { page, sameStore } = await openConsole();
    const { post } = await gatewayTo(['Done'], sameStore);
    const { headers } = await post('/v1/chat/completions', afterReading('app.yaml', 'port: 80'));
    await page.goto(`/packets/${headers.get('docket-packet')}`);
    await see(page.getByText('tokens, as sent'));
    await page.getByRole('navigation', { name: 'Parts' }).getByRole('link').last().click();
    await see(page.locator('.listing', { hasText: 'port: 80' }));
  });

  it.each([
    [false, 'Withheld from the model', 'Masked secrets'],
    [true, 'Sent in observe mode, and would be withheld', 'Secrets that went out in clear'],
  ])('distinguish what was withheld from a model from what was sent (observe: %s)', async (observe, files, secrets) => {
    const { page, sameStore } = await openConsole();
    const { post } = await gatewayTo(['Done'], { ...sameStore, config: { gateway: { observe } } });
    const { headers } = await post('/v1/chat/completions', afterReading('.env', 'A=1', { user: githubToken() }));
    await page.goto(`/packets/${headers.get('docket-packet')}?tab=left-out`);
    await see(page.getByText(files));
    await page.getByRole('link', { name: 'Redactions' }).click();
    await see(page.getByText(secrets));
  });

  it('search items, show a deleted one, run a job and verify the ledger', async () => {
    const { page, owner } = await openConsole();
    const item = await remember(owner, 'Sencha wants cool water');
    await page.goto('/memory/items');
    await page.getByLabel('Words').fill('sencha');
    await page.getByLabel('Tier').selectOption('working');
    await see(page.getByText('No item matches'));
    await page.getByLabel('Tier').selectOption('archival');
    await page.getByRole('link', { name: 'Sencha wants cool water' }).click();
    await commit(owner, { op: 'delete', item });
    await see(page.getByText('This item was deleted'));

    await page.goto('/activity/jobs');
    await button(page, 'Run audit').click();
    await see(page.getByText('ran', { exact: true }));
    await page.getByRole('link', { name: 'Ledger' }).click();
    await button(page, 'Verify the ledger').click();
    await see(page.getByText('The ledger is intact:'));
  });
});
