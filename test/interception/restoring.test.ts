import { expect, it } from 'vitest';
import { password, privateKey } from '../support/credentials.ts';
import { bytesUnder } from '../support/docket.ts';
import { afterCalling, afterReading, gatewayTo } from '../support/gateway.ts';
import { folderWith } from '../support/scratch.ts';
import { assistant, user } from '../support/sessions.ts';

const CHAT = '/v1/chat/completions';
const PLACEHOLDER = /\[REDACTED:[^\]]+\]/;
const KEY = privateKey(3);
const BODY = KEY.lines.join('\n');

/** The model answers `request` with one call, whose result the client then sends with the history. */
async function roundTrip(request, tool, inputWith, options) {
  const script = ({ messages }, count) =>
    count === 1 ? { calls: [[tool, inputWith(PLACEHOLDER.exec(messages.at(-1).content)[0])]] } : 'Done';
  const { post, upstream, settle, home } = await gatewayTo(script, options);
  const { message } = (await post(CHAT, request)).body.choices[0];
  const [call] = message.tool_calls;
  const next = {
    ...request,
    messages: [...request.messages, message, { role: 'tool', tool_call_id: call.id, content: 'ok' }],
  };
  await post(CHAT, next);
  await settle();
  await post(CHAT, next);
  const [first, second, afterRestart] = upstream.bodies;
  expect([second.messages.slice(0, 3), afterRestart]).toEqual([first.messages, second]);
  const written = inputWith(PLACEHOLDER.exec(first.messages[2].content)[0]);
  expect(JSON.parse(second.messages[3].tool_calls[0].function.arguments)).toEqual(written);
  return { got: JSON.parse(call.function.arguments), home };
}

it.each([password(), 'swordfish'])('masks a restored secret again even where no name marks it (%#)', async (secret) => {
  const inputWith = (text) => ({
    file_path: 'app.yaml',
    old_string: `app:${text}@db`,
    new_string: `login("${text}") -p${text}.`,
  });
  const { got, home } = await roundTrip(
    afterReading('app.yaml', `url: postgres://app:${secret}@db/x`),
    'Edit',
    inputWith,
  );
  expect([got, bytesUnder(home).includes(secret)]).toEqual([inputWith(secret), false]);
});

it('masks a secret in later turns only, and leaves a plain word that is also a password', async () => {
  const { post, upstream } = await gatewayTo(['Hi']);
  const mention = `Try ${password()} with swordfish`;
  const found = user(`password: ${password()}\nurl: postgres://app:swordfish@db/x`);
  await post(CHAT, { messages: [user(mention), found, assistant(mention)], user: mention });
  const [{ messages, user: setting }] = upstream.bodies;
  const placeholder = PLACEHOLDER.exec(messages[1].content)[0];
  expect([messages[0].content, messages[2].content, setting]).toEqual([
    mention,
    `Try ${placeholder} with swordfish`,
    mention,
  ]);
  await post(CHAT, { messages: [user('Hello'), assistant(mention)] });
  expect(upstream.bodies[1].messages[1].content).toBe(mention);
});

it('masks a restored secret again after the client has dropped the result that it came from', async () => {
  const { post, upstream } = await gatewayTo(({ messages }, count) =>
    count === 1
      ? { calls: [['Edit', { file_path: 'a.yaml', old_string: PLACEHOLDER.exec(messages[2].content)[0] }]] }
      : 'Done',
  );
  const { message } = (await post(CHAT, afterReading('a.yaml', `password: ${password()}`))).body.choices[0];
  await post(CHAT, { messages: [...afterReading('a.yaml', '[cleared]').messages, message] });
  expect([JSON.stringify(message), upstream.requests[1].body].map((text) => text.includes(password()))).toEqual([
    true,
    false,
  ]);
});

it("leaves a weak password alone in other files, and in its own file's path", async () => {
  const { post, upstream } = await gatewayTo(['Hi']);
  const { messages } = afterReading('shop_db1/a.yaml', 'url: postgres://app:shop_db1@db/x');
  const calls = [
    afterCalling('Write', { file_path: 'README.md', content: 'Start shop_db1' }).messages[1],
    afterCalling('Edit', { file_path: 'shop_db1/a.yaml', old_string: 'db/x' }).messages[1],
  ];
  for (const call of calls) await post(CHAT, { messages: [...messages, call] });
  expect(upstream.bodies.map((body) => body.messages[3])).toEqual(calls);
});

const numbered = (gutter) =>
  KEY.pem
    .split('\n')
    .map((line, at) => gutter(at + 1) + line)
    .join('\n');

it.each([
  ['an arrow', numbered((number) => `     ${number}→`)],
  ['a bar', numbered((number) => `     ${number}|`)],
  ['zeros and a bar', numbered((number) => `0000${number}| `)],
  ['a colon', numbered((number) => `${number}: `)],
  ['JSON around it', JSON.stringify({ output: KEY.pem })],
])('restores the original bytes of a key that was read with %s', async (_, shown) => {
  const { got } = await roundTrip(afterReading('a.txt', shown), 'Write', (content) => ({
    file_path: 'a.txt',
    content,
  }));
  expect(got.content).toBe(BODY);
});

it.each(['private_key', 'content'])('keeps the escapes of a key in the field %s of a JSON file', async (field) => {
  const file = JSON.stringify({ [field]: KEY.pem });
  const { got } = await roundTrip(afterReading('a.json', file), 'Write', (content) => ({
    file_path: 'a.json',
    content,
  }));
  expect(got.content).toBe(KEY.lines.join('\\n'));
});

it("restores a secret into a patch's section for the same file, however its path is written", async () => {
  const project = folderWith({ 'a.txt': '' });
  const patchWith = (own) =>
    `*** Begin Patch\n*** Update File: a.txt\n@@\n-${own}\n*** Add File: b.txt\n+Hello\n*** End Patch`;
  const request = afterCalling('shell', { command: ['cat', 'a.txt'], workdir: project }, KEY.pem);
  const { got } = await roundTrip(request, 'apply_patch', (text) => ({ input: patchWith(text) }), { project });
  expect(got.input).toBe(patchWith(KEY.lines.join('\n-')));
});

it('stops a shortened placeholder where the file has a secret, and lets the same word pass elsewhere', async () => {
  const project = folderWith({ 'app.yaml': `password: ${password()}\n` });
  const contents = ['password: "[REDACTED]"', 'password: [REDACTED:secret]', 'logAs: "[REDACTED]"'];
  const { post } = await gatewayTo(
    contents.map((content) => ({ calls: [['Write', { file_path: 'app.yaml', content }]] })),
    { project },
  );
  const passed = [];
  for (const _ of contents) {
    const { body } = await post(CHAT, afterReading('app.yaml', `password: ${password()}`));
    passed.push(body.choices[0].message.tool_calls?.length ?? 0);
  }
  expect(passed).toEqual([0, 0, 1]);
});
