import { expect, it, onTestFinished } from 'vitest';
import { setUp } from '../support/docket.ts';
import { scriptedModel } from '../support/model.ts';

async function callerOf(script, settings) {
  const server = await scriptedModel(script, settings);
  const { owner } = await setUp({ config: server.config });
  const packet = await owner.context.build({ summary: 'Say hello' });
  return { server, complete: () => owner.models.complete(packet) };
}

it('gives the limit of a reply its newer name where a model refuses the older', async () => {
  const { server, complete } = await callerOf((body) =>
    'max_tokens' in body ? { status: 400, text: "Unsupported parameter: 'max_tokens'" } : 'Hello',
  );
  expect((await complete()).text).toBe('Hello');
  expect(server.bodies).toMatchObject([{ max_tokens: 4096 }, { max_completion_tokens: 4096 }]);
});

it.each([
  [409, {}, 2],
  [400, { 'x-should-retry': 'true' }, 2],
  [429, { 'x-should-retry': 'false' }, 1],
  [400, {}, 1],
])("after %i with %j sends as often as the providers' SDKs do", async (status, headers, count) => {
  const script = [{ status, text: 'max_tokens is too large', headers: { ...headers, 'retry-after-ms': '1' } }];
  const { server, complete } = await callerOf(script, { retries: 1 });
  await expect(complete()).rejects.toMatchObject({ code: 'model_error' });
  expect(server.bodies).toHaveLength(count);
});

it("waits for as long as config says, also past the patience of Node's fetch", async () => {
  const name = Symbol.for('undici.globalDispatcher.1');
  // Using any part of fetch makes the dispatcher.
  new Headers();
  const usual = globalThis[name];
  globalThis[name] = new usual.constructor({ headersTimeout: 1 });
  onTestFinished(() => void Reflect.set(globalThis, name, usual));
  // The patient call is answered only once fetch has given up on one that began later.
  const hasty = await callerOf([{ hang: true }]);
  const { complete } = await callerOf(() => hasty.complete().catch(({ message }) => message), { timeoutSeconds: 600 });
  expect((await complete()).text).toContain('UND_ERR_HEADERS_TIMEOUT');
});
