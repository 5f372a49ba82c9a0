import { expect, it } from 'vitest';
import { diagnose } from '../../src/setup/index.ts';
import { cliIn, setUp } from '../support/docket.ts';
import { loopback } from '../support/loopback.ts';
import { scriptedModel } from '../support/model.ts';
import { folderWith, scratch } from '../support/scratch.ts';
import { scriptedEndpoint } from '../support/semantic.ts';

const SHOWN = {
  tuned: { parameters: 'stop                           "end"\nnum_ctx                        8192' },
  loaded: {},
  idle: {},
  copied: { remote_host: 'https://cloud.test:443' },
  'large:cloud': { remote_host: 'https://cloud.test:443' },
};

async function ollama() {
  const { url } = await loopback(({ path, body }, response) => {
    const replies = {
      '/v1/models': () => ({ data: Object.keys(SHOWN).map((id) => ({ id })) }),
      '/api/ps': () => ({ models: [{ name: 'loaded:latest', context_length: 4096 }] }),
      '/api/show': () => SHOWN[JSON.parse(body).model],
    };
    response.end(JSON.stringify(replies[path]()));
  });
  return `${url}/v1`;
}

it('counts a cloud model as remote unless config says otherwise, and says why', async () => {
  const { model, bodies } = await scriptedModel(['Hello']);
  const named = (name, more) => ({ ...model, model: name, ...more });
  const models = {
    a: named('gpt-oss:120b-cloud'),
    b: named('glm:cloud'),
    c: named('glm:cloud', { remote: false }),
    d: named('cloud-coder'),
  };
  const { owner } = await setUp({ config: { models } });
  expect((await owner.models.list()).map(({ remote }) => remote)).toEqual([true, true, false, false]);
  await expect(owner.runner.ask('Hi', { model: 'b' })).rejects.toMatchObject({
    code: 'remote_not_allowed',
    message: expect.stringContaining('Ollama runs glm:cloud in its cloud'),
  });
  expect(bodies).toEqual([]);
});

it('keeps a local_only task from a cloud model for embeddings', async () => {
  const { retrieval, sent } = await scriptedEndpoint({ model: 'embed:cloud' });
  const { owner } = await setUp({ config: { retrieval } });
  await expect(owner.memory.search('boat')).rejects.toMatchObject({ message: expect.stringContaining('in its cloud') });
  expect(sent()).toEqual([]);
});

it('has doctor compare contextWindow with num_ctx, and find a cloud model under any name', async () => {
  const baseUrl = await ollama();
  const cases = [
    [{ model: 'tuned', contextWindow: 8192 }, 'ok', '(local)'],
    [{ model: 'tuned', contextWindow: 32_768 }, 'warning', '8,192 tokens (num_ctx), and contextWindow is 32,768'],
    [{ model: 'loaded' }, 'warning', '4,096 tokens (num_ctx), and contextWindow is not set'],
    [{ model: 'idle', contextWindow: 8192 }, 'ok', 'until the model is loaded'],
    [{ model: 'copied' }, 'failed', 'passes its requests on to cloud.test'],
    [{ model: 'large:cloud' }, 'ok', 'remote: Ollama runs'],
  ];
  const models = Object.fromEntries(cases.map(([model], at) => [`m${at}`, { api: 'openai', baseUrl, ...model }]));
  const home = folderWith({ 'config.yaml': JSON.stringify({ models }) });
  const checks = await diagnose({ home, profile: 'ana', project: scratch() });
  expect(checks.filter(({ name }) => name.startsWith('model '))).toMatchObject(
    cases.map(([, status, text]) => ({ status, detail: expect.stringContaining(text) })),
  );
});

it('has init take the window from Ollama, and mark a model that runs elsewhere', async () => {
  const init = ['init', '--base-url', await ollama(), '--model'];
  const [tuned, copied] = await Promise.all([
    cliIn(scratch()).json([...init, 'tuned']),
    cliIn(scratch())([...init, 'copied']),
  ]);
  expect(tuned).toMatchObject({ name: 'local', contextWindow: 8192 });
  expect(copied.stdout).toMatch(
    /"hosted".*\n.*remote, because Ollama passes its requests on to cloud.test.*\n.*--remote/,
  );
});
