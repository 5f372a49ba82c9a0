import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import {
  type Config,
  DocketError,
  type Folders,
  normalisePath,
  once,
  type Project,
  type ProjectConfig,
} from '../base/index.ts';
import { projectPolicy } from '../context/index.ts';
import type { ProfileKit } from '../ledger/index.ts';
import type { Redactor } from '../redact/index.ts';
import { listProject } from './files/listing.ts';
import { type NestedConfig, readNestedConfigs } from './files/nested-configs.ts';
import { type PathRules, pathRules } from './files/path-rules.ts';
import { type Entry, filesIn, walkProject } from './files/walk.ts';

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

export async function openProjectFiles(
  setting: { config: Config; folders: Folders },
  kit: ProfileKit,
  folder: string,
  scope: FileScope = {},
): Promise<ProjectFiles> {
  const { project, tighten } = await projectPolicy(folder, kit);
  if (!project) throw new Error('A folder always gives a project');
  const entries = await walkProject(project, scope.roots);
  const nested = await readNestedConfigs(project.root, entries);
  return projectFilesOver(setting, { project, entries, nested, redact: await tighten(nested) }, scope);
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

export function pathWithin(root: string, absolute: string | undefined): string | undefined {
  const path = absolute === undefined ? '..' : relative(root, absolute);
  return isAbsolute(path) || normalisePath(path).split('/')[0] === '..' ? undefined : normalisePath(path);
}

/** Resolves the links in the part of a path that exists. A link that leads nowhere gives undefined, since a write would follow it. */
export function realPathOf(absolute: string): string | undefined {
  if (existsSync(absolute)) return realpathSync.native(absolute);
  if (isLink(absolute) || dirname(absolute) === absolute) return undefined;
  const folder = realPathOf(dirname(absolute));
  return folder && join(folder, basename(absolute));
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}
