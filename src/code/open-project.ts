import { existsSync } from 'node:fs';
import { type Config, DocketError, type Folders, once, type Project, termHasher } from '../base/index.ts';
import type { SourceRequest } from '../context/index.ts';
import { ChangeWatch } from './files/change-watch.ts';
import { type Listing, listProject } from './files/listing.ts';
import { type NestedConfig, readNestedConfigs } from './files/nested-configs.ts';
import { type PathRules, pathRules } from './files/path-rules.ts';
import { walkProject } from './files/walk.ts';
import type { History } from './history/history.ts';
import { readHead } from './history/log.ts';
import { readHistory, startHistory } from './history/read-history.ts';
import { parseWhileWaiting } from './ranking/parse-while-waiting.ts';
import { type CodeIndex, withCodeIndex } from './search/code-index.ts';
import { indexPath, pruneIndexes } from './search/index-folder.ts';
import type { RecordCache } from './search/record-cache.ts';
import { pathHasher } from './search/segment.ts';
import type { IndexProgress } from './search/settings.ts';
import { WarmProjects } from './warm-projects.ts';
import { FileCache, Workspace } from './workspace.ts';

export interface ProjectOptions {
  config: Config;
  folders: Folders;
  indexKey: Buffer;
  onProgress: ((progress: IndexProgress) => void) | undefined;
}

/** A project's files and commit history, limited to what one task may see. */
export interface OpenProject {
  workspace: Workspace;
  history: History;
}

type OpenFunction = <Result>(
  request: SourceRequest,
  project: Project,
  work: (open: OpenProject) => Promise<Result>,
) => Promise<Result>;

/** Opens a project for a task, and calls `work` with it. */
export interface ProjectOpener extends OpenFunction {
  /** Stops watching projects, and closes their indexes. */
  close(): void;
}

/** Everything that is computed for a project before a task runs. It stays valid until a file or a rule changes. */
interface ProjectState {
  nested: NestedConfig[];
  rules: PathRules;
  listing: Listing;
  index: CodeIndex;
  records: RecordCache;
  history: History;
}

/** Returns a function that lists a project, applies the task's policy, refreshes the index and then runs `work`. */
export function projectOpener({ config, folders, indexKey, onProgress }: ProjectOptions): ProjectOpener {
  const { maxFileBytes } = config;
  const cache = new FileCache();
  const hashTerm = termHasher(indexKey);
  const hashPath = pathHasher(hashTerm);
  const pruneOnce = once(() => pruneIndexes(folders.cache));

  const warm = new WarmProjects<ProjectState>();
  const seen = new Set<string>();

  const open: OpenFunction = async (given, project, work) => {
    const { root } = project;
    const { privacy, local, roots, include, exclude } = given.task;
    const key = JSON.stringify([project, privacy, local, roots, include, exclude]);
    const requestFor = async (nested: NestedConfig[]): Promise<SourceRequest> =>
      nested.length > 0 ? { ...given, redact: await given.tighten(nested) } : given;
    const workspaceOf = (state: Omit<ProjectState, 'history'>, request: SourceRequest) =>
      new Workspace({ ...state, request, project, cache, maxFileBytes });
    const workOn = (state: ProjectState, request: SourceRequest) =>
      work({ workspace: workspaceOf(state, request), history: state.history });

    const reused = await warm
      .use(key, async (state) => {
        const result = await workOn(state, await requestFor(state.nested));
        await state.records.save();
        return result;
      })
      .catch((error) => {
        if (error instanceof DocketError) throw error;
        // The index may be damaged or deleted. The code below rebuilds it, or fails with the cause.
        warm.drop(key);
      });
    if (reused) return reused.result;

    pruneOnce();
    // A CLI command opens its project only once, so watching starts when a project is opened for the second time.
    const watch = seen.has(root) ? new ChangeWatch() : undefined;
    seen.add(root);
    let isKept = false;
    try {
      const path = indexPath(folders.cache, root, indexKey, maxFileBytes);
      const settings = { root, maxFileBytes, indexKey, hashTerm, hashPath, onProgress };
      const earlyHistory = existsSync(path) ? undefined : await startHistory(project, settings);
      // The walk must start before HEAD is read, because the walk registers git's state files with the watch.
      const [entries, head] = await Promise.all([
        walkProject(project, roots, watch),
        project.repository && readHead(root),
      ]);
      const nested = await readNestedConfigs(root, entries);
      const request = await requestFor(nested);
      const rules = pathRules(request.task, project, nested, config, folders);
      const listing = listProject(project, entries, rules, maxFileBytes, watch);
      return await withCodeIndex(path, settings, async ({ refresh, records, retain }) => {
        const reading = readHistory(project, { head, ahead: earlyHistory }, records, settings);
        const indexing = refresh(listing).then(async (index) => {
          const files = { nested, rules, listing, index, records };
          await parseWhileWaiting(workspaceOf(files, request), reading);
          return files;
        });
        const [history, files] = await Promise.all([reading, indexing]);
        const state = { ...files, history };
        const result = await workOn(state, request);
        if (watch?.isReliable && !history.failure) {
          warm.keep(key, state, watch, retain());
          isKept = true;
        }
        return result;
      });
    } finally {
      if (!isKept) watch?.close();
    }
  };
  return Object.assign(open, { close: () => warm.close() });
}
