import { expect, it, onTestFinished, vi } from 'vitest';
import { password } from '../support/credentials.ts';
import { loopback } from '../support/loopback.ts';
import { serving } from '../support/server.ts';
import { user } from '../support/sessions.ts';

const teamKey = password('team');
const refusal = `Clé refusée: ${teamKey}`;
const error = JSON.stringify({ error: { message: refusal } });

async function teamGateway(answer) {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('TEAM_KEY', teamKey);
  const upstream = await loopback(answer);
  const team = { api: 'openai', baseUrl: `${upstream.url}/v1`, model: 'scripted', apiKeyEnv: 'TEAM_KEY' };
  const { url, keyFor, log } = await serving({ config: { models: { team } } });
  const headers = { authorization: `Bearer ${await keyFor('agent')}` };
  const body = JSON.stringify({ messages: [user('Hi')] });
  return {
    log,
    chat: (model = 'team') => fetch(`${url}/gateway/${model}/v1/chat/completions`, { method: 'POST', headers, body }),
    listModels: () => fetch(`${url}/gateway/team/v1/models`, { headers }),
  };
}

it.each([
  [401, 'application/json', error],
  [502, 'text/html', `<p>${refusal}</p>`],
  [200, 'application/json', error],
  [200, 'text/event-stream', `data: ${error}\n\n`],
  [401, 'text/event-stream', `data: ${refusal}\n\n`],
])("masks the team's key in an error with status %i and type %s, and logs the failure", async (status, type, body) => {
  const { chat, log } = await teamGateway((_, response) =>
    response.writeHead(status, { 'content-type': type }).end(body),
  );
  expect(await (await chat()).text()).toBe(body.replace(teamKey, '[REDACTED:api-key]'));
  await expect.poll(() => log.at(-1)).toMatchObject({ status, code: 'model_error' });
});

it("masks the team's key in the headers and body of a refused list of models", async () => {
  const { listModels } = await teamGateway((_, response) =>
    response.writeHead(401, { 'www-authenticate': `Bearer ${teamKey}` }).end(refusal),
  );
  const response = await listModels();
  expect([response.status, response.headers.get('www-authenticate'), await response.text()]).toEqual([
    401,
    'Bearer [REDACTED:api-key]',
    'Clé refusée: [REDACTED:api-key]',
  ]);
});

it('logs a stream that ends before its reply as a failure', async () => {
  const { chat, log } = await teamGateway((_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end('data: {"choices":[{"delta":{"content":"He"}}]}\n\n'),
  );
  await (await chat()).text();
  await expect.poll(() => log.at(-1)).toMatchObject({ status: 200, code: 'model_error' });
});

it('tells a member who mistypes the name of a model', async () => {
  const { chat } = await teamGateway((_, response) => response.end());
  const response = await chat('taem');
  expect([response.status, (await response.json()).error.message]).toEqual([
    404,
    'Docket: Config has no model of that name.',
  ]);
});
