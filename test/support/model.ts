import { loopback } from './loopback.ts';
import { converseWire, geminiWire, halves, invokeWire, ollamaWire } from './other-protocols.ts';

const event = (data, name) => `${name ? `event: ${name}\n` : ''}data: ${JSON.stringify(data)}\n\n`;

const callsOf = ({ calls = [] }) =>
  calls.map(([name, input], at) => ({
    id: `call_${name}_${at}`,
    name,
    json: typeof input === 'string' ? input : JSON.stringify(input),
  }));

const EMPTY_BLOCKS = { text: { text: '' }, thinking: { thinking: '', signature: '' }, tool_use: { input: {} } };

const deltasOf = ({ text = '', thinking = '', signature, input }) => [
  ...halves(text).map((piece) => ({ type: 'text_delta', text: piece })),
  ...halves(thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece })),
  ...(signature ? [{ type: 'signature_delta', signature }] : []),
  ...halves(JSON.stringify(input) ?? '').map((piece) => ({ type: 'input_json_delta', partial_json: piece })),
];

/** Encodes a scripted reply in each route's protocol, both as a whole response and as the events of a stream. */
export const WIRE = {
  '/v1/chat/completions'(reply) {
    const calls = callsOf(reply);
    const head = { id: 'chat-1', created: 1, model: 'scripted' };
    const finish_reason = reply.finish ?? (calls.length > 0 ? 'tool_calls' : 'stop');
    const usage = { prompt_tokens: 11, completion_tokens: 7, total_tokens: 18 };
    const chunk = (delta, more) =>
      event({ ...head, object: 'chat.completion.chunk', choices: [{ index: 0, delta, finish_reason: null, ...more }] });
    // Gemini signs only the first of several calls.
    const signed = (index) =>
      index === 0 && reply.signature && { extra_content: { google: { thought_signature: reply.signature } } };
    const tool_calls = calls.map(({ id, name, json }, index) => ({
      id,
      type: 'function',
      function: { name, arguments: json },
      ...signed(index),
    }));
    const thought = reply.reasoning && { reasoning_content: reply.reasoning };
    const message = {
      role: 'assistant',
      content: reply.text ?? null,
      ...thought,
      ...(calls.length > 0 && { tool_calls }),
    };
    return {
      whole: { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
      events: [
        chunk({ role: 'assistant' }),
        ...halves(reply.reasoning ?? '').map((reasoning_content) => chunk({ reasoning_content })),
        ...halves(reply.text ?? '').map((content) => chunk({ content })),
        ...calls.flatMap(({ id, name, json }, index) => [
          chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' }, ...signed(index) }] }),
          ...halves(json).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
        ]),
        chunk({}, { finish_reason }),
        event({ ...head, object: 'chat.completion.chunk', choices: [], usage }),
        'data: [DONE]\n\n',
      ],
    };
  },
  '/v1/responses'(reply, count = 1) {
    const text = reply.text && { type: 'output_text', text: reply.text, annotations: [] };
    const output = [
      ...(text ? [{ type: 'message', id: 'msg_1', role: 'assistant', status: 'completed', content: [text] }] : []),
      ...callsOf(reply).map(({ id, name, json }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: json,
        status: 'completed',
      })),
    ];
    const whole = {
      id: `resp_${count}`,
      object: 'response',
      model: 'scripted',
      status: 'completed',
      output,
      usage: { input_tokens: 11, output_tokens: 7 },
    };
    const named = (type, fields) => event({ type: `response.${type}`, ...fields }, `response.${type}`);
    const inside = (item, at) =>
      item.type === 'message'
        ? [
            named('content_part.added', { ...at, content_index: 0, part: { ...text, text: '' } }),
            ...halves(text.text).map((delta) => named('output_text.delta', { ...at, content_index: 0, delta })),
            named('output_text.done', { ...at, content_index: 0, text: text.text }),
            named('content_part.done', { ...at, content_index: 0, part: text }),
          ]
        : [
            ...halves(item.arguments).map((delta) => named('function_call_arguments.delta', { ...at, delta })),
            named('function_call_arguments.done', { ...at, arguments: item.arguments }),
          ];
    const events = output.flatMap((item, output_index) => [
      named('output_item.added', {
        output_index,
        item: { ...item, ...(item.content ? { content: [] } : { arguments: '' }) },
      }),
      ...inside(item, { output_index, item_id: item.id }),
      named('output_item.done', { output_index, item }),
    ]);
    return {
      whole,
      events: [
        named('created', { response: { ...whole, status: 'in_progress', output: [], usage: null } }),
        ...events,
        named('completed', { response: whole }),
      ],
    };
  },
  '/v1/messages'(reply, count = 1) {
    const calls = callsOf(reply);
    const head = { id: `msg_${count}`, type: 'message', role: 'assistant', model: 'scripted', stop_sequence: null };
    const stop_reason = reply.finish === 'length' ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn';
    const content = [
      ...(reply.reasoning ? [{ type: 'thinking', thinking: reply.reasoning, signature: reply.signature }] : []),
      ...(reply.encrypted ? [{ type: 'redacted_thinking', data: reply.encrypted }] : []),
      ...(reply.text ? [{ type: 'text', text: reply.text }] : []),
      ...calls.map(({ id, name, json }) => ({ type: 'tool_use', id, name, input: JSON.parse(json) })),
    ];
    const named = (type, fields) => event({ type, ...fields }, type);
    return {
      whole: { ...head, content, stop_reason, usage: { input_tokens: 11, output_tokens: 7 } },
      events: [
        named('message_start', {
          message: { ...head, content: [], stop_reason: null, usage: { input_tokens: 11, output_tokens: 0 } },
        }),
        ...content.flatMap((block, index) => [
          named('content_block_start', { index, content_block: { ...block, ...EMPTY_BLOCKS[block.type] } }),
          ...deltasOf(block).map((delta) => named('content_block_delta', { index, delta })),
          named('content_block_stop', { index }),
        ]),
        named('message_delta', { delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 7 } }),
        named('message_stop'),
      ],
    };
  },
};

