import { expect, it } from 'vitest';
import { password } from '../support/credentials.ts';
import { scriptedModel } from '../support/model.ts';
import { LONG_POLL, threaded } from '../support/threaded-server.ts';

const secret = password('gateway threads');

async function gatewayOnThreads(script, gateway = {}) {
  const model = await scriptedModel(script);
  const server = await threaded({ config: { ...model.config, gateway } });
  const send = (path, request) =>
    fetch(`${server.url}/gateway/scripted/v1/${path}`, {
      headers: { 'docket-key': server.key, 'docket-profile': 'team-ana' },
      ...(request && { method: 'POST', body: JSON.stringify({ model: 'scripted', ...request }) }),
    });
  const chat = (content, more) => send('chat/completions', { messages: [{ role: 'user', content }], ...more });
  const lastCalls = () => server.docket.as({ profile: 'team-ana', role: 'owner' }).context.calls('last');
  const logged = () =>
    expect.poll(() => server.lines().findLast(({ route }) => route.startsWith('/gateway')), LONG_POLL);
  return { ...server, model, send, chat, lastCalls, logged };
}

it('a gateway request blocks no other request, and a thread that dies fails only its own request', async () => {
  const { as, chat, hold, dieAt, logged, model } = await gatewayOnThreads(['Noted']);
  const finish = await hold('redact', () => chat(`HOLD password = "${secret}"`));
  expect([await as('bo')('GET /healthz'), await as('ana')('POST /v1/sessions', {})]).toMatchObject([
    { status: 200 },
    { status: 201 },
  ]);
  const answer = await finish();
  expect((await answer.json()).choices[0].message.content).toBe('Noted');
  expect(answer.headers.get('docket-packet')).toMatch(/^[0-9a-f]{24}$/);
  expect(model.requests[0].body).not.toContain(secret);
  await logged().toMatchObject({ masked: ['password'], thread: expect.stringMatching(/^gateway-/) });

  dieAt('redact');
  expect([(await chat('HOLD again')).status, (await chat('Next')).status]).toEqual([500, 200]);
});

it('passes on replies of every kind from the thread, and its errors', async () => {
  const long = 'Tea is good. '.repeat(40_000);
  const script = [
    long,
    { calls: [['Bash', { command: 'rm -rf /' }]] },
    { status: 429 },
    { text: 'Hello', cut: 2, drop: true },
  ];
  const { chat, send, logged } = await gatewayOnThreads(script, { stopBlocked: true, maxTokens: 1000 });

  const events = (await (await chat('One', { stream: true })).text()).match(/(?<=^data: )\{.*/gm).map(JSON.parse);
  expect(events.map(({ choices }) => choices[0]?.delta.content ?? '').join('')).toBe(long);
  const stopped = await chat('Two', { stream: true });
  expect(await stopped.text()).toContain('Docket');
  await logged().toMatchObject({ stopped: 1 });
  expect((await chat('Three')).status).toBe(429);
  await expect((await chat('Four', { stream: true })).text()).rejects.toThrow('terminated');

  expect((await (await send('models')).json()).data).toHaveLength(2);
  const refused = await chat(long);
  expect([refused.status, (await refused.json()).error.code]).toEqual([400, 'context_length_exceeded']);
});

it('records the partial reply when the client hangs up, even during a shutdown', async () => {
  const { chat, lastCalls, child, exited, url } = await gatewayOnThreads([{ text: 'Hello there', hang: 2 }]);
  const { body } = await chat('Hi', { stream: true });
  for await (const chunk of body.values({ preventCancel: true })) if (Buffer.from(chunk).includes('Hello')) break;
  child.kill();
  await expect.poll(() => fetch(`${url}/healthz`).catch(() => 'down'), LONG_POLL).toBe('down');
  await body.cancel();
  expect(await exited).toBe(0);
  expect(await lastCalls()).toMatchObject([{ status: 'cancelled', text: 'Hello' }]);
});
