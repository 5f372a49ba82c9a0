// Measures the size of a profile, a message, a memory item and a packet on PostgreSQL, including indexes.
import { readdirSync, readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import pg from 'pg';
import { openDocket } from '../dist/index.js';
import { scratch, seededRandom, usage } from './support.mjs';

const PROFILES = 200;
const DOCS = new URL('../docs/', import.meta.url);
const WORDS = readdirSync(DOCS)
  .filter((name) => name.endsWith('.md'))
  .flatMap((name) => readFileSync(new URL(name, DOCS), 'utf8').match(/\b[A-Za-z]+\b/g));

const random = seededRandom('size');

/** Returns consecutive words from the manual, so that terms repeat as they do in prose. */
function prose(words) {
  const start = Math.floor(random() * (WORDS.length - words));
  return WORDS.slice(start, start + words).join(' ');
}

const STEPS = [
  ['A profile with one empty session', 1, async (user) => Object.assign(user, await user.client.sessions.create())],
  ['A message of 50 words', 10, ({ client, id }) => client.sessions.append(id, [{ role: 'user', content: prose(50) }])],
  [
    'A memory item of 15 words',
    4,
    ({ client }) => client.memory.commit({ edits: [{ op: 'insert', content: prose(15) }] }),
  ],
  [
    'A packet of those',
    2,
    ({ client, id }) => client.context.build({ summary: prose(15), sessionId: id, maxTokens: 2000 }),
  ],
];

export async function run(args) {
  const { database } = parseArgs({ args, options: { database: { type: 'string' } } }).values;
  if (!database) usage('size --database EMPTY_POSTGRES_URL');
  const docket = await openDocket({ home: scratch(), database });
  const connection = new pg.Client(database);
  await connection.connect();
  const bytes = async () => {
    await connection.query('vacuum');
    const { rows } = await connection.query(
      'select sum(pg_total_relation_size(relid)) as bytes from pg_stat_user_tables where schemaname = current_schema()',
    );
    return Number(rows[0].bytes);
  };
  const users = Array.from({ length: PROFILES }, (_, at) => ({
    client: docket.as({ profile: `user/${at}`, role: 'owner' }),
  }));
  for (const [name, rounds, write] of STEPS) {
    const before = await bytes();
    for (let round = 0; round < rounds; round++) await Promise.all(users.map(write));
    console.log(`${name}: ${(((await bytes()) - before) / rounds / PROFILES / 1000).toFixed(1)} KB`);
  }
  await Promise.all([connection.end(), docket.close()]);
}
