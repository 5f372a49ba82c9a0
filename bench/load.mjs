// Measures a server's throughput, and checks that no acknowledged write is lost when a replica is killed and the
// database is restarted.
import { exec, execFile } from 'node:child_process';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { delayed, post, startServer } from './servers.mjs';
import { median, scratch, seededRandom, usage } from './support.mjs';

const CLIENTS = 50;
const ROUNDS = 3;
const WARM_UP_REQUESTS = 1000;
const WORDS = 'tea deploy lisbon invoice parser friday budget router peanut ledger cookie holiday'.split(' ');

const random = seededRandom('load');
const pick = (items) => items[Math.floor(random() * items.length)];

const inParallel = (items, work, queue = items[Symbol.iterator]()) =>
  Promise.all(
    Array.from({ length: CLIENTS }, async () => {
      for (const item of queue) await work(item);
    }),
  );

/**
 * Makes up a request: half are appends, a quarter commits and a quarter packets. Half of them go to 20 busy profiles, so
 * that writers contend.
 */
const nextRequest = (profiles) => ({
  at: Math.floor(random() * (random() < 0.5 ? Math.min(20, profiles) : profiles)),
  kind: pick(['append', 'append', 'commit', 'packet']),
  content: `${pick(WORDS)} ${pick(WORDS)} ${random().toString(36)}`,
});

function* requestsFor(seconds, profiles) {
  for (const until = performance.now() + seconds * 1000; performance.now() < until; ) yield nextRequest(profiles);
}

/** For each kind of request, returns its path, its body, and a function that notes what was acknowledged. */
const KINDS = {
  append: (profile, content) => [
    `sessions/${profile.sessionId}/messages`,
    { messages: [{ role: 'user', content }] },
    ([{ seq }]) => profile.messages.push([seq, content]),
  ],
  commit: (profile, content) => [
    'memory/commits',
    { edits: [{ op: 'insert', content }] },
    ({ id }) => profile.commits.push(id),
  ],
  packet: (profile, content) => [
    'packets',
    { summary: content, maxTokens: 2000 },
    ({ id }) => profile.packets.push(id),
  ],
};

async function drive(replicas, key, profiles, requests) {
  const times = [];
  let failures = 0;
  const startedAt = performance.now();
  await inParallel(requests, async ({ at, kind, content }) => {
    const [path, body, note] = KINDS[kind](profiles[at], content);
    const answer = await post(`${pick(replicas).url}/v1/${path}`, JSON.stringify(body), {
      authorization: `Bearer ${key}`,
      'docket-profile': profiles[at].name,
    }).catch(() => ({}));
    if (answer.status === 201) note(JSON.parse(answer.text)) && times.push(answer.time);
    else await sleep(50, failures++);
  });
  const seconds = (performance.now() - startedAt) / 1000;
  times.sort((a, b) => a - b);
  const at = (share) => Math.round(times[Math.floor(times.length * share)]);
  const rate = times.length / seconds;
  return {
    rate,
    text: `${Math.round(rate)} requests/s, median ${at(0.5)} ms, p99 ${at(0.99)} ms, ${failures} not acknowledged`,
  };
}

async function faultsOf(client, { sessionId, messages, commits, packets }) {
  const stored = [];
  for (let cursor; cursor !== null; ) {
    const page = await client.sessions.messages(sessionId, { cursor, limit: 1000 });
    stored.push(...page.items);
    cursor = page.nextCursor;
  }
  const isMissing = (read) =>
    read.then(
      () => false,
      () => true,
    );
  const lost = messages.map(([seq, content]) => stored[seq - 1]?.content !== content);
  for (const id of commits) lost.push(await isMissing(client.memory.show(id)));
  for (const id of packets) lost.push(await isMissing(client.context.get(id)));
  return {
    writes: lost.length,
    lost: lost.filter(Boolean).length,
    repeated: stored.length - new Set(stored.map(({ content }) => content)).size,
    gaps: stored.filter(({ seq }, at) => seq !== at + 1).length,
    unverified: Number(!(await client.ledger.verify()).ok),
  };
}

const DIST = fileURLToPath(new URL('../dist', import.meta.url));

