import { once } from 'node:events';
import { createGzip, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { routeOf } from '../../src/interception/index.ts';
import { ReplyReader } from '../../src/interception/reply/reply-reader.ts';
import { ServerSentEvents } from '../../src/surfaces/gateway/framing/server-sent-events.ts';
import { githubToken } from '../support/credentials.ts';
import { afterReading, gatewayTo } from '../support/gateway.ts';
import { loopback } from '../support/loopback.ts';
import { lastOf, WIRE } from '../support/model.ts';
import { user } from '../support/sessions.ts';

const CHAT = '/v1/chat/completions';
const placeholderIn = (body) => /\[REDACTED:[^\]]+\]/.exec(lastOf(body))[0];

describe.each(Object.keys(WIRE))('a stream of %s', (path) => {
  const reviewer = (to) => ({
    holdsCalls: true,
    holdsText: (text) => /<[^>]*$/.test(text),
    reviewCall: async (call) => ({ arguments: call.arguments.replace('<held>', to) }),
    reviewText: async (text) => text.replace('<held>', to),
  });
  async function pass(bytes, cuts, to) {
    const [splitter, reader] = [new ServerSentEvents(), new ReplyReader(routeOf(path).protocol, reviewer(to))];
    const ends = [...cuts.toSorted((a, b) => a - b), bytes.length];
    let output = '';
    for (const event of [
      ...ends.flatMap((end, at) => splitter.push(bytes.subarray(ends[at - 1] ?? 0, end))),
      ...splitter.end(),
    ])
      output += (await reader.take(event)).join('');
    return {
      output: output + (await reader.end()).join(''),
      text: reader.text,
      calls: reader.calls,
      metadata: reader.metadata,
    };
  }

  it.each(['\n', '\r\n', '\r'])('gives the same result wherever it is split, with %j between lines', async (ending) => {
    const reply = { text: 'é <held> 漢', calls: [['Write', { a: '<held>', b: 'é' }]] };
    const stream = `: hello\n\n${WIRE[path](reply).events.join('')}`.replaceAll('\n', ending);
    const bytes = Buffer.from(stream);
    expect((await pass(bytes, [], '<held>')).output).toBe(stream);
    const whole = await pass(bytes, [], 'free');
    expect(whole).toMatchObject({
      text: reply.text,
      calls: [{ name: 'Write', arguments: '{"a":"<held>","b":"é"}' }],
      metadata: { isFinished: true, output: 7 },
    });
    expect(await pass(Buffer.from(whole.output), [], '')).toMatchObject({
      text: 'é free 漢',
      calls: [{ arguments: '{"a":"free","b":"é"}' }],
    });

    const everyByte = [...bytes.keys()];
    for (const cuts of [everyByte, ...(ending === '\r\n' ? everyByte.map((cut) => [cut]) : [])])
      expect(JSON.stringify(await pass(bytes, cuts, 'free'))).toBe(JSON.stringify(whole));
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.nat(bytes.length)),
        async (cuts) => void expect(await pass(bytes, cuts, 'free')).toEqual(whole),
      ),
      { seed: 9, numRuns: 50 },
    );
  });
});

it.each([
  ['the file that it was read from', ['Edit', (secret) => ({ file_path: './app.yaml', new_string: secret })], null],
  ['a command that writes that file', ['Bash', (secret) => ({ command: `echo ${secret} > app.yaml` })], null],
  ['another file', ['Write', (secret) => ({ file_path: 'public/app.yaml', content: secret })], 'other_file'],
  ['an unknown tool', ['mcp__fs__write_file', (secret) => ({ path: 'app.yaml', content: secret })], 'tool_not_listed'],
  [
    'the same file, from another request',
    ['Write', () => ({ file_path: 'app.yaml', content: '[REDACTED:github-token:0123456789ab]' })],
    'unknown_secret',
  ],
])('records the outcome for a placeholder in %s', async (_, [tool, inputWith], why) => {
  const { post, owner } = await gatewayTo((body) => ({
    text: placeholderIn(body),
    calls: [[tool, inputWith(placeholderIn(body))]],
  }));
  const { message } = (await post(CHAT, afterReading('app.yaml', `token: ${githubToken()}`))).body.choices[0];
  expect(message.content).not.toContain(githubToken());
  expect(message.tool_calls?.[0].function.arguments).toEqual(why ? undefined : expect.stringContaining(githubToken()));
  const entries = (await owner.ledger.list()).items.filter(({ type }) => type.startsWith('placeholder.'));
  expect(entries).toMatchObject([{ type: why ? 'placeholder.left' : 'placeholder.restored', details: { tool, why } }]);
});

