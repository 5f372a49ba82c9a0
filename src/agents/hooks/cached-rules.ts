// Parsing and checking a config file takes a third of the time of a hook. So the guard's rules in each file are kept as
// JSON, and used for as long as the file has the same bytes. Only a call that gets no opinion is ever judged by them.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { configPath, type Folders, readBytes, sha256 } from '../../base/index.ts';
import type { ConfigReader } from './hook.ts';

/** Gives configs that hold the guard's rules and the path rules. Every other key has its default. */
export const cachedRules = (folders: Folders): ConfigReader => {
  const rules = () => import('./read-rules.ts');
  return {
    user: () => cached(folders, configPath(folders.config), async () => (await rules()).userRules(folders.config)),
    project: (file) => cached(folders, file, async () => (await rules()).projectRules(file)),
  };
};

const stampOf = (file: string): string =>
  `${manifest.version} ${existsSync(file) ? sha256(readBytes(file)) : 'missing'}`;

async function cached<Rules>({ cache }: Folders, file: string, read: () => Promise<Rules>): Promise<Rules> {
  const [path, stamp] = [join(cache, 'rules', `${sha256(file)}.json`), stampOf(file)];
  try {
    const kept = JSON.parse(readFileSync(path, 'utf8'));
    if (kept.stamp === stamp) return kept.rules;
  } catch {
    // A missing or damaged entry is written anew.
  }
  const rules = await read();
  // A file that was edited meanwhile might have given other rules than its first stamp stands for.
  if (stampOf(file) === stamp) trySave(path, JSON.stringify({ stamp, rules }));
  return rules;
}

function trySave(path: string, json: string): void {
  const draft = `${path}.${process.pid}`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, json, { mode: 0o600 });
    renameSync(draft, path);
  } catch {
    // The cache only saves time, so a read-only folder must not deny a call.
  }
}
