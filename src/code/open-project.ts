import { type Config, type Folders, memoize, once, type Project, termHasher } from '../base/index.ts';
import type { SourceRequest } from '../context/index.ts';
import { listProject } from './files/listing.ts';
import { readNestedConfigs } from './files/nested-configs.ts';
import { pathRules } from './files/path-rules.ts';
import { walkProject } from './files/walk.ts';
import type { History } from './history/history.ts';
import { readHistory } from './history/read-history.ts';
import { withCodeIndex } from './search/code-index.ts';
import { indexPath, pruneIndexes } from './search/index-folder.ts';
import type { IndexProgress } from './search/refresh.ts';
import { FileCache, Workspace } from './workspace.ts';

export interface ProjectOptions {
  config: Config;
  folders: Folders;
  indexKey: Buffer;
  onProgress: ((progress: IndexProgress) => void) | undefined;
}

/** A project's files and its past, as one task may see them. */
export interface OpenProject {
  workspace: Workspace;
  history: History;
}

export type ProjectOpener = <Result>(
  request: SourceRequest,
  project: Project,
  work: (open: OpenProject) => Promise<Result>,
) => Promise<Result>;

/** Returns a function that lists a project, applies the task's policy, refreshes the index and then runs `work`. */
export function projectOpener({ config, folders, indexKey, onProgress }: ProjectOptions): ProjectOpener {
  const { maxFileBytes } = config;
  const cache = new FileCache();
  const hashTerm = termHasher(indexKey);
  const hashPath = memoize((path: string) => hashTerm(`/${path}`), 200_000);
  const pruneOnce = once(() => pruneIndexes(folders.cache));

  return async (given, project, work) => {
    pruneOnce();
    const { root } = project;
    const entries = await walkProject(project, given.task.roots);
    const nested = await readNestedConfigs(root, entries);
    const request = nested.length > 0 ? { ...given, redact: await given.tighten(nested) } : given;
    const rules = pathRules(request.task, project, nested, config, folders);
    const listing = listProject(project, entries, rules, maxFileBytes);
    const path = indexPath(folders.cache, root, indexKey, maxFileBytes);
    const settings = { root, maxFileBytes, hashTerm, hashPath, onProgress };
    return withCodeIndex(path, settings, async ({ refresh, records }) => {
      // Git reads the log in a process of its own while this one reads the files.
      const [history, index] = await Promise.all([readHistory(project, records, settings), refresh(listing)]);
      const workspace = new Workspace({ request, project, rules, listing, index, records, cache, maxFileBytes });
      return work({ workspace, history });
    });
  };
}
