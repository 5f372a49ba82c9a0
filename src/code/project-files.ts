import { resolve } from 'node:path';
import { type Config, DocketError, type Folders, once, type Project, type ProjectConfig } from '../base/index.ts';
import type { Redactor } from '../redact/index.ts';
import { listProject } from './files/listing.ts';
import type { NestedConfig } from './files/nested-configs.ts';
import { type PathRules, pathRules } from './files/path-rules.ts';
import { filesIn, type WalkEntry } from './files/walk.ts';
import { pathWithin, realPathOf } from './real-paths.ts';

/** A project's files and the rules over them, as used by tools and repository actions. */
export interface ProjectFiles {
  project: Project;
  /** Every docket.yaml that applies, nearest first. */
  configs: ProjectConfig[];
  redact: Redactor;
  rules: PathRules;
  /** Lists the files in scope that git does not ignore, including localOnly files. */
  paths(): string[];
  /** Lists the forbidden or the localOnly files, including those that git ignores. */
  restricted(key: 'forbidden' | 'localOnly'): RestrictedFile[];
  /**
   * Resolves a path's links and makes it relative to the project's root. The path need not exist. Throws if it leads
   * outside the project.
   */
  locate(given: string): string;
}

/** A file that is forbidden or localOnly. */
export interface RestrictedFile {
  /** The file's path from the project's root. */
  path: string;
  /** The path that git ignores, which is the file itself or a folder above it. Undefined if the file is not ignored. */
  ignoredAt: string | undefined;
}

export interface FileScope {
  roots?: string[] | undefined;
  include?: string[] | undefined;
  exclude?: string[] | undefined;
}

/** Builds `ProjectFiles` from the entries and nested configs that the caller has already read. */
export function createProjectFiles(
  { config, folders }: { config: Config; folders: Folders },
  {
    project,
    entries,
    nested,
    redact,
  }: Pick<ProjectFiles, 'project' | 'redact'> & { entries: WalkEntry[]; nested: NestedConfig[] },
  { roots = [], include = [], exclude = [] }: FileScope = {},
): ProjectFiles {
  const rules = pathRules(
    { privacy: 'local_only', local: true, roots, include, exclude },
    project,
    nested,
    config,
    folders,
  );
  // The ignored entries are collected before listing, which replaces the cause of a forbidden file.
  const ignored = new Set(entries.filter(({ cause }) => project.repository && cause === 'gitIgnored'));
  const everyFile = once(() =>
    entries.flatMap((entry) => {
      const start = entry.path;
      const ignoredAt = ignored.has(entry) ? start : undefined;
      return (start.endsWith('/') ? filesIn(project.root, start) : [start]).map((path) => ({ path, ignoredAt }));
    }),
  );
  const byKey = {
    forbidden: once(() => everyFile().filter(({ path }) => rules.blockingCause(path) === 'forbidden')),
    localOnly: once(() => everyFile().filter(({ path }) => rules.isLocalOnly(path))),
  };
  return {
    project,
    configs: [...project.configs, ...nested].map((one) => one.config),
    redact,
    rules,
    paths: once(() => listProject(project, entries, rules, config.maxFileBytes).files.map(({ path }) => path)),
    restricted: (key) => byKey[key](),
    locate(given) {
      const path = given.includes('\0')
        ? undefined
        : pathWithin(project.root, realPathOf(resolve(project.root, given)));
      if (path !== undefined) return path;
      throw new DocketError('forbidden', `${given} leads out of the project ${project.root}`);
    },
  };
}
