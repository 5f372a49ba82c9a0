import axe from 'axe-core';
import { type Browser, chromium } from 'playwright-core';
import { beforeAll, describe, expect, onTestFinished } from 'vitest';
import { describeOnBoth, postgres } from './databases.ts';
import { setUp } from './docket.ts';
import { CHROMIUM } from './programs.ts';
import { scratch, writeFiles } from './scratch.ts';
import { serving, startCommand } from './server.ts';

const PATIENCE = 30_000;

/** A test that names no store runs on SQLite, unless this variable asks for PostgreSQL. */
const USUAL_STORE = process.env.DOCKET_TEST_CONSOLE_ON_POSTGRES ? postgres : undefined;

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

export const describeInChromiumOnBoth = (name, tests) =>
  describeInChromium(name, () => describeOnBoth('the store', tests));

/** A page with cookies of its own. The test fails on a script error, a breach of the policy or a request to another site. */
export async function visit(url, options = {}) {
  const context = await browser.newContext({ baseURL: new URL(url).origin, ...options });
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

/** The built console on a server in this process, signed in as an owner. Its time runs, and `clock.ahead` moves it on. */
export async function openConsole({ on = USUAL_STORE, config = {}, files = {}, path = '/' } = {}) {
  const project = writeFiles(scratch(), files);
  const server = { projects: { project: { path: project, profiles: ['ana'] } } };
  const parts = await serving({ on, config: { server, ...config } });
  const { clock, url, keyFor, home, database, sql } = parts;
  Object.defineProperty(Object.assign(clock, { ahead: 0 }), 'time', { get: () => Date.now() + clock.ahead });
  const key = await keyFor('owner', { name: 'owner' });
  const page = await visit(`${url}${path}#key=${key}`);
  await see(page.getByRole('navigation', { name: 'Pages' }));
  return { ...parts, project, page, key, sameStore: { home, on: { create: () => ({ database, sql }) } } };
}

/** The built `docket ui`, signed in by its link, and the library on the same store. */
export async function openBuiltConsole() {
  const [home, project] = [scratch(), scratch()];
  const parts = await setUp({ home, clock: Date });
  const server = await startCommand(['ui', '--home', home, '--profile', 'ana'], { cwd: project });
  const page = await visit(server.url);
  await see(page.getByRole('heading', { name: 'Overview' }));
  return { ...parts, project, server, page };
}

export const see = (locator) => locator.first().waitFor();

export const button = (page, name) => page.getByRole('button', { name, exact: true });

/** Opens a view as a link does, without loading the console anew. */
export const goTo = (page, path) =>
  page.evaluate((path) => {
    history.pushState(null, '', path);
    dispatchEvent(new PopStateEvent('popstate'));
  }, path);

export const link = (page, name) => page.getByRole('link', { name, exact: true }).first();

export const enabled = (page, name) => see(page.getByRole('button', { name, exact: true, disabled: false }));

export async function seriousFindings(page) {
  await page.evaluate(`window.axe ?? (() => { ${axe.source} })(), 0`);
  const { violations } = await page.evaluate(`axe.run({ resultTypes: ['violations'], preload: false })`);
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
