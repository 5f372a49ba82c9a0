import { lookup } from 'node:dns';
import { Agent, getGlobalDispatcher, ProxyAgent, setGlobalDispatcher } from 'undici';
import { expect, it, onTestFinished, vi } from 'vitest';
import { proxyFor } from '../../src/base/index.ts';
import { ensureDownloaded } from '../../src/models/semantic/local/download.ts';
import { diagnose } from '../../src/setup/index.ts';
import { password } from '../support/credentials.ts';
import { bytesUnder, setUp } from '../support/docket.ts';
import { loopback } from '../support/loopback.ts';
import { found, remember } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';
import { asRemote, loopbackProxy } from '../support/proxy.ts';
import { folderWith, scratch } from '../support/scratch.ts';
import { scriptedEndpoint } from '../support/semantic.ts';

const login = `ana:${password()}@/`;
const hostOf = (url) => new URL(asRemote(url)).host;

async function remoteModel(proxy, script = ['Hello'], settings = {}) {
  const server = await scriptedModel(script, settings);
  const models = { hosted: { ...server.model, baseUrl: asRemote(server.model.baseUrl) } };
  const config = { proxy, models, privacy: 'remote_allowed' };
  return { server, config, ...(await setUp({ config })) };
}

function useGlobalDispatcher(dispatcher) {
  const usual = getGlobalDispatcher();
  setGlobalDispatcher(dispatcher);
  onTestFinished(() => setGlobalDispatcher(usual));
}

async function doctorWith(config) {
  const home = folderWith({ 'config.yaml': JSON.stringify(config) });
  return diagnose({ home, profile: 'ana', project: scratch() });
}

it.each([
  ['https://server.test/v1', undefined, true],
  ['https://server.test/v1', false, false],
  ['http://localhost:1/v1', true, false],
  ['http://[::1]:1/v1', undefined, false],
])('for %s with remote: %s, a proxy applies: %s', (address, remote, applies) => {
  expect(Boolean(proxyFor({ proxy: 'http://proxy.test' }, address, { remote }))).toBe(applies);
});

it("proxies a model's calls and doctor's probes, with a login that only the proxy sees", async () => {
  const proxy = await loopbackProxy({ login, refusals: [503] });
  const { owner, server, config } = await remoteModel(proxy.url, ['Hello'], { retries: 1 });
  expect((await owner.runner.ask('Hi', { onText() {} })).text).toBe('Hello');
  const checks = await doctorWith(config);
  expect(checks.slice(-2)).toMatchObject([
    { name: 'proxy', status: 'ok', detail: expect.stringContaining(proxy.origin) },
    { name: 'model hosted', status: 'ok' },
  ]);
  expect(JSON.stringify([checks, server.requests])).not.toMatch(new RegExp(`${password()}|proxy-authorization`));
});

it('names the proxy, and never its password, when it refuses or is down', async () => {
  const proxy = await loopbackProxy({ login, refusals: [407] });
  const { owner, home } = await remoteModel(proxy.url);
  const problem = () => owner.runner.ask('Hi').catch(({ message }) => message);
  expect(await problem()).toBe(`The model hosted failed: the proxy ${proxy.origin} answered 407`);
  proxy.close();
  expect(await problem()).toContain(`the proxy ${proxy.origin} cannot be reached`);
  expect(bytesUnder(home).includes(password())).toBe(false);
});

it.each(['socks5://ana:SECRET@proxy.test', 'http://ana:SECRET%@proxy.test', 'http://ana:1/SECRET@proxy.test'])(
  'refuses the proxy %s without quoting it',
  async (proxy) => {
    const { code, message } = await setUp({ config: { proxy } }).catch((error) => error);
    expect([code, message.includes('SECRET')]).toEqual(['invalid_input', false]);
  },
);

it('proxies embeddings, webhooks, clones and the redirects of downloads', async () => {
  const proxy = await loopbackProxy({ login });
  const { retrieval, sent } = await scriptedEndpoint();
  retrieval.endpoint.baseUrl = asRemote(retrieval.endpoint.baseUrl);
  const hook = await loopback((_, response) => response.end());
  const files = await loopback(({ path }, response) => response.end(path.endsWith('modules.json') ? '[]' : '{}'));
  const hub = await loopback(({ path }, response) =>
    response.writeHead(302, { location: asRemote(files.url) + path }).end(),
  );
  const webhook = { url: asRemote(hook.url), secret: password().repeat(2) };
  const { owner } = await setUp({ config: { proxy: proxy.url, privacy: 'remote_allowed', retrieval, webhook } });

  await remember(owner, 'Has a kayak');
  await found(owner, 'boat');
  expect(sent()).toContain('boat');
  const { id } = await owner.sessions.create();
  await owner.sessions.append(id, [{ role: 'user', content: 'Hi' }]);
  await owner.sessions.export(id);
  await vi.waitFor(() => expect(hook.requests).toHaveLength(1));
  await ensureDownloaded('someone/model', {
    folders: { cache: scratch() },
    retrieval: { hub: hub.url },
    proxy: proxy.url,
  });
  expect(new Set(proxy.targets)).toEqual(new Set([retrieval.endpoint.baseUrl, hook.url, files.url].map(hostOf)));

  const { message } = await owner.context
    .build({ summary: 'Hi', project: 'http://git.test/a.git' })
    .catch((error) => error);
  expect(proxy.targets).toContain('git.test');
  expect(message).not.toContain(password());
});

it("reaches a local model directly, bypassing the configured proxy and the process's own", async () => {
  const proxy = await loopbackProxy();
  useGlobalDispatcher(new ProxyAgent(proxy.url));
  const server = await scriptedModel(['Hello']);
  const { owner } = await setUp({ config: { ...server.config, proxy: proxy.url } });
  expect((await owner.runner.ask('Hi')).text).toBe('Hello');
  expect(proxy.targets).toEqual([]);
});

it("without a proxy uses the process's dispatcher for a remote model, but not its time limit", async () => {
  const toLoopback = (_, options, done) => lookup('127.0.0.1', options, done);
  useGlobalDispatcher(new Agent({ headersTimeout: 1, connect: { lookup: toLoopback } }));
  // The model answers only once the dispatcher has given up on a plain request that began later.
  const silent = await loopback(() => {});
  const { owner } = await remoteModel(undefined, () => fetch(silent.url).catch(({ cause }) => cause.code));
  expect((await owner.runner.ask('Hi')).text).toBe('UND_ERR_HEADERS_TIMEOUT');
});

it('has doctor mention HTTPS_PROXY, without its value, when config has no proxy', async () => {
  vi.stubEnv('HTTPS_PROXY', `http://${login}@proxy.test`);
  onTestFinished(() => vi.unstubAllEnvs());
  const checks = await doctorWith({});
  expect(checks.at(-1)).toMatchObject({ status: 'warning', detail: expect.stringContaining('HTTPS_PROXY is set') });
  expect(JSON.stringify(checks)).not.toContain(password());
});