const OTHER_WIRES = [
  [/enerateContent/, geminiWire],
  [/\/api\/chat/, ollamaWire],
  [/\/converse/, converseWire],
  [/\/invoke/, (reply) => invokeWire(WIRE['/v1/messages'](reply))],
  [/awPredict/, WIRE['/v1/messages']],
];

export const wireOf = (path) => WIRE[path.split('?')[0]] ?? OTHER_WIRES.find(([route]) => route.test(path))[1];

/**
 * Starts a scripted model on loopback. `script` is a list of replies, whose last one repeats, or a function of the
 * request's body. A reply is a string, or an object with `text`, `calls`, `finish`, `status`, `headers`, `raw`,
 * `reasoning`, `signature` or `encrypted`. `cut` ends a stream after that many events, `hang` leaves it open, and
 * `drop` destroys the connection. `error` is sent with `status`, or as the last event of a stream.
 */
export async function scriptedModel(script, settings = {}) {
  const bodies = [];
  const server = await loopback(async ({ method, path, body }, response) => {
    const json = (status, value, headers) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
    if (method === 'GET') return json(200, { data: [{ id: 'scripted', max_model_len: 32_000 }, { id: 'other' }] });
    const request = JSON.parse(body);
    const count = bodies.push(request);
    const given = await (Array.isArray(script) ? script[Math.min(count, script.length) - 1] : script(request, count));
    const reply = typeof given === 'string' ? { text: given } : given;
    if (reply.status)
      return json(
        reply.status,
        { type: 'error', error: { type: 'api_error', message: reply.text ?? 'It went wrong', ...reply.error } },
        reply.headers,
      );
    if (reply.raw !== undefined) return response.writeHead(200, { 'content-type': 'application/json' }).end(reply.raw);
    const { whole, events, type = 'text/event-stream' } = wireOf(path)(reply, count);
    if (!request.stream && !/stream/i.test(path)) return reply.hang || json(200, whole, reply.headers);
    response.writeHead(200, { 'content-type': type, ...reply.headers });
    const sent = events.slice(0, reply.cut ?? reply.hang).map((one) => Buffer.from(one));
    response.write(Buffer.concat(sent), () => reply.drop && response.destroy());
    if (reply.error) response.write(event({ type: 'error', error: reply.error }, 'error'));
    if (!reply.hang && !reply.drop) response.end();
  });
  const model = { api: 'openai', baseUrl: `${server.url}/v1`, model: 'scripted', retries: 0, ...settings };
  return { ...server, bodies, model, config: { models: { scripted: model } } };
}

export const systemOf = ({ messages }) => messages.find(({ role }) => role === 'system')?.content ?? '';

export const lastOf = ({ messages }) => messages.at(-1).content;
