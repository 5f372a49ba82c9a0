// Installs and builds the project. This file runs before anything is installed, so it imports only Node's own modules.
// It prints to stderr, because stdout belongs to the command that runs afterwards.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

const STAMP = join(root, 'dist', '.sources');

const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), 'utf8'));

function run(command, args, options) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2], ...options });
  if (status === 0) return;
  console.error(`docket: set-up failed${error ? `: ${error.message}` : '; the cause is above'}`);
  process.exit(status ?? 1);
}

/** Returns the arguments with which Node runs a development tool. */
export function tool(name, ...args) {
  const { bin } = readJson('node_modules', name, 'package.json');
  return [join(root, 'node_modules', name, typeof bin === 'string' ? bin : bin[name]), ...args];
}

function isInstalled() {
  // npm writes this file last, so it is missing after an interrupted install.
  if (!existsSync(join(root, 'node_modules', '.package-lock.json'))) return false;
  const installed = readJson('node_modules', '.package-lock.json').packages;
  return Object.entries(readJson('package-lock.json').packages).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}

export function ensureInstalled() {
  if (isInstalled()) return;
  console.error('docket: installing dependencies (two minutes if SQLite has to be compiled)');
  const args = ['ci', '--include=dev', '--loglevel=error', '--no-audit', '--no-fund'];
  // An npm version without allowScripts would let onnxruntime-node download its CUDA files.
  process.env.ONNXRUNTIME_NODE_INSTALL = 'skip';
  const npm = process.env.npm_execpath;
  if (npm?.endsWith('npm-cli.js')) run(process.execPath, [npm, ...args]);
  else run('npm', args, { shell: process.platform === 'win32' });
}

function hashSources() {
  const sources = ['src', 'console']
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((path) => join(folder, path)))
    .filter((path) => /\.(tsx?|css|html|svg|json)$/.test(path) && !path.endsWith('.test.ts'));
  const hash = createHash('sha256');
  for (const path of [
    'package.json',
    'package-lock.json',
    'tsdown.config.ts',
    'scripts/fast-spread.ts',
    ...sources.sort(),
  ]) {
    hash.update(path).update(readFileSync(join(root, path)));
  }
  return hash.digest('hex');
}

export function build() {
  console.error('docket: building the command, the library and the console (about 20 seconds)');
  const sources = hashSources();
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  // tsdown is called through its API, because its command warns about Node 20 on every run.
  run(process.execPath, ['-e', "import('tsdown').then(({ build }) => build({ logLevel: 'error' }))"]);
  // NODE_ENV is set, because a value inherited from a test runner or a user would select React's development build.
  run(process.execPath, tool('vite', 'build', 'console', '--logLevel', 'error'), {
    env: { ...process.env, NODE_ENV: 'production' },
  });
  writeFileSync(STAMP, sources);
}

export function ensureBuilt() {
  ensureInstalled();
  if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== hashSources()) build();
}
