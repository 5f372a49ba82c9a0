// Parsing and validating a config file takes a third of a hook's time. The guard's rules from each file are therefore
// cached as JSON until the file's bytes change. Cached rules are used only to decide that Docket has no opinion on a
// call.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { configPath, type Folders, readBytes, sha256 } from '../../base/index.ts';
import type { ConfigReader } from './hook.ts';

/** Returns a reader whose configs hold only the guard's rules and the path rules. Every other key has its default. */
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
    // A missing or damaged entry is rewritten below.
  }
  const rules = await read();
  // If the file changed while it was being read, the rules may not match the stamp and are not cached.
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
    // Write errors are ignored. The cache only saves time, so a read-only folder must not cause a call to be denied.
  }
}
