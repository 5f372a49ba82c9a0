import { expect, it } from 'vitest';
import { setUp } from '../support/docket.ts';
import { scriptedModel } from '../support/model.ts';

async function callerOf(script, settings) {
  const server = await scriptedModel(script, settings);
  const { owner } = await setUp({ config: server.config });
  const packet = await owner.context.build({ summary: 'Say hello' });
  return { server, complete: () => owner.models.complete(packet), stream: () => owner.models.stream(packet).result };
}

const limitOf = (body) =>
  Object.keys(body)
    .filter((name) => name.startsWith('max_'))
    .join();

it('switches to max_completion_tokens if a model rejects max_tokens, and remembers that', async () => {
  const { server, complete } = await callerOf((body) =>
    'max_tokens' in body ? { status: 400, text: "Unsupported parameter: 'max_tokens'" } : 'Hello',
  );
  expect((await complete()).text).toBe('Hello');
  await complete();
  expect(server.bodies.map(limitOf)).toEqual(['max_tokens', 'max_completion_tokens', 'max_completion_tokens']);
});

it.each([
  ['o3-mini', 'max_completion_tokens'],
  ['gpt-5.1', 'max_completion_tokens'],
  ['gpt-oss:20b', 'max_tokens'],
  ['olmo2', 'max_tokens'],
])('gives %s its limit as %s at once', async (model, name) => {
  const { server, complete } = await callerOf(['Hello'], { model });
  await complete();
  expect(server.bodies.map(limitOf)).toEqual([name]);
});

it.each([
  ['anthropic', 'overloaded_error', 1, 2],
  ['anthropic', 'overloaded_error', 3, 1],
  ['anthropic', 'invalid_request_error', 1, 1],
  ['openai', 'server_error', 1, 2],
])('sends to %s, after %s in a stream of %i events, %i times', async (api, type, cut, count) => {
  const broken = { text: 'Hello', cut, error: { type, message: 'Not now' } };
  const { server, stream } = await callerOf([broken, 'Hello'], { api, retries: 1 });
  const outcome = await stream().then(
    ({ text }) => text,
    ({ message }) => message,
  );
  expect(outcome).toMatch(count === 2 ? /^Hello$/ : /failed: Not now$/);
  expect(server.bodies).toHaveLength(count);
});

it('does not retry when the quota is used up, and points to billing', async () => {
  const error = { type: 'insufficient_quota', code: 'insufficient_quota' };
  const { server, complete } = await callerOf([{ status: 429, error }], { retries: 2 });
  await expect(complete()).rejects.toMatchObject({ code: 'model_error', hint: expect.stringContaining('billing') });
  expect(server.bodies).toHaveLength(1);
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
