import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { onTestFinished } from 'vitest';
import { openDocket } from '../../src/index.ts';
import { sqlite } from './databases.ts';
import { decryptRows, QUERIES } from './decrypted.ts';
import { scratch } from './scratch.ts';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
export const LIBRARY = new URL('../../dist/index.js', import.meta.url).href;

export const referenceCount = (content) => countTokens(content, { disallowedSpecial: new Set() });

/** Opens a Docket that is closed when the test ends. The clock moves only when the test changes `clock.time`. */
export async function setUp({ on = sqlite, home = scratch(), ...options } = {}) {
  const { database, sql } = await on.create(home);
  const clock = { time: Date.parse('2030-01-01T00:00:00Z'), now: () => clock.time };
  const open = async (more = {}) => {
    const docket = await openDocket({ home, database, clock, ...options, ...more });
    onTestFinished(() => docket.close());
    const owner = docket.as({ profile: 'ana', role: 'owner' });
    return { docket, owner, agent: docket.as({ profile: 'ana', role: 'agent', actor: 'helper' }) };
  };
  return { ...(await open()), reopen: open, home, database, sql, clock };
}

/** Runs Node with PATH as the only variable from the machine's environment. */
export async function runNode(args, { cwd, input = '', env } = {}) {
  const child = spawn(process.execPath, args, { cwd, env: { PATH: process.env.PATH, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const exit = new Promise((resolve) => child.on('close', resolve));
  const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), exit]);
  return { stdout, stderr, code };
}

/** Returns a function that runs the built CLI in `cwd`, with its own home folder. */
export function cliIn(cwd, home = scratch()) {
  const run = (args, { env, ...options } = {}) =>
    runNode([CLI, ...args], { cwd, env: { DOCKET_HOME: home, ...env }, ...options });
  const json = async (args, options) => {
    const { stdout, stderr, code } = await run([...args, '--json'], options);
    if (code !== 0) throw new Error(`docket ${args.join(' ')} ended with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  };
  return Object.assign(run, { json, home });
}

/**
 * Returns the bytes of every file under a folder, plus each store's decrypted texts, so that a test can search for
 * leaks.
 */
export function bytesUnder(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Buffer.concat(
    paths.flatMap((path) => [readFileSync(path), ...(path.endsWith('store.db') ? textsIn(path) : [])]),
  );
}

function textsIn(store) {
  const db = new Sqlite(store, { readonly: true });
  try {
    const rows = QUERIES.map((query) => db.prepare(query).all());
    return [Buffer.from(decryptRows(dirname(store), rows))];
  } finally {
    db.close();
  }
}

export const pathsOf = (packet) => [...new Set(packet.items.flatMap((item) => item.path ?? []))];

export const reasonFor = (packet, path) => packet.receipt.excluded.find((out) => out.path === path)?.reason;
