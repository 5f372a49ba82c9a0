import axe from 'axe-core';
import { type Browser, chromium } from 'playwright-core';
import { beforeAll, describe, expect, onTestFinished } from 'vitest';
import { setUp } from './docket.ts';
import { CHROMIUM } from './programs.ts';
import { scratch, writeFiles } from './scratch.ts';
import { startCommand } from './server.ts';

const PATIENCE = 30_000;

let browser: Browser;

export function describeInChromium(name, tests) {
  describe.skipIf(!CHROMIUM)(`${name}, in Chromium`, () => {
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
      return () => browser.close();
    });
    tests();
  });
}

/** A page with cookies of its own. The test fails on a script error, a breach of the policy or a request to another site. */
export async function visit(url) {
  const context = await browser.newContext({ baseURL: new URL(url).origin });
  context.setDefaultTimeout(PATIENCE);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  page.on('request', (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** The built `docket ui`, signed in by its link, and the library on the same store. */
export async function openConsole({ config = {}, files = {} } = {}) {
  const [home, project] = [
    writeFiles(scratch(), { 'config.yaml': JSON.stringify(config) }),
    writeFiles(scratch(), files),
  ];
  const parts = await setUp({ home, clock: Date });
  const server = await startCommand(['ui', '--home', home, '--profile', 'ana'], { cwd: project });
  const page = await visit(server.url);
  await see(page.getByRole('heading', { name: 'Overview' }));
  return { ...parts, project, server, page };
}

export const see = (locator) => locator.first().waitFor();

export const button = (page, name) => page.getByRole('button', { name, exact: true });

export async function seriousFindings(page) {
  await page.evaluate(`window.axe ?? (() => { ${axe.source} })(), 0`);
  const { violations } = await page.evaluate(`axe.run({ resultTypes: ['violations'], preload: false })`);
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
