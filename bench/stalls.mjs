// Measures whether a heavy request delays other requests. Three clients keep sending requests while each heavy one
// runs.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { openDocket } from '../dist/index.js';
import { CLI } from './processes.mjs';
import { post, startServer } from './servers.mjs';
import { scratch, seededRandom } from './support.mjs';

const PAUSE_MILLISECONDS = 10;
const random = seededRandom(24);
const word = () => Math.floor(random() ** 3 * 50_000 + 50_000).toString(36);
const prose = (words) => Array.from({ length: words }, word).join(' ');
const many = (length, make) => Array.from({ length }, (_, at) => make(at));

function generatedProject(files) {
  const folder = scratch();
  mkdirSync(join(folder, 'src'));
  const definition = () => `/** ${prose(12)} */\nexport function get_${word()}(input) {\n  return tea(input);\n}\n`;
  for (let at = 0; at < files; at++) writeFileSync(join(folder, 'src', `${at}.js`), many(20, definition).join('\n'));
  return folder;
}

/** Returns the longest time that each probe waited for an answer while the work ran. */
async function longestWaits(probes, work) {
  let isRunning = true;
  const waits = Object.entries(probes).map(async ([name, probe]) => {
    let longest = 0;
    while (isRunning) {
      longest = Math.max(longest, (await probe()).time);
      await sleep(PAUSE_MILLISECONDS);
    }
    return [name, Math.round(longest)];
  });
  const { time } = await work().finally(() => {
    isRunning = false;
  });
  return { request: Math.round(time), ...Object.fromEntries(await Promise.all(waits)) };
}

export async function run(args) {
  const text = { type: 'string' };
  const { values } = parseArgs({ args, options: { database: text, cli: text, threads: text, scale: text } });
  const { database, cli = CLI, threads, scale = 1 } = values;
  const home = scratch();
  const projects = { shop: { path: generatedProject(500 * scale), profiles: '*' } };
  const upstream = await startServer([fileURLToPath(new URL('upstream.mjs', import.meta.url))]);
  const models = { m: { api: 'openai', baseUrl: `${upstream.url}/v1`, model: 'm' } };
  writeFileSync(
    join(home, 'config.yaml'),
    JSON.stringify({ models, server: { projects, requestsPerMinute: 1_000_000 } }),
  );
  const docket = await openDocket({ home, database });
  const { key } = await docket.as({ profile: 'ana', role: 'owner' }).keys.create({ role: 'owner', prefix: 'p' });
  await docket.close();
  const server = await startServer(
    [cli, 'serve', '--port', '0', '--no-jobs', '--home', home, ...(threads ? ['--threads', threads] : [])],
    database ? { DOCKET_DATABASE_URL: database } : {},
  );
  /**
   * Returns a function that sends a request. The body is serialized in advance, so that this does not delay the probes.
   */
  const request = (profile, line, input) => {
    const [[method, path], body] = [line.split(' '), input && Buffer.from(JSON.stringify(input))];
    return async () => {
      const headers = { authorization: `Bearer ${key}`, 'docket-key': key, 'docket-profile': profile };
      const answer = await post(server.url + path, body, headers, method);
      if (answer.status >= 300) throw new Error(`${line} answered ${answer.status}: ${answer.text}`);
      return answer;
    };
  };
  const heavy = (line, input) => request('p-heavy', line, input);
  const { id } = JSON.parse((await heavy('POST /v1/sessions', {})()).text);
  const probes = {
    '/healthz': request('p-other', 'GET /healthz'),
    read: request('p-other', 'GET /v1/sessions?limit=1'),
    write: request('p-other', 'POST /v1/sessions', {}),
  };
  const chat = (messages) => heavy('POST /gateway/m/v1/chat/completions', { model: 'm', messages });
  // The first heavy request starts a thread. Counting that time would lengthen the request and make the share look too
  // good.
  for (const warmUp of [
    ...Object.values(probes),
    heavy('POST /v1/ledger/verify', {}),
    chat([{ role: 'user', content: 'Hello' }]),
  ])
    await warmUp();

  const messages = many(1000 * scale, () => ({ role: 'user', content: prose(200) }));
  const edits = many(1000 * scale, () => ({ op: 'insert', content: prose(100) }));
  const content = many(1000 * scale, (at) => `# Part ${at}\n\n${prose(200)}\n`).join('\n');
  const cases = {
    'Nothing, for two seconds': () => sleep(2000, { time: 2000 }),
    Append: heavy(`POST /v1/sessions/${id}/messages`, { messages }),
    Commit: heavy('POST /v1/memory/commits', { edits }),
    Document: heavy('POST /v1/documents', { name: 'manual.md', content }),
    'Gateway, a new history': chat(many(1000 * scale, () => ({ role: 'user', content: prose(200) }))),
    'First packet over a project': heavy('POST /v1/packets', { summary: 'tea input', project: 'shop' }),
    'Context pack': heavy(`POST /v1/sessions/${id}/context-packs`, {}),
    Export: heavy('GET /v1/export'),
    Verification: heavy('POST /v1/ledger/verify', {}),
    Erasure: heavy('POST /v1/erasures', { kind: 'session', id }),
  };
  const rows = {};
  for (const [name, work] of Object.entries(cases)) {
    const waits = await longestWaits(probes, work);
    rows[name] = { ...waits, 'share of /healthz': `${((100 * waits['/healthz']) / waits.request).toFixed(1)}%` };
  }
  console.log("The request's time, and the longest waits of /healthz and of another profile, in milliseconds:");
  console.table(rows);
  await Promise.all([server.stop(), upstream.stop()]);
}
