// Shows how the commands handle a real model's output. A weak model may fail, but must not leave junk in memory or
// files.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDocket } from '../dist/index.js';
import { scratch, usage } from './support.mjs';

const SOURCE = `def parse_cookie(header):
    pairs = (part.split("=", 1) for part in header.split(";"))
    return {name.strip(): value for name, value in pairs}


def clamp(value, low, high):
    return max(low, min(value, high))
`;

const STATEMENTS = [
  'Good news: I moved to Lisbon last week.',
  'I am allergic to peanuts.',
  'Our team deploys every Tuesday.',
  'Please always answer in German.',
  'What is the capital of Peru?',
  'Thanks, that is all for today.',
];

async function report(name, work) {
  const outcome = await work().catch((error) => {
    if (error.code !== 'model_error') throw error;
    return `refused: ${error.message}`;
  });
  console.log(`${name}\n  ${outcome.slice(0, 400).replaceAll('\n', '\n  ')}`);
}

export async function run([baseUrl, model]) {
  if (!model) usage('model BASE_URL MODEL');
  const project = join(scratch(), 'project');
  mkdirSync(project);
  writeFileSync(join(project, 'web.py'), SOURCE);
  const models = { real: { api: 'openai', baseUrl, model, contextWindow: 4096, maxOutputTokens: 300 } };
  const docket = await openDocket({ home: scratch(), config: { models, memory: { review: 'unattended' } } });
  const { runner, sessions, memory, repository } = docket.as({ profile: 'bench', role: 'owner' });

  await report('ask', async () => (await runner.ask('Which function parses a cookie?', { project })).text);
  for (const content of STATEMENTS) {
    const { id } = await sessions.create();
    await sessions.append(id, [{ role: 'user', content }]);
    await report(`learn "${content}"`, async () => (await memory.learn(id)).status);
  }
  console.log(
    'memory:',
    (await memory.items()).items.map(({ key, content }) => `${key}: ${content}`),
  );
  for (const { name, status, problem } of (await repository.fixDocstrings({ project, write: true })).targets) {
    console.log(`fix docstrings ${name}: ${problem ?? status}`);
  }
  console.log(readFileSync(join(project, 'web.py'), 'utf8'));
  await docket.close();
}
