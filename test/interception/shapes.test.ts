import { describe, expect, it } from 'vitest';
import { routeOf } from '../../src/interception/index.ts';
import { ReplyReader } from '../../src/interception/reply/reply-reader.ts';
import { githubToken } from '../support/credentials.ts';
import { gatewayTo } from '../support/gateway.ts';
import { user } from '../support/sessions.ts';

// Tests for the less common shapes in the types of the providers' SDKs.
const [CHAT, RESPONSES, MESSAGES] = ['/v1/chat/completions', '/v1/responses', '/v1/messages'];

async function read(path, events) {
  const reviewed = [];
  const reader = new ReplyReader(routeOf(path).protocol, {
    holdsCalls: true,
    holdsText: () => false,
    reviewCall: async (call) => reviewed.push(`${call.name} ${call.arguments}`) && { arguments: call.arguments },
    reviewText: async (text) => text,
  });
  for (const data of events.map((event) => JSON.stringify(event))) await reader.take({ original: data, data });
  await reader.end();
  return { reviewed, text: reader.text, metadata: reader.metadata };
}

const chunk = (delta, more) => ({ object: 'chat.completion.chunk', choices: [{ index: 0, delta, ...more }] });
const whole = (message) => ({ choices: [{ message, finish_reason: 'stop' }] });
const piece = (id, fields) => chunk({ tool_calls: [{ index: 0, id, function: fields }] });
const toolUse = { type: 'tool_use', id: 'c1', name: 'run', input: { a: 1 } };

describe('a reply', () => {
  it.each([
    ['a function_call', CHAT, [whole({ function_call: { name: 'run', arguments: '{"a":1}' } })]],
    [
      'a function_call in pieces',
      CHAT,
      [chunk({ function_call: { name: 'run', arguments: '{"a"' } }), chunk({ function_call: { arguments: ':1}' } })],
    ],
    [
      'an empty call beside it',
      CHAT,
      [chunk({ function_call: { name: '', arguments: '' } }), piece('c1', { name: 'run', arguments: '{"a":1}' })],
    ],
    ['a late name', CHAT, [piece('c1', { arguments: '{"a"' }), piece(undefined, { name: 'run', arguments: ':1}' })]],
    [
      'an id for each piece',
      CHAT,
      [piece('c1', { name: 'run', arguments: '{"a"' }), piece('c2', { arguments: ':1}' })],
    ],
    [
      'a block that starts whole',
      MESSAGES,
      [
        { type: 'content_block_start', index: 0, content_block: toolUse },
        { type: 'content_block_stop', index: 0 },
      ],
    ],
    ['a message that starts whole', MESSAGES, [{ type: 'message_start', message: { content: [toolUse] } }]],
  ])('has its call reviewed once, given %s', async (_, path, events) => {
    expect((await read(path, events)).reviewed).toEqual(['run {"a":1}']);
  });

  it.each([{ action: { type: 'wait' } }, { actions: [{ type: 'wait' }] }])('has %j reviewed', async (fields) => {
    const { reviewed } = await read(RESPONSES, [{ output: [{ type: 'computer_call', call_id: 'c1', ...fields }] }]);
    expect(reviewed).toEqual([`computer ${JSON.stringify(Object.values(fields)[0])}`]);
  });

  it.each([
    [CHAT, [whole({ content: null, refusal: 'No way' })]],
    [CHAT, [chunk({ refusal: 'No ' }), chunk({ refusal: 'way' })]],
    [CHAT, [chunk({ content: 'No ' }, { message: null }), chunk({ content: 'way' }, { message: { content: '' } })]],
    [RESPONSES, [{ output: [{ type: 'message', content: [{ type: 'refusal', refusal: 'No way' }] }] }]],
    [RESPONSES, ['No ', 'way'].map((delta) => ({ type: 'response.refusal.delta', output_index: 0, delta }))],
    [MESSAGES, [{ type: 'content_block_start', index: 0, content_block: { type: 'text', text: 'No way' } }]],
  ])('of %s has its text recorded: %j', async (path, events) => {
    expect((await read(path, events)).text).toBe('No way');
  });

  it('keeps the cached tokens that its last usage count leaves out', async () => {
    const { metadata } = await read(MESSAGES, [
      { type: 'message_start', message: { usage: { input_tokens: 5, cache_read_input_tokens: 100 } } },
      { type: 'message_delta', usage: { input_tokens: 5, cache_read_input_tokens: null, output_tokens: 7 } },
    ]);
    expect(metadata).toMatchObject({ input: 105, output: 7 });
  });
});

describe('a request', () => {
  async function sent(path, body) {
    const { post, upstream } = await gatewayTo(['Hello']);
    await post(path, body);
    return upstream.bodies[0];
  }
  const WITHHELD = expect.stringContaining('Docket withheld');

  it('has a forbidden result replaced in the shape that its call requires', async () => {
    const outcome = { type: 'exit', exit_code: 0 };
    const { input } = await sent(RESPONSES, {
      input: [
        { type: 'shell_call', call_id: 'c1', action: { commands: ['cat .env'] } },
        { type: 'shell_call_output', call_id: 'c1', output: [{ stdout: 'A=1', stderr: '', outcome }] },
      ],
    });
    expect(input[1].output).toEqual([{ stdout: WITHHELD, stderr: '', outcome }]);
    const { messages } = await sent(CHAT, {
      messages: [
        { role: 'assistant', function_call: { name: 'read_file', arguments: '{"path":".env"}' } },
        { role: 'function', name: 'read_file', content: 'A=1' },
      ],
    });
    expect(messages[1].content).toEqual(WITHHELD);
  });

  it('keeps what the provider ran or signed unchanged', async () => {
    const call = { type: 'server_tool_use', id: 's1', name: 'bash_code_execution', input: { command: 'cat .env' } };
    const result = (type, content) => ({ type: `${type}_tool_result`, tool_use_id: 's1', content });
    const messages = [
      user('Hi'),
      { role: 'assistant', content: [call] },
      {
        role: 'assistant',
        content: [result('bash_code_execution', { type: 'bash_code_execution_result', stdout: '' })],
      },
      { role: 'assistant', content: [result('code_execution', { encrypted_stdout: githubToken() })] },
    ];
    expect((await sent(MESSAGES, { messages })).messages).toEqual(messages);
    const input = [{ type: 'program', call_id: 'c1', code: '1', fingerprint: githubToken() }];
    expect((await sent(RESPONSES, { input })).input).toEqual(input);
  });

  it("has a tool's examples scanned, whatever their fields are called", async () => {
    const tools = [{ name: 'sign', input_schema: {}, input_examples: [{ signature: githubToken() }] }];
    expect(JSON.stringify(await sent(MESSAGES, { messages: [user('Hi')], tools }))).not.toContain(githubToken());
  });
});
