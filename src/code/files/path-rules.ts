import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, posix, resolve } from 'node:path';
import {
  type Config,
  DocketError,
  type Folders,
  globMatcher,
  isGlob,
  memoize,
  normalisePath,
  type PathMatcher,
  type Project,
  prefixBetween,
  withCorrectedRules,
} from '../../base/index.ts';
import type { Task } from '../../context/index.ts';
import { isForbiddenPath } from '../../redact/index.ts';
import type { ExclusionCause } from './left-out.ts';
import type { NestedConfig } from './nested-configs.ts';
import { isRepository } from './repository.ts';
import { isOutside, withinProject } from './within-project.ts';

/** The forbidden, localOnly, exclude and scope rules that apply to one task. */
export interface PathRules {
  /** Returns why a path is left out even when the task names it, or undefined if it is allowed. */
  blockingCause(path: string): ExclusionCause | undefined;
  isLocalOnly(path: string): boolean;
  /** Returns why retrieval skips a path that a task could still name, or undefined if it is not skipped. */
  skippingCause(path: string): ExclusionCause | undefined;
}

const GENERATED_NAME =
  /^(?:(?:package-lock|npm-shrinkwrap|packages\.lock)\.json|pnpm-lock\.yaml|go\.sum)$|[^/]\.lock$|[.-]min\.(?:[cm]?js|css)$|\.(?:[cm]?js|css|d\.ts)\.map$|\.pb\.(?:go|cc|h)$|_pb2(?:_grpc)?\.py$/;

/** Combines the task's patterns with the user's config and every docket.yaml of the project. */
export function pathRules(
  task: Pick<Task, 'privacy' | 'local' | 'roots' | 'include' | 'exclude'>,
  project: Project,
  nested: NestedConfig[],
  config: Config,
  folders: Folders,
): PathRules {
  const ofTask = (patterns: string[]) => patterns.map((pattern) => withinProject(pattern, project.root));
  const configured = (key: RuleKey): PathMatcher[] =>
    ruleLists(key, project, nested, config).flatMap(({ rules, compile }) => (rules.length > 0 ? compile(rules) : []));
  // A nested docket.yaml that sets `privacy` only keeps its own folder out. It does not make the whole packet local.
  const privateFolders = nested
    .filter(({ config }) => config.privacy)
    .map(({ folder }) => matcherForSubfolder(folder, ['.'], true));
  const forbidden = [builtInForbidden(project.root, folders), ...configured('forbidden')];
  const marked = configured('localOnly');
  const localOnly = task.local ? [] : [...marked, ...(task.privacy === 'local_only' ? [] : privateFolders)];
  const excluded = [
    ...matchersFromAbove('', withCorrectedRules(ofTask(task.exclude), project.root)),
    ...configured('exclude'),
  ];

  const roots = ofTask(task.roots).map((root) => existingRoot(root, project.root));
  // The task's scope replaces the project's default one.
  const scopes =
    roots.length + task.include.length > 0
      ? [...matchersFromAbove('', roots.map(anchored)), ...matchersFromAbove('', ofTask(task.include))]
      : project.configs.flatMap(({ prefix, config }) => [
          ...matchersFromAbove(prefix, config.roots.map(anchored)),
          ...matchersFromAbove(prefix, config.include),
        ]);

  return {
    blockingCause(path) {
      if (forbidden.some((matches) => matches(path))) return 'forbidden';
      if (localOnly.some((matches) => matches(path))) return 'localOnly';
      return excluded.some((matches) => matches(path)) ? 'excluded' : undefined;
    },
    isLocalOnly: (path) => [...marked, ...privateFolders].some((matches) => matches(path)),
    skippingCause(path) {
      if (!scopes.every((matches) => matches(path))) return 'outOfScope';
      return GENERATED_NAME.test(path.slice(path.lastIndexOf('/') + 1)) ? 'generated' : undefined;
    },
  };
}

type RuleKey = 'forbidden' | 'localOnly' | 'exclude';

/** The rules that one config file has under one key. */
interface RuleList {
  file: string;
  rules: readonly string[];
  /** Builds a matcher for some of these rules. The matcher takes paths relative to the project's root. */
  compile(rules: readonly string[]): PathMatcher;
}

