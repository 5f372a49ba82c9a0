import { describe, expect, it } from 'vitest';
import { githubToken, password } from '../support/credentials.ts';
import { bytesUnder, setUp } from '../support/docket.ts';
import { scriptedModel } from '../support/model.ts';

const signature = `${password('signature').repeat(12)}==`;
const search = ['search_memory', { query: 'tea' }];
const assistantOf = ({ messages }) => messages.find(({ role }) => role === 'assistant');

async function chatWith(first, settings, options) {
  const server = await scriptedModel(
    Array.isArray(first) ? first : [{ ...first, calls: [search, search] }, 'Green.'],
    settings,
  );
  const made = await setUp({ config: server.config });
  const turn = await made.owner.runner.chat('Which tea?', options);
  expect(turn.text).toBe('Green.');
  return { ...made, server, turn, packet: await made.owner.context.get(turn.packetId) };
}

describe.each([
  ['whole', {}],
  ['streamed', { onText() {} }],
])('between the tool calls of %s replies', (_, options) => {
  it("reasoning_content goes back redacted, and Gemini's signature unchanged", async () => {
    const reasoning = `Try ${githubToken()} first.`;
    const { server, packet, home } = await chatWith({ reasoning, signature }, {}, options);
    const { reasoning_content, tool_calls } = assistantOf(server.bodies[1]);
    expect(reasoning_content).toMatch(/^Try \[REDACTED.*\] first\.$/);
    expect(tool_calls.map((call) => call.extra_content)).toEqual([
      { google: { thought_signature: signature } },
      undefined,
    ]);
    expect(packet.text).toContain(reasoning_content);
    expect(packet.receipt.unscanned).toBe(1);
    expect(bytesUnder(home).includes(githubToken())).toBe(false);
  });

  it("Anthropic's signed and encrypted thinking goes back byte for byte", async () => {
    const reply = { reasoning: ' Look it\nup. ', signature, encrypted: password('encrypted'), text: 'One moment.' };
    const { server, packet } = await chatWith(reply, { api: 'anthropic' }, options);
    expect(assistantOf(server.bodies[1]).content).toMatchObject([
      { type: 'thinking', thinking: reply.reasoning, signature },
      { type: 'redacted_thinking', data: reply.encrypted },
      { type: 'text', text: reply.text },
      { type: 'tool_use' },
      { type: 'tool_use' },
    ]);
    expect(packet.receipt.unscanned).toBe(2);
  });
});

it.each([
  ['holds a secret', `Use ${githubToken()}`],
  ['is too long for the budget', 'Think. '.repeat(9000)],
])('leaves out signed thinking that %s, and says so', async (_, reasoning) => {
  const { server, packet, home } = await chatWith({ reasoning, signature }, { api: 'anthropic' });
  expect(assistantOf(server.bodies[1]).content.map(({ type }) => type)).toEqual(['tool_use', 'tool_use']);
  expect(packet.receipt.notes).toEqual([expect.stringContaining('Signed reasoning was left out')]);
  expect(bytesUnder(home).includes(githubToken())).toBe(false);
});

it('clips long unsigned reasoning, and drops reasoning when the turn is over', async () => {
  const { server, owner, turn } = await chatWith({ reasoning: 'Think. '.repeat(9000) });
  expect(assistantOf(server.bodies[1]).reasoning_content).toContain('[…]');
  await owner.runner.chat('And then?', { sessionId: turn.sessionId });
  expect(JSON.stringify(server.bodies[2])).not.toContain('Think.');
});

it('calls the field reasoning for a server that refuses reasoning_content', async () => {
  const refusal = { status: 400, text: "property 'reasoning_content' is unsupported" };
  const { server } = await chatWith([{ reasoning: 'Look.', calls: [search] }, refusal, 'Green.']);
  expect(assistantOf(server.bodies[2])).toMatchObject({ reasoning: 'Look.' });
  expect(assistantOf(server.bodies[2])).not.toHaveProperty('reasoning_content');
});

it("keeps reasoning in an application's own loop, for the same model only, until the session is erased", async () => {
  const server = await scriptedModel([
    { reasoning: 'Ask the barometer.', signature, calls: [['weather', {}]] },
    'Dry.',
  ]);
  const config = { models: { one: server.model, other: server.model }, roles: { default: 'one' } };
  const { owner, home } = await setUp({ config });
  const { id: sessionId } = await owner.sessions.create();
  const build = () => owner.context.build({ summary: 'Rain?', sessionId, format: 'xml' });
  await owner.sessions.append(sessionId, [{ role: 'user', content: 'Rain?' }]);
  const { toolCalls } = await owner.models.complete(await build());
  await owner.sessions.append(sessionId, [{ role: 'tool', toolCallId: toolCalls[0].id, content: 'No' }]);
  const packet = await build();
  expect(await owner.context.get(packet.id)).toEqual(packet);
  for (const role of ['one', 'other']) await owner.models.complete(packet, { role, append: false });
  expect(assistantOf(server.bodies[1]).reasoning_content).toBe('Ask the barometer.');
  for (const text of ['barometer', signature]) expect(JSON.stringify(server.bodies[2])).not.toContain(text);

  await owner.lineage.erase('session', sessionId);
  for (const text of ['barometer', signature]) expect(bytesUnder(home).includes(text)).toBe(false);
});
