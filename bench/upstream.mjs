// A model provider that runs as a separate process and answers immediately. With --calls, each reply is a tool call.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const head = { id: 'chat-1', created: 1, model: 'bench' };
const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
const replyWith = (message, finish_reason) =>
  JSON.stringify({
    ...head,
    object: 'chat.completion',
    choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason }],
    usage,
  });
const noted = replyWith({ content: 'Noted.' }, 'stop');
const call = () => ({ id: `call_${randomUUID()}`, type: 'function', function: { name: 'next_file', arguments: '{}' } });
const whole = process.argv.includes('--calls') ? () => replyWith({ tool_calls: [call()] }, 'tool_calls') : () => noted;
const events = `data: ${JSON.stringify({ ...head, choices: [{ index: 0, delta: { content: 'Noted.' }, finish_reason: 'stop' }] })}\n\ndata: [DONE]\n\n`;

const server = createServer(async (request, response) => {
  const streams = (await buffer(request)).subarray(0, 40).includes('"stream":true');
  response
    .writeHead(200, { 'content-type': streams ? 'text/event-stream' : 'application/json' })
    .end(streams ? events : whole());
}).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
