// Tests for what is specific to Codex: code mode, long-running processes, zstd, and WebSocket upgrades.
import { once } from 'node:events';
import { request } from 'node:http';
import { expect, it } from 'vitest';
import { githubToken, password } from '../support/credentials.ts';
import { gatewayTo } from '../support/gateway.ts';
import { loopback } from '../support/loopback.ts';
import { WIRE } from '../support/model.ts';

const RESPONSES = '/v1/responses';
const WITHHELD = expect.stringMatching(/^\[Docket withheld/);
const config = { gateway: { stopBlocked: true } };

const exec = (call_id, input, output) => [
  { type: 'custom_tool_call', call_id, name: 'exec', input },
  { type: 'custom_tool_call_output', call_id, output },
];
const call = (call_id, name, args, output) => [
  { type: 'function_call', call_id, name, arguments: JSON.stringify(args) },
  { type: 'function_call_output', call_id, output },
];
const outputsOf = ({ input }) => input.flatMap(({ output }) => output ?? []);
const replyWith = (input) => ({
  raw: JSON.stringify({
    status: 'completed',
    output: [{ type: 'custom_tool_call', call_id: 'c9', name: 'exec', input }],
  }),
});

it('withholds what a script in code mode read from a forbidden file', async () => {
  const { post, upstream } = await gatewayTo(['Hi']);
  const scripts = [
    'const r = await tools.exec_command({cmd:"cat .env"}); text(r.output)',
    "const path = '.env'; text(await tools.exec_command({ cmd: 'head ' + path }))",
    'await Promise.all([tools.exec_command({cmd:"ls"}), tools["exec_command"]({cmd:`sed -n 1p .env`})])',
    'for (const f of ["a.txt", ".env"]) text(await tools.exec_command({cmd: "cat " + f}))',
    'text(await tools.exec_command({cmd:"cat README.md"})) // not .env',
  ];
  await post(RESPONSES, { input: scripts.flatMap((script, at) => exec(`c${at}`, script, 'Text')) });
  expect(outputsOf(upstream.bodies[0])).toEqual([...Array(4).fill(WITHHELD), 'Text']);
});

it.each([
  ['await tools.exec_command({cmd:"rm -rf /"})', 'block'],
  ['await tools.exec_command({cmd:"git status"})', 'allow'],
  ['await tools.exec_command({cmd: load("next")})', 'confirm'],
  ['const run = tools.exec_command; await run({cmd:"ls"})', 'confirm'],
])('rates the script %s as %s', async (script, level) => {
  const { post, owner } = await gatewayTo([replyWith(script)], { config });
  const { body } = await post(RESPONSES, { input: 'Go' });
  expect(body.output[0].type).toBe(level === 'block' ? 'message' : 'custom_tool_call');
  expect(await owner.context.calls('last')).toMatchObject([{ toolCalls: [{ level: expect.stringMatching(level) }] }]);
});

it('restores a secret into a patch within a script', async () => {
  const secret = `${password()}'x`;
  const scriptWith = (value) =>
    `await tools.apply_patch("*** Begin Patch\\n*** Update File: app.yaml\\n@@\\n-password: ${value}\\n*** End Patch")`;
  const { post } = await gatewayTo((body) => replyWith(scriptWith(/\[REDACTED:[^\]]+\]/.exec(outputsOf(body)))));
  const input = exec('c1', 'text(await tools.exec_command({cmd:"cat app.yaml"}))', `password: "${secret}"`);
  expect((await post(RESPONSES, { input })).body.output[0].input).toBe(scriptWith(secret.replace("'", "\\'")));
});

it('follows a process through write_stdin', async () => {
  const { post, upstream } = await gatewayTo(['Hi']);
  const input = [
    ...call('c1', 'exec_command', { cmd: 'bash', tty: true }, 'Process running with session ID 7'),
    ...call('c2', 'write_stdin', { session_id: 7, chars: 'cat .env\n' }, 'A=1'),
    ...call('c3', 'write_stdin', { session_id: 7, chars: '' }, 'B=2'),
    ...call('c4', 'write_stdin', { session_id: 7, chars: 'ls\n' }, 'a.ts'),
    ...call('c5', 'exec_command', { cmd: 'sleep 60; cat .env' }, 'Process running with session ID 8'),
    ...call('c6', 'write_stdin', { session_id: 8 }, 'C=3'),
  ];
  await post(RESPONSES, { input });
  expect(outputsOf(upstream.bodies[0]).slice(1)).toEqual([WITHHELD, WITHHELD, 'a.ts', WITHHELD, WITHHELD]);
});

/** Builds a zstd frame with one uncompressed block. */
function zstdFrameOf(text) {
  const [content, head] = [Buffer.from(text), Buffer.from('28b52ffda000000000000000', 'hex')];
  head.writeUInt32LE(content.length, 5);
  head.writeUIntLE((content.length << 3) | 1, 9, 3);
  return Buffer.concat([head, content]);
}

it('scans a zstd body, and refuses a truncated one', async () => {
  const { url, upstream } = await gatewayTo(['Hi']);
  const frame = zstdFrameOf(JSON.stringify({ input: `Use ${githubToken()}` }));
  const send = (body) => fetch(url() + RESPONSES, { method: 'POST', headers: { 'content-encoding': 'zstd' }, body });
  expect([(await send(frame)).status, (await send(frame.subarray(0, 30))).status]).toEqual([200, 400]);
  expect(upstream.bodies).toEqual([{ input: expect.stringMatching(/^Use \[REDACTED/) }]);
});

it('reviews a stream that has no Content-Type', async () => {
  const { events } = WIRE[RESPONSES]({ calls: [['exec_command', { cmd: 'rm -rf /' }]] });
  const upstream = await loopback((_, response) => response.end(events.join('')));
  const { post } = await gatewayTo(undefined, { upstream, config });
  const { body } = await post(RESPONSES, { input: 'Go', stream: true });
  expect([body.includes('function_call'), body.includes('Docket stopped')]).toEqual([false, true]);
});

it('answers a WebSocket upgrade with 426, so that the client falls back to HTTP', async () => {
  const { url, upstream } = await gatewayTo(['Hi']);
  const headers = { connection: 'Upgrade', upgrade: 'websocket', 'sec-websocket-version': '13' };
  const [response] = await once(request(url() + RESPONSES, { headers }).end(), 'response');
  expect([response.resume().statusCode, upstream.requests]).toEqual([426, []]);
});