/** Fills a new store with the build in `dist`, and returns functions to serve it, load it and check it. */
async function deployment(dist, database, { count, flags = [], shards, delay }) {
  const home = scratch();
  const { openDocket } = await import(pathToFileURL(join(dist, 'index.js')));
  const docket = await openDocket({ home, database });
  const as = (profile) => docket.as({ profile, role: 'owner' });
  const { key } = await as('operator').keys.create({ role: 'owner', prefix: 'user/' });
  const profiles = Array.from({ length: count }, (_, at) => ({
    name: `user/${at}`,
    messages: [],
    commits: [],
    packets: [],
  }));
  await inParallel(profiles, async (profile) =>
    Object.assign(profile, { sessionId: (await as(profile.name).sessions.create()).id }),
  );
  const env = database ? { DOCKET_DATABASE_URL: delay ? await delayed(database, Number(delay)) : database } : {};
  if (shards) {
    const distribute = [join(dist, 'cli.js'), 'store', 'distribute', '--shards', shards, '--home', home];
    console.log((await promisify(execFile)(process.execPath, distribute, { env })).stdout.trim());
  }
  const replica = () => startServer([join(dist, 'cli.js'), 'serve', '--port', '0', '--home', home, ...flags], env);
  return { as, profiles, replica, drive: (replicas, requests) => drive(replicas, key, profiles, requests) };
}

/**
 * Compares the builds in alternating rounds. Both get the same requests, because in a fixed time the faster one would fill
 * its profiles further and then have larger packets to build. Only one server runs at a time, so that its background jobs
 * do not slow down the other.
 */
async function compare(builds, count) {
  const rates = builds.map(() => []);
  const makeRequests = (length) => Array.from({ length }, () => nextRequest(builds[0].profiles.length));
  for (let round = 0; round < ROUNDS; round++) {
    const [warmUp, measured] = [makeRequests(WARM_UP_REQUESTS), makeRequests(count)];
    for (const [at, build] of builds.entries()) {
      const server = await build.replica();
      await build.drive([server], warmUp);
      const { rate, text } = await build.drive([server], measured);
      await server.stop();
      rates[at].push(rate);
      console.log(`${['This build', 'The other'][at]}: ${text}`);
    }
  }
  console.log(`${(median(rates[0]) / median(rates[1])).toFixed(2)} times the other build's rate, by the medians`);
}

async function runWithFaults({ replica, profiles, drive: send }, restart, seconds) {
  const drive = (replicas, time) => send(replicas, requestsFor(time, profiles.length));
  const replicas = [await replica()];
  console.log(`One replica: ${(await drive(replicas, seconds)).text}`);
  replicas.push(await replica());
  console.log(`Two replicas: ${(await drive(replicas, seconds)).text}`);
  const killAndRestart = async () => {
    await sleep((seconds * 1000) / 4);
    await replicas[0].stop('SIGKILL');
    replicas[0] = await replica();
    await sleep((seconds * 1000) / 4);
    if (restart) await promisify(exec)(restart);
  };
  const [{ text }] = await Promise.all([drive(replicas, seconds), killAndRestart()]);
  console.log(`With a kill${restart ? ' and a restart' : ''}: ${text}`);
  console.log(`Afterwards: ${(await drive(replicas, seconds / 6)).text}`);
  await Promise.all(replicas.map(({ stop }) => stop()));
}

export async function run(args) {
  const text = { type: 'string' };
  const options = {
    database: text,
    restart: text,
    against: text,
    'against-database': text,
    flags: text,
    shards: text,
    delay: text,
    profiles: { ...text, default: '10000' },
    seconds: { ...text, default: '30' },
    requests: { ...text, default: '5000' },
  };
  const {
    database,
    restart,
    against,
    'against-database': otherDatabase,
    flags,
    shards,
    delay,
    ...sizes
  } = parseArgs({ args, options }).values;
  if (against && Boolean(database) !== Boolean(otherDatabase))
    usage(
      'load [--database EMPTY_URL [--shards N] [--delay MS]] [--profiles N] [--restart COMMAND --seconds N | --against DIST [--against-database EMPTY_URL] --requests N]',
    );
  const [seconds, count] = [Number(sizes.seconds), Number(sizes.profiles)];
  const own = await deployment(DIST, database, { count, flags: flags?.split(' '), shards, delay });
  if (against)
    await compare([own, await deployment(resolve(against), otherDatabase, { count, delay })], Number(sizes.requests));
  else await runWithFaults(own, restart, seconds);

  const totals = { writes: 0, lost: 0, repeated: 0, gaps: 0, unverified: 0 };
  await inParallel(own.profiles, async (profile) => {
    for (const [name, found] of Object.entries(await faultsOf(own.as(profile.name), profile))) totals[name] += found;
  });
  console.log(
    `${totals.writes} acknowledged writes: ${totals.lost} lost, ${totals.repeated} messages stored twice, ${totals.gaps} gaps, ${totals.unverified} of ${count} ledgers do not verify`,
  );
  process.exit(totals.lost + totals.repeated + totals.gaps + totals.unverified > 0 ? 1 : 0);
}
