import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { commonGitFolder, gitFolderOf, tryReadLines } from '../../base/index.ts';
import type { ListingObserver } from './change-watch.ts';
import { git, splitAtNul } from './git.ts';
import { IgnoreRules } from './ignore-rules.ts';

/** What git knows about ignored files in addition to the .gitignore files. */
export interface RepositoryFacts {
  /** Tracked files, and the folders above them with a slash at the end. Ignore rules do not apply to these. */
  tracked: ReadonlySet<string>;
  /** The user's global patterns and info/exclude. */
  rules: IgnoreRules;
}

export const NO_REPOSITORY: RepositoryFacts = { tracked: new Set(), rules: new IgnoreRules(false) };

/**
 * Asks git about `folder`, in the work tree at `top`. Tracked paths are relative to `folder`. If git is missing or
 * refuses the folder, nothing counts as tracked, but the ignore files still apply.
 */
export async function readRepository(
  top: string,
  folder: string,
  observer?: ListingObserver,
): Promise<RepositoryFacts> {
  for (const file of observer ? stateFilesOf(top) : []) observer?.file(file);
  const ask = (...args: string[]): Promise<string[]> => git(folder, args).then(splitAtNul, () => []);
  const [files, settings] = await Promise.all([
    ask('ls-files', '-z'),
    ask('config', '-z', '--get-regexp', '^core\\.(excludesfile|ignorecase)$'),
  ]);
  // In git's config, a name without a value means true.
  const values = new Map(settings.map((line) => line.split('\n')).map(([name, value = 'true']) => [name, value]));
  const globalFile = values.get('core.excludesfile')?.replace(/^~(?=\/)/, homedir) ?? join(userGitFolder(), 'ignore');
  observer?.file(resolve(top, globalFile));
  const rules = new IgnoreRules(/^(true|yes|on|0*[1-9]\d*)$/i.test(values.get('core.ignorecase') ?? ''))
    .with(resolve(top, globalFile), '')
    .with(join(commonGitFolder(top), 'info', 'exclude'), '');
  return { tracked: withFolders(files), rules };
}

const userGitFolder = (): string => join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git');

/** Lists git's own files that determine which files are tracked or ignored, and which commit HEAD is. */
function stateFilesOf(top: string): string[] {
  const [own, common] = [gitFolderOf(top), commonGitFolder(top)];
  const branch = /^ref: (.+)/.exec(tryReadLines(join(own, 'HEAD'))[0] ?? '')?.slice(1) ?? [];
  return [
    ...['HEAD', 'index', 'reftable/tables.list'].map((name) => join(own, name)),
    ...['config', 'info/exclude', 'packed-refs', 'reftable/tables.list', 'shallow', ...branch].map((name) =>
      join(common, name),
    ),
    join(homedir(), '.gitconfig'),
    join(userGitFolder(), 'config'),
  ];
}

/** Checks whether a folder is the top of a work tree. As in git, a .git folder with no HEAD does not count. */
export const isRepository = (folder: string): boolean => existsSync(join(commonGitFolder(folder), 'HEAD'));

function withFolders(files: string[]): Set<string> {
  const paths = new Set(files);
  let lastFolder = '';
  for (const file of files) {
    // A file in the same folder as the one before is skipped. Git sorts the files, so that is true of most.
    if (file.startsWith(lastFolder) && !file.includes('/', lastFolder.length)) continue;
    lastFolder = file.slice(0, file.lastIndexOf('/') + 1);
    for (let end = file.lastIndexOf('/'); end > 0; end = file.lastIndexOf('/', end - 1)) {
      const folder = file.slice(0, end + 1);
      if (paths.has(folder)) break;
      paths.add(folder);
    }
  }
  return paths;
}
