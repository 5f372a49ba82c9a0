import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratch } from './support.mjs';

export const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const PEAK_MEMORY = new URL('peak-memory.mjs', import.meta.url).href;

/** Runs a script with Node, and returns its time and peak memory. */
export function timed(script, args, cwd) {
  const report = join(scratch(), 'peak');
  const options = { cwd, env: { ...process.env, PEAK_MEMORY_FILE: report }, stdio: ['ignore', 'ignore', 'pipe'] };
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', PEAK_MEMORY, script, ...args], options);
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0) throw new Error(`${script} failed: ${stderr}`);
  return { seconds, megabytes: Number(readFileSync(report, 'utf8')) / 1024 };
}