it("restores a customer's own address in the reply, even across deltas", async () => {
  const config = { redaction: { personal: ['email'] }, gateway: { restorePersonal: true } };
  const { post, upstream } = await gatewayTo(
    (body) => ({ text: `To ${placeholderIn(body)}.`, calls: [['send', { to: placeholderIn(body) }]] }),
    { config },
  );
  const { body } = await post(CHAT, { stream: true, messages: [user('I am ana@shop.test')] });
  expect([
    body.match(/ana@shop\.test/g)?.length,
    body.includes('REDACTED'),
    upstream.requests[0].body.includes('ana@'),
  ]).toEqual([2, false, false]);
});

it("counts a stopped call among the guard's patterns", async () => {
  const { post, owner } = await gatewayTo([{ calls: [['Bash', { command: 'rm -rf /' }]] }], {
    config: { gateway: { stopBlocked: true } },
  });
  await post(CHAT, { messages: [user('Tidy up')] });
  expect((await owner.guard.patterns()).items).toMatchObject([
    { kind: 'refusal', action: expect.stringContaining('rm -rf') },
  ]);
});

it('forwards a compressed stream as it arrives, and on a hang-up cancels the call and records the partial reply', async () => {
  let closed = Promise.resolve();
  const upstream = await loopback((_, response) => {
    closed = once(response, 'close');
    const gzip = createGzip();
    gzip.pipe(response.writeHead(200, { 'content-type': 'text/event-stream', 'content-encoding': 'gzip' }));
    gzip.write(WIRE[CHAT]({ text: 'Hello there' }).events[1]);
    gzip.flush();
  });
  const { url, owner, settle } = await gatewayTo(undefined, { upstream });
  const { body } = await fetch(url() + CHAT, {
    method: 'POST',
    body: JSON.stringify({ stream: true, messages: [user('Hi')] }),
  });
  for await (const chunk of body) if (Buffer.from(chunk).includes('Hello')) break;
  await closed;
  await settle();
  expect(await owner.context.calls('last')).toMatchObject([{ status: 'cancelled', text: 'Hello' }]);
});

it('does not let an interrupted stream look like a complete one', async () => {
  const { post, owner, settle, log } = await gatewayTo([{ text: 'Hello there', cut: 2, drop: true }]);
  await expect(post(CHAT, { stream: true, messages: [user('Hi')] })).rejects.toThrow();
  await settle();
  expect(await owner.context.calls('last')).toMatchObject([{ status: 'failed' }]);
  expect(log).toMatchObject([{ code: 'model_error' }]);
});

it.each(['identity', 'gzip'])('answers with an error when a whole reply breaks off (%s)', async (encoding) => {
  const upstream = await loopback((_, response) => {
    response.writeHead(200, { 'content-type': 'application/json', 'content-encoding': encoding });
    const json = Buffer.from(JSON.stringify(WIRE[CHAT]({ text: 'Hello there' }).whole));
    response.write((encoding === 'gzip' ? gzipSync(json) : json).subarray(0, 40), () => response.destroy());
  });
  const { post, owner, settle } = await gatewayTo(undefined, { upstream });
  expect(await post(CHAT, { messages: [user('Hi')] })).toMatchObject({
    status: 502,
    body: { error: { message: expect.stringContaining("The upstream's reply broke off") } },
  });
  await settle();
  expect(await owner.context.calls('last')).toMatchObject([{ status: 'failed' }]);
});

it('cancels a call that the upstream has not begun to answer when the client hangs up', async () => {
  const client = new AbortController();
  let closed = Promise.resolve();
  const upstream = await loopback((_, response) => {
    closed = once(response, 'close');
    client.abort();
  });
  const { url, owner, settle } = await gatewayTo(undefined, { upstream });
  const body = JSON.stringify({ messages: [user('Hi')] });
  await expect(fetch(url() + CHAT, { method: 'POST', body, signal: client.signal })).rejects.toThrow();
  await closed;
  await settle();
  expect(await owner.context.calls('last')).toMatchObject([
    { status: 'cancelled', problem: 'The client disconnected, or the server shut down' },
  ]);
});
