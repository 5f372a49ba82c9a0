// A provider that answers at once, in a process of its own.
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const head = { id: 'chat-1', created: 1, model: 'bench' };
const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
const whole = JSON.stringify({
  ...head,
  object: 'chat.completion',
  choices: [{ index: 0, message: { role: 'assistant', content: 'Noted.' }, finish_reason: 'stop' }],
  usage,
});
const events = `data: ${JSON.stringify({ ...head, choices: [{ index: 0, delta: { content: 'Noted.' }, finish_reason: 'stop' }] })}\n\ndata: [DONE]\n\n`;

const server = createServer(async (request, response) => {
  const streams = (await buffer(request)).subarray(0, 40).includes('"stream":true');
  response
    .writeHead(200, { 'content-type': streams ? 'text/event-stream' : 'application/json' })
    .end(streams ? events : whole);
}).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
