import axe from 'axe-core';
import { type Browser, chromium } from 'playwright-core';
import { beforeAll, describe, expect, onTestFinished } from 'vitest';
import { POSTGRES_URL, postgres, sqlite } from './databases.ts';
import { setUp } from './docket.ts';
import { CHROMIUM } from './programs.ts';
import { scratch, writeFiles } from './scratch.ts';
import { serving, startCommand } from './server.ts';

const TIMEOUT = 30_000;

/** The browser tests use PostgreSQL if its URL is set. The tests of `docket ui` and `docket demo` always use SQLite. */
export const consoleStore = POSTGRES_URL ? postgres : sqlite;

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

/** Opens a page with its own cookies. The test fails on a script error, a CSP violation or a request to another site. */
export async function visit(url, options = {}) {
  const context = await browser.newContext({ baseURL: new URL(url).origin, ...options });
  context.setDefaultTimeout(TIMEOUT);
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

/** Serves the built console from this process, and signs in as an owner. The clock runs, offset by `clock.ahead`. */
export async function openConsole({ config = {}, files = {}, path = '/' } = {}) {
  const project = writeFiles(scratch(), files);
  const server = { projects: { project: { path: project, profiles: ['ana'] } } };
  const parts = await serving({ on: consoleStore, config: { server, ...config } });
  const { clock, url, keyFor, home, database, sql } = parts;
  Object.defineProperty(Object.assign(clock, { ahead: 0 }), 'time', { get: () => Date.now() + clock.ahead });
  const key = await keyFor('owner', { name: 'owner' });
  const page = await visit(`${url}${path}#key=${key}`);
  await see(page.getByRole('navigation', { name: 'Pages' }));
  return { ...parts, project, page, key, sameStore: { home, on: { create: () => ({ database, sql }) } } };
}

/** Starts the built `docket ui`, signs in with its link, and opens the library on the same store. */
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

/** Opens a view as a link does, without reloading the page. */
export const goTo = (page, path) =>
  page.evaluate((path) => {
    history.pushState(null, '', path);
    dispatchEvent(new PopStateEvent('popstate'));
  }, path);

/** Returns a function that opens a view and waits for each of the given texts. */
export const viewerOf =
  (page) =>
  async (path, ...texts) => {
    await goTo(page, path);
    for (const text of texts) await see(page.getByRole('main').getByText(text));
  };

export const link = (page, name) => page.getByRole('link', { name, exact: true }).first();

export const enabled = (page, name) => see(page.getByRole('button', { name, exact: true, disabled: false }));

/** Runs axe, with all its rules or only the named ones, and returns the serious and critical violations. */
export async function seriousFindings(page, runOnly) {
  await page.evaluate(`window.axe ?? (() => { ${axe.source} })(), 0`);
  const { violations } = await page.evaluate((options) => globalThis.axe.run(options), {
    resultTypes: ['violations'],
    preload: false,
    runOnly,
  });
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
