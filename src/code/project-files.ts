import { resolve } from 'node:path';
import { type Config, DocketError, type Folders, once, type Project, type ProjectConfig } from '../base/index.ts';
import type { Redactor } from '../redact/index.ts';
import { listProject } from './files/listing.ts';
import type { NestedConfig } from './files/nested-configs.ts';
import { type PathRules, pathRules } from './files/path-rules.ts';
import { type Entry, filesIn } from './files/walk.ts';
import { pathWithin, realPathOf } from './real-paths.ts';

/** A project as tools and repository actions see it: its files, and the policy over them. */
export interface ProjectFiles {
  project: Project;
  /** Every docket.yaml that is in force, the nearest first. */
  configs: ProjectConfig[];
  redact: Redactor;
  rules: PathRules;
  /** The files in scope that git does not ignore, localOnly ones too. */
  paths(): string[];
  /** The files that are forbidden or localOnly, also those that git ignores. */
  barred(key: 'forbidden' | 'localOnly'): BarredFile[];
  /** Where a path leads once its links are resolved, from the project's root. It need not exist, but must stay inside. */
  locate(given: string): string;
}

export interface BarredFile {
  /** The file's path from the project's root. */
  path: string;
  /** The file itself or the folder above it, if git ignores that. */
  ignoredAt: string | undefined;
}

export interface FileScope {
  roots?: string[] | undefined;
  include?: string[] | undefined;
  exclude?: string[] | undefined;
}

export function projectFilesOver(
  { config, folders }: { config: Config; folders: Folders },
  {
    project,
    entries,
    nested,
    redact,
  }: Pick<ProjectFiles, 'project' | 'redact'> & { entries: Entry[]; nested: NestedConfig[] },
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
  const barred = {
    forbidden: once(() => everyFile().filter(({ path }) => rules.bars(path) === 'forbidden')),
    localOnly: once(() => everyFile().filter(({ path }) => rules.isLocalOnly(path))),
  };
  return {
    project,
    configs: [...project.configs, ...nested].map((one) => one.config),
    redact,
    rules,
    paths: once(() => listProject(project, entries, rules, config.maxFileBytes).files.map(({ path }) => path)),
    barred: (key) => barred[key](),
    locate(given) {
      const path = given.includes('\0')
        ? undefined
        : pathWithin(project.root, realPathOf(resolve(project.root, given)));
      if (path !== undefined) return path;
      throw new DocketError('forbidden', `${given} leads out of the project ${project.root}`);
    },
  };
}
