// Starts a server on loopback and runs Schemathesis against it. The server has no model, project or tools, so no
// request can run a command or reach another host.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { openDocket } from 'docket-context';
import pg from 'pg';
import { PROFILE, schemathesisConfig, seed } from './fuzz-inputs.mjs';
import { CLI } from './processes.mjs';
import { scratch } from './support.mjs';

const CHECKS = 'not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance';
/** These operations can revoke the key or empty the profile, so they are fuzzed last. */
const DESTRUCTIVE = '^(keys\\.revoke|memory\\.restore|lineage\\.erase)$';
const OPTIONS = {
  postgres: { type: 'string' },
  examples: { type: 'string', default: '20' },
  seed: { type: 'string', default: '1' },
  schemathesis: { type: 'string', default: 'schemathesis' },
};

export async function run(args) {
  const { values: options } = parseArgs({ args, options: OPTIONS });
  const requests = await withDatabase(options.postgres, (database) => fuzz(database, options));
  report(requests);
}

async function withDatabase(postgresUrl, use) {
  if (!postgresUrl) return use(undefined);
  const schema = `fuzz_${randomBytes(8).toString('hex')}`;
  const url = new URL(postgresUrl);
  url.searchParams.set('options', `-c search_path=${schema}`);
  const client = new pg.Client({ connectionString: postgresUrl });
  await client.connect();
  try {
    await client.query(`create schema ${schema}`);
    return await use(url.href);
  } finally {
    await client.query(`drop schema if exists ${schema} cascade`).finally(() => client.end());
  }
}

/** Starts the server, fuzzes it and returns its log. */
async function fuzz(database, options) {
  const home = scratch();
  const docket = await openDocket({ home, database });
  const owner = docket.as({ profile: PROFILE, role: 'owner' });
  const { key } = await owner.keys.create({ role: 'owner' });
  writeFileSync(join(home, 'schemathesis.toml'), schemathesisConfig(await seed(docket)));
  await docket.close();

  const env = { PATH: process.env.PATH, DOCKET_HOME: home, DOCKET_DATABASE_URL: database };
  const server = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json'], { cwd: home, env });
  const log = [];
  createInterface(server.stderr).on('line', (line) => log.push(line));
  const closed = once(server, 'close');
  try {
    const [line] = await Promise.race([
      once(createInterface(server.stdout), 'line'),
      closed.then(() => Promise.reject(new Error(log.join('\n')))),
    ]);
    const { url } = JSON.parse(line);
    await schemathesis(options, home, url, key, ['--exclude-operation-id-regex', DESTRUCTIVE]);
    const me = await fetch(`${url}/v1/me`, { headers: { authorization: `Bearer ${key}` } });
    if (!me.ok) throw new Error('The key stopped working during the run, so the run shows nothing');
    await schemathesis(options, home, url, key, ['--include-operation-id-regex', DESTRUCTIVE]);
  } finally {
    server.kill();
    await closed;
  }
  return log.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
}

async function schemathesis(options, cwd, url, key, filter) {
  const args = [
    ...['run', `${url}/openapi.json`, '--checks', CHECKS, ...filter],
    ...['--header', `Authorization: Bearer ${key}`, '--header', `Docket-Profile: ${PROFILE}`],
    ...['--max-examples', options.examples, '--seed', options.seed, '--max-redirects', '0'],
    ...['--continue-on-failure', '--no-shrink', '--suppress-health-check', 'all', '--warnings', 'off'],
  ];
  const child = spawn(options.schemathesis, args, { cwd, env: { PATH: process.env.PATH }, stdio: 'inherit' });
  const [code] = await once(child, 'close').catch((cause) => {
    throw new Error('Install Schemathesis 4, or name its program with --schemathesis', { cause });
  });
  if (code !== 0) process.exitCode = 1;
}

function report(log) {
  const requests = log.filter(({ route }) => /^(?!ALL)\w+ \/v1\//.test(route));
  const counts = {};
  for (const { status } of requests) counts[status] = (counts[status] ?? 0) + 1;
  const routes = new Set(requests.map(({ route }) => route));
  const succeeded = new Set(requests.filter(({ status }) => status < 300).map(({ route }) => route));
  console.log(`${requests.length} requests to ${routes.size} routes, by status: ${JSON.stringify(counts)}`);
  console.log(
    `${succeeded.size} routes gave a 2xx. Not: ${[...routes].filter((route) => !succeeded.has(route)).join(', ')}`,
  );
  const faults = log.filter(({ status }) => status >= 500).map(({ route, cause }) => `${route}: ${cause}`);
  for (const fault of new Set(faults)) console.log(fault);
  if (faults.length > 0) process.exitCode = 1;
}
