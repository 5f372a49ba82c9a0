// Compares the time of an append, a commit and a packet between builds.
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { median, scratch, secondsOf, seededRandom, usage } from './support.mjs';

const [WARM_UP, ROUNDS] = [100, 400];

const OPERATIONS = {
  append: ({ sessions, sessionId }, content) => sessions.append(sessionId, [{ role: 'user', content }]),
  commit: ({ memory }, content) => memory.commit({ edits: [{ op: 'insert', content }] }),
  packet: ({ context }, content) => context.build({ summary: content.slice(0, 40), maxTokens: 2000 }),
};

async function clientOf(dist, config) {
  const { openDocket } = await import(pathToFileURL(join(resolve(dist), 'index.js')));
  const client = (await openDocket({ home: scratch(), config })).as({ profile: 'bench', role: 'owner' });
  return { ...client, sessionId: (await client.sessions.create()).id };
}

/** Runs each operation on every build in turn, on SQLite. The build that goes first changes with each round. */
export async function run(args) {
  const { values: config, positionals } = parseArgs({
    args,
    options: { durability: { type: 'string' } },
    allowPositionals: true,
  });
  if (positionals.length < 2) usage('writes [--durability normal] BASELINE_DIST OTHER_DIST ...');
  const clients = await Promise.all(positionals.map((dist) => clientOf(dist, { ...config })));
  const random = seededRandom('writes');
  const word = () => `${Math.floor(3000 ** random()).toString(26)}ok`;
  const times = clients.map(() => ({ append: [], commit: [], packet: [] }));
  for (let round = 0; round < WARM_UP + ROUNDS; round++)
    for (const [name, operate] of Object.entries(OPERATIONS)) {
      const content = Array.from({ length: 30 }, word).join(' ');
      for (const turn of clients.keys()) {
        const at = (turn + round) % clients.length;
        const seconds = await secondsOf(() => operate(clients[at], content));
        if (round >= WARM_UP) times[at][name].push(seconds * 1000);
      }
    }
  for (const name of Object.keys(OPERATIONS)) {
    const medians = times.map((own) => median(own[name]));
    console.log(name, medians.map((time) => `${time.toFixed(2)} ms (${(time / medians[0]).toFixed(2)}×)`).join(', '));
  }
  process.exit();
}
