import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** Starts an OpenAI-compatible server on loopback that answers every request with its current `facts`. */
export async function startScriptedLearner() {
  const learner = { facts: [] };
  const server = createServer(async (request, response) => {
    await buffer(request);
    const message = { role: 'assistant', content: JSON.stringify({ facts: learner.facts }) };
    response
      .writeHead(200, { 'content-type': 'application/json', connection: 'close' })
      .end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'stop' }] }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return Object.assign(learner, {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    close: () => server.close(),
  });
}
