import { posix } from 'node:path';
import picomatch from 'picomatch';
import { globMatcher, normalisePath, type PathMatcher, type Project } from '../../base/index.ts';
import { withinProject } from './within-project.ts';

/** How a path relates to the roots. The examples are for the root `repos/api-?/src`. */
export interface RootMatchers {
  /** The path is a root or a folder on the way to one: `repos`, `repos/api-1` and `repos/api-1/src`. */
  reaches: PathMatcher;
  /** The path is on the way to a root, and its last segment has no wildcard there: `repos` and `repos/api-1/src`. */
  matchesLiterally: PathMatcher;
  /**
   * The path matches literally, and the root ends there or continues with a wildcard. For the root `repos/api/src`,
   * only the full path qualifies.
   */
  names: PathMatcher;
  /** The path is inside a root. */
  contains: PathMatcher;
}

/** Builds matchers for the task's roots or, if it has none, for the roots in the project's docket.yaml. */
export function rootMatchers(project: Project, taskRoots: readonly string[]): RootMatchers {
  const roots =
    taskRoots.length > 0
      ? taskRoots.map((root) => ({ prefix: '', root: withinProject(root, project.root) }))
      : project.configs.flatMap(({ prefix, config }) => config.roots.map((root) => ({ prefix, root })));
  const steps = roots.flatMap(({ prefix, root }) => segmentsOf(root, prefix));
  const anyOf =
    (some: RootSegment[]): PathMatcher =>
    (path) =>
      path !== '' && some.some(({ matches }) => matches(path));
  return {
    reaches: anyOf(steps),
    matchesLiterally: anyOf(steps.filter(({ name }) => !hasWildcard(name))),
    names: anyOf(steps.filter(({ name, next }) => !hasWildcard(name) && (next === undefined || hasWildcard(next)))),
    contains: (path) => roots.some(({ prefix, root }) => globMatcher([`./${normalisePath(root)}`])(prefix + path)),
  };
}

/** One path segment of a root. */
interface RootSegment {
  name: string;
  next: string | undefined;
  /** Matches a path against the root, up to and including this segment. */
  matches: PathMatcher;
}

/** Splits a root into segments. `prefix` leads from the folder that the root was written for to the project. */
function segmentsOf(root: string, prefix: string): RootSegment[] {
  const names = posix.normalize(normalisePath(root)).split('/').filter(Boolean);
  return names.map((name, at) => {
    // picomatch also accepts a path that equals the glob, which covers names such as app/[id].
    const isMatch = picomatch(names.slice(0, at + 1).join('/'), { dot: true, windows: false, nonegate: true });
    return { name, next: names[at + 1], matches: (path) => isMatch(normalisePath(prefix + path)) };
  });
}

const hasWildcard = (name: string): boolean => /[*?]/.test(name);
