// Measures the latency that the gateway adds to a call, compared with Portkey's, and the size of its store.
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { CLI } from './processes.mjs';
import { post, startServer } from './servers.mjs';
import { median, scratch, seededRandom } from './support.mjs';

const ROUNDS = 200;
const WARM_UP = 300;
/** Milliseconds between calls. An agent works between two calls, so a gateway is idle when a request arrives. */
const PAUSE = 10;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SOURCE = readdirSync(here('../src'), { recursive: true })
  .sort()
  .filter((path) => /(?<!test)\.ts$/.test(path))
  .map((path) => readFileSync(here(`../src/${path}`), 'utf8'))
  .join('');
const random = seededRandom('gateway');

/** Returns a piece of real code with a random prefix, so that no text repeats. */
function codeOf(length) {
  const start = Math.floor(random() * (SOURCE.length - length));
  return `${random()} ${SOURCE.slice(start, start + length)}`.toWellFormed();
}

const exchange = (length) => [
  { role: 'assistant', content: 'Noted.' },
  { role: 'user', content: codeOf(length) },
];
const history = (turns, length) =>
  Array.from({ length: turns }, () => exchange(length))
    .flat()
    .slice(1);
const bodyOf = (messages, stream = false) => Buffer.from(JSON.stringify({ stream, model: 'bench', messages }));

/** Yields the requests of conversations that grow from 190 KB to 210 KB. The first request of each is not counted. */
function* growing() {
  for (;;) {
    const messages = history(90, 2000);
    yield { body: bodyOf(messages), counts: false };
    for (let turn = 0; turn < 10; turn++) yield { body: bodyOf(messages.push(...exchange(2000)) && messages) };
  }
}

function* repeating(make) {
  for (;;) yield { body: make() };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function docket(upstream, config = '') {
  const home = scratch();
  writeFileSync(join(home, 'config.yaml'), config);
  return { ...(await startServer([CLI, 'gateway', '--upstream', upstream, '--port', '0', '--home', home])), home };
}

/** Sends each request to every target in turn, so that other load on the machine affects them equally. */
async function compare(title, targets, requests, { rounds = ROUNDS, measure = 'time', pause = PAUSE } = {}) {
  const times = new Map(Object.keys(targets).map((name) => [name, []]));
  while (times.get('direct').length < rounds) {
    const { body, counts = true } = requests.next().value;
    for (const [name, { url, headers }] of Object.entries(targets)) {
      const answer = await post(`${url}/v1/chat/completions`, body, headers);
      if (!answer.text.includes('Noted.')) throw new Error(`${name} answered ${answer.status}: ${answer.text}`);
      if (counts) times.get(name).push(answer[measure]);
      if (pause) await sleep(counts ? pause : 10 * pause);
    }
  }
  const direct = median(times.get('direct'));
  const added = [...times].slice(1).map(([name, own]) => `${name} +${(median(own) - direct).toFixed(2)}`);
  if (title) console.log(`${title}: direct ${direct.toFixed(2)} ms; ${added.join(', ')}`);
}

/**
 * Measures the store after a conversation of 300 tool calls, in which the client keeps the last `keptResults` results
 * and replaces older ones with a short note.
 */
async function sizeOfToolConversation(keptResults) {
  const upstream = await startServer([here('./upstream.mjs'), '--calls']);
  const { url, home, stop } = await docket(upstream.url);
  const messages = [{ role: 'user', content: 'Go through the files.' }];
  const sessions = new Set();
  for (let turn = 0; turn < 300; turn++) {
    const response = await fetch(`${url}/v1/chat/completions`, { method: 'POST', body: bodyOf(messages) });
    const { message } = (await response.json()).choices[0];
    sessions.add(response.headers.get('docket-session'));
    messages.push(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: codeOf(2000) });
    for (const old of messages.filter(({ role }) => role === 'tool').slice(0, -keptResults)) old.content = '[cleared]';
  }
  await Promise.all([stop(), upstream.stop()]);
  return `${sessions.size} session(s) and ${Math.round(statSync(join(home, 'store.db')).size / 1000)} KB`;
}

export async function run(args) {
  const { portkey } = parseArgs({ args, options: { portkey: { type: 'string' } } }).values;
  const upstream = await startServer([here('./upstream.mjs')]);
  const ours = {
    direct: upstream,
    Docket: await docket(upstream.url),
    'Docket with full durability': await docket(upstream.url, 'durability: full'),
  };
  const peer = portkey && {
    ...(await startServer([
      '--require',
      here('./loopback-only.cjs'),
      resolve(portkey),
      `--port=${await freePort()}`,
      '--headless',
    ])),
    headers: {
      'x-portkey-provider': 'openai',
      'x-portkey-custom-host': `${upstream.url}/v1`,
      authorization: 'Bearer none',
    },
  };
  const all = { ...ours, ...(peer && { Portkey: peer }) };

  const small = (stream) => repeating(() => bodyOf(history(1, 900), stream));
  await compare('', all, small(), { rounds: WARM_UP, pause: 0 });
  await compare('1 KB', all, small());
  await compare('200 KB with 2 KB new', all, growing());
  await compare(
    '200 KB seen for the first time',
    all,
    repeating(() => bodyOf(history(95, 2000))),
    { rounds: 20 },
  );
  await compare('First streamed byte, 1 KB', ours, small(true), { measure: 'firstByte' });
  for (const name of Object.keys(all).slice(1))
    await compare('1 KB without a pause', { direct: upstream, [name]: all[name] }, small(), { pause: 0 });

  for (const length of [1000, 2000, 4000]) {
    const { url, home, stop } = await docket(upstream.url);
    const messages = history(200, length);
    for (let turns = 1; turns <= 200; turns++)
      await post(`${url}/v1/chat/completions`, bodyOf(messages.slice(0, 2 * turns - 1)));
    await stop();
    const [store, final] = [statSync(join(home, 'store.db')).size, bodyOf(messages).length];
    console.log(
      `200 turns of ${length} characters: history ${Math.round(final / 1000)} KB, store ${Math.round(store / 1000)} KB (${(store / final).toFixed(2)}×)`,
    );
  }
  const [appending, clearing] = [
    await sizeOfToolConversation(Number.POSITIVE_INFINITY),
    await sizeOfToolConversation(5),
  ];
  console.log(`300 tool turns: ${appending} when the client only appends, ${clearing} when it clears old results`);
  process.exit();
}
