// A scripted model server that supports the four protocols that the agents use.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

let lastId = 0;
const newId = (prefix) => `${prefix}_${++lastId}`;

function anthropic({ say, name, input }) {
  const usage = { input_tokens: 10, output_tokens: 10 };
  const block = name ? { type: 'tool_use', id: newId('toolu'), name, input: {} } : { type: 'text', text: '' };
  const delta = name
    ? { type: 'input_json_delta', partial_json: JSON.stringify(input) }
    : { type: 'text_delta', text: say };
  const message = { id: newId('msg'), type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: name ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

function responses({ say, name, input }) {
  const call =
    typeof input === 'string'
      ? { type: 'custom_tool_call', input }
      : { type: 'function_call', arguments: JSON.stringify(input) };
  const item = name
    ? { ...call, id: newId('fc'), call_id: newId('call'), name }
    : { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text: say }] };
  const response = { id: newId('resp'), usage: { input_tokens: 10, output_tokens: 10, total_tokens: 20 } };
  return [
    { type: 'response.created', response },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response },
  ];
}

function chat({ say, name, input }) {
  const call = { index: 0, id: newId('call'), type: 'function', function: { name, arguments: JSON.stringify(input) } };
  const chunk = (choice) => ({ id: 'chat', object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] });
  return [
    chunk({ delta: { role: 'assistant', ...(name ? { tool_calls: [call] } : { content: say }) } }),
    chunk({ delta: {}, finish_reason: name ? 'tool_calls' : 'stop' }),
  ];
}

function gemini({ say, name, input }) {
  const parts = [name ? { functionCall: { name, args: input } } : { text: say }];
  const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 10, totalTokenCount: 20 };
  return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata }];
}

const PROTOCOLS = [
  [/\/messages(\?|$)/, anthropic],
  [/\/responses$/, responses],
  [/\/chat\/completions$/, chat],
  [/:streamGenerateContent/, gemini],
];

/**
 * Starts the model on loopback. `play(steps)` sets the script and returns a list that collects the body of every
 * request. A step is `{ say }`, a tool call `{ name, input }`, or a function that takes the request's body and returns
 * either.
 */
export async function startScriptedModel() {
  let steps = [];
  let requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    requests.push(body);
    const [, eventsOf] = PROTOCOLS.find(([path]) => path.test(request.url)) ?? [];
    if (!eventsOf) return response.writeHead(404).end();
    // A request without tools is a side request, such as one for a title, and must not consume a step.
    const step = (/"(tools|additional_tools)":\[\{/.test(body) && steps.shift()) || { say: 'Done.' };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of eventsOf(typeof step === 'function' ? step(body) : step))
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    play(script) {
      steps = [...script];
      requests = [];
      return requests;
    },
    close: () => server.close().closeAllConnections(),
  };
}
