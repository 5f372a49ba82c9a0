import { hash } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const root = mkdtempSync(join(tmpdir(), 'docket-bench-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(root, 'run-'));

export const average = (numbers) => numbers.reduce((total, number) => total + number, 0) / numbers.length;

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

export function usage(line) {
  console.error(`usage: npm run bench -- ${line}`);
  process.exit(2);
}

const MODELS = fileURLToPath(new URL('../.cache/models', import.meta.url));

/** Parses the arguments, including --semantic, and returns the matching config. Models are kept between runs. */
export function retrievalFlags(args, more = {}) {
  const { values, positionals } = parseArgs({
    args,
    options: { semantic: { type: 'boolean' }, ...more },
    allowPositionals: true,
  });
  return { values, positionals, config: { retrieval: { semantic: values.semantic ?? false, downloads: MODELS } } };
}

/** Returns a generator of numbers from 0 to 1 that yields the same sequence on every run. */
export function seededRandom(seed) {
  let count = 0;
  return () => hash('sha1', `${seed} ${count++}`, 'buffer').readUInt32BE() / 2 ** 32;
}

export async function secondsOf(work) {
  const startedAt = performance.now();
  await work();
  return (performance.now() - startedAt) / 1000;
}

/** Indexes, measured signals and each fold's models are kept here between runs. */
export const RANKING_WORK = fileURLToPath(new URL('../.cache/ranking', import.meta.url));