/** Lists the rules under one key in the user's config, the project's configs and the nested configs. */
export function ruleLists(key: RuleKey, project: Project, nested: NestedConfig[], config: Config): RuleList[] {
  // Forbidden and localOnly patterns ignore case, since the file system may.
  const ignoreCase = key !== 'exclude';
  const anyOf = (matchers: PathMatcher[]) => (path: string) => matchers.some((matches) => matches(path));
  return [
    {
      file: 'config.yaml',
      rules: config[key],
      compile: (rules) => anyOf(userMatchers(withCorrectedRules(rules), project, ignoreCase)),
    },
    ...project.configs.map(({ prefix, config }): RuleList => {
      const up = prefix.replace(/[^/]+/g, '..');
      return {
        file: `${up}docket.yaml`,
        rules: config[key],
        compile: (rules) =>
          anyOf(matchersFromAbove(prefix, withCorrectedRules(rules, resolve(project.root, up)), ignoreCase)),
      };
    }),
    ...nested.map(
      ({ folder, config }): RuleList => ({
        file: `${folder}docket.yaml`,
        rules: config[key],
        compile: (rules) =>
          matcherForSubfolder(folder, withCorrectedRules(rules, resolve(project.root, folder)), ignoreCase),
      }),
    ),
  ];
}

const anchored = (root: string): string => `./${posix.normalize(normalisePath(root))}`;

function existingRoot(root: string, projectRoot: string): string {
  if (isGlob(root) || existsSync(join(projectRoot, root))) return root;
  throw new DocketError('not_found', `The root ${root} is not in the project ${projectRoot}`);
}

/** Matches patterns that were written for a folder above the project. `prefix` leads from there to the project. */
function matchersFromAbove(prefix: string, patterns: readonly string[], ignoreCase = false): PathMatcher[] {
  if (patterns.length === 0) return [];
  const matches = globMatcher(patterns, { ignoreCase });
  // A path that starts with `../` is normalised. Such paths come from commits that also change files beside the
  // project.
  return [(path) => matches(path.startsWith('../') ? posix.normalize(prefix + path) : prefix + path)];
}

/** Matches patterns that were written for a folder inside the project. */
function matcherForSubfolder(folder: string, patterns: readonly string[], ignoreCase: boolean): PathMatcher {
  const [matches] = matchersFromAbove('', patterns, ignoreCase);
  const fold = (path: string) => (ignoreCase ? path.toLowerCase() : path);
  return (path) => matches !== undefined && fold(path).startsWith(fold(folder)) && matches(path.slice(folder.length));
}

/** Matches the user's patterns from the project's root, from the top of each repository, and as absolute paths. */
function userMatchers(patterns: readonly string[], { root, repository }: Project, ignoreCase: boolean): PathMatcher[] {
  const absolute = patterns
    .map((pattern) => pattern.replace(/^~(?=\/)/, homedir))
    .filter((pattern) => isAbsolute(pattern));
  const prefixes = new Set(['', prefixBetween(repository ?? root, root)]);
  return [
    ...[...prefixes].flatMap((prefix) => matchersFromAbove(prefix, patterns, ignoreCase)),
    ...matchersFromAbove(`${normalisePath(root).replace(/^\//, '')}/`, absolute, ignoreCase),
    ...matchersFromAbove('', patterns, ignoreCase).map((matches) => inNestedRepositories(root, matches)),
  ];
}

/** Applies a matcher from the top of each submodule or clone above a path, as it would if that were the project. */
function inNestedRepositories(root: string, matches: PathMatcher): PathMatcher {
  const isTop = memoize((folder: string) => isRepository(join(root, folder)), 100_000);
  return (path) =>
    [...path.matchAll(/\/(?=.)/gs)].some(({ index }) => isTop(path.slice(0, index)) && matches(path.slice(index + 1)));
}

/** Matches the paths that are always forbidden, and Docket's own files if its home lies inside the project. */
function builtInForbidden(root: string, { data, config, cache }: Folders): PathMatcher {
  const own = [
    [data, 'keys.json'],
    [data, 'store.db'],
    [data, 'projects/'],
    [config, 'config.yaml'],
    [config, 'config.yml'],
    [cache, 'code/'],
  ]
    .filter(([folder = '']) => existsSync(folder))
    .map(([folder = '', name]) => prefixBetween(root, realpathSync.native(folder)) + name)
    .filter((path) => !isOutside(path));
  // If the project itself is inside a forbidden folder such as .ssh, all of its files are forbidden.
  if (isForbiddenPath(`${normalisePath(root)}/file`)) return () => true;
  return (path) => isForbiddenPath(path) || own.some((start) => path.startsWith(start));
}
