// Replicas on one PostgreSQL under load, with one killed and the database restarted. Is anything that was acknowledged lost?
import { exec } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { openDocket } from '../dist/index.js';
import { CLI } from './processes.mjs';
import { post, startServer } from './servers.mjs';
import { scratch, seededRandom, usage } from './support.mjs';

const CLIENTS = 50;
const WORDS = 'tea deploy lisbon invoice parser friday budget router peanut ledger cookie holiday'.split(' ');

const random = seededRandom('load');
const pick = (items) => items[Math.floor(random() * items.length)];

const inParallel = (items, work, queue = items.values()) =>
  Promise.all(
    Array.from({ length: CLIENTS }, async () => {
      for (const item of queue) await work(item);
    }),
  );

/** Half appends, a quarter commits, a quarter packets. Half of all go to 20 busy profiles, so that writers meet. */
async function drive(replicas, key, profiles, seconds) {
  const times = [];
  let failures = 0;
  const until = performance.now() + seconds * 1000;
  await inParallel(Array.from({ length: CLIENTS }), async () => {
    while (performance.now() < until) {
      const profile = pick(random() < 0.5 ? profiles.slice(0, 20) : profiles);
      const content = `${pick(WORDS)} ${pick(WORDS)} ${random().toString(36)}`;
      const append = [
        `sessions/${profile.sessionId}/messages`,
        { messages: [{ role: 'user', content }] },
        ([{ seq }]) => profile.messages.push([seq, content]),
      ];
      const [path, body, note] = pick([
        append,
        append,
        ['memory/commits', { edits: [{ op: 'insert', content }] }, ({ id }) => profile.commits.push(id)],
        ['packets', { summary: content, maxTokens: 2000 }, ({ id }) => profile.packets.push(id)],
      ]);
      const answer = await post(`${pick(replicas).url}/v1/${path}`, JSON.stringify(body), {
        authorization: `Bearer ${key}`,
        'docket-profile': profile.name,
      }).catch(() => ({}));
      if (answer.status === 201) note(JSON.parse(answer.text)) && times.push(answer.time);
      else await sleep(50, failures++);
    }
  });
  times.sort((a, b) => a - b);
  const at = (share) => Math.round(times[Math.floor(times.length * share)]);
  return `${Math.round(times.length / seconds)} requests/s, median ${at(0.5)} ms, p99 ${at(0.99)} ms, ${failures} not acknowledged`;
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
    gaps: stored.filter(({ seq }, at) => seq !== at + 1).length,
    unverified: Number(!(await client.ledger.verify()).ok),
  };
}

export async function run(args) {
  const options = {
    database: { type: 'string' },
    restart: { type: 'string' },
    profiles: { type: 'string', default: '10000' },
    seconds: { type: 'string', default: '30' },
  };
  const { database, restart, ...sizes } = parseArgs({ args, options }).values;
  if (!database || !restart)
    usage('load --database EMPTY_POSTGRES_URL --restart "COMMAND THAT RESTARTS IT" [--profiles N] [--seconds N]');
  const seconds = Number(sizes.seconds);
  const home = scratch();
  const docket = await openDocket({ home, database });
  const as = (profile) => docket.as({ profile, role: 'owner' });
  const { key } = await as('operator').keys.create({ role: 'owner', prefix: 'user/' });
  const profiles = Array.from({ length: Number(sizes.profiles) }, (_, at) => ({
    name: `user/${at}`,
    messages: [],
    commits: [],
    packets: [],
  }));
  await inParallel(profiles, async (profile) =>
    Object.assign(profile, { sessionId: (await as(profile.name).sessions.create()).id }),
  );

  const replica = () => startServer([CLI, 'serve', '--port', '0', '--home', home], { DOCKET_DATABASE_URL: database });
  const replicas = [await replica()];
  console.log(`One replica: ${await drive(replicas, key, profiles, seconds)}`);
  replicas.push(await replica());
  console.log(`Two replicas: ${await drive(replicas, key, profiles, seconds)}`);

  const upset = async () => {
    await sleep((seconds * 1000) / 4);
    await replicas[0].stop('SIGKILL');
    replicas[0] = await replica();
    await sleep((seconds * 1000) / 4);
    await promisify(exec)(restart);
  };
  console.log(
    `With a kill and a restart: ${(await Promise.all([drive(replicas, key, profiles, seconds), upset()]))[0]}`,
  );
  console.log(`Afterwards: ${await drive(replicas, key, profiles, seconds / 6)}`);
  await Promise.all(replicas.map(({ stop }) => stop()));

  const totals = { writes: 0, lost: 0, gaps: 0, unverified: 0, jobs: 0 };
  await inParallel(profiles, async (profile) => {
    const jobs = (await as(profile.name).ledger.list({ type: 'job.run' })).items.length;
    for (const [name, count] of Object.entries({ ...(await faultsOf(as(profile.name), profile)), jobs }))
      totals[name] += count;
  });
  console.log(
    `${totals.writes} acknowledged writes beside ${totals.jobs} job runs: ${totals.lost} lost, ${totals.gaps} gaps, ${totals.unverified} of ${profiles.length} ledgers do not verify`,
  );
  process.exit(totals.lost + totals.gaps + totals.unverified > 0 ? 1 : 0);
}
