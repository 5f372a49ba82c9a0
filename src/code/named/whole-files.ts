import { existsSync, lstatSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { DocketError, formatNumber, globMatcher, isGlob, normalisePath } from '../../base/index.ts';
import type { Claim } from '../claims.ts';
import type { ExclusionCause } from '../files/left-out.ts';
import { resolveWithin } from '../files/walk.ts';
import { withinProject } from '../files/within-project.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';
import { claimLineRange, splitLineRange } from './line-ranges.ts';
import { suggestPaths } from './nearest-paths.ts';

/** Causes that need no warning, because skipping such files is what people expect of a glob. */
const EXPECTED: ReadonlySet<ExclusionCause> = new Set(['gitIgnored', 'docketIgnored', 'excluded', 'linkIn']);

export const wholeFile = (file: SourceFile, reason: string): Claim => ({
  file,
  start: 1,
  end: Math.max(file.lines.length, 1),
  score: 1,
  reason,
  symbols: [],
  required: true,
});

/**
 * Claims the files and line ranges that the task names. A file named by its path is read even if it is git-ignored or
 * generated.
 */
export function claimNamedFiles(workspace: Workspace): Claim[] {
  const whole = new Set<SourceFile>();
  const ranges: Claim[] = [];
  for (const given of workspace.request.task.files) {
    // A file may really be called `notes:12`, and then that file wins over the line range.
    const range = pathOnDisk(given, workspace) === undefined ? splitLineRange(given) : undefined;
    const file = range && singleFileNamedBy(range.path, workspace);
    if (!range) for (const named of filesNamedBy(given, workspace)) whole.add(named);
    else if (file) ranges.push(claimLineRange(file, range, workspace));
    else if (workspace.causeOf(pathOnDisk(range.path, workspace) ?? '') === 'tooLarge') {
      throw new DocketError(
        'limit_exceeded',
        `${range.path} is larger than ${formatNumber(workspace.maxFileBytes)} bytes`,
        {
          hint: 'Raise maxFileBytes in config.yaml to read it.',
        },
      );
    }
  }
  return [...[...whole].map((file) => wholeFile(file, 'named by the task')), ...ranges];
}

/** Opens the single file at a path. Returns undefined if the file is left out, and the workspace then records why. */
export function singleFileNamedBy(given: string, workspace: Workspace): SourceFile | undefined {
  const path = pathOnDisk(given, workspace);
  const target = path === undefined ? undefined : resolveWithin(workspace.project.root, path);
  const isFolder = target !== undefined && statSync(join(workspace.project.root, target)).isDirectory();
  if (isFolder || (path === undefined && isGlob(given))) {
    throw new DocketError('invalid_input', `${given} is a ${isFolder ? 'folder' : 'glob'}, and one file is needed`, {
      hint: 'Name one file by its path.',
    });
  }
  return filesNamedBy(given, workspace)[0];
}

function pathOnDisk(given: string, { project: { root } }: Workspace): string | undefined {
  const typed = posix.normalize(normalisePath(withinProject(given, root)));
  return [typed, typed.normalize('NFD')].find((spelling) => existsOrIsLink(join(root, spelling)));
}

function filesNamedBy(given: string, workspace: Workspace): SourceFile[] {
  const { root } = workspace.project;
  const path = pathOnDisk(given, workspace);
  if (path === undefined) {
    const pattern = withinProject(given, root);
    if (isGlob(pattern)) return filesMatching(pattern, given, workspace);
    const paths = workspace.index.files.map((file) => file.path);
    const suggestion = workspace.request.redact(suggestPaths(pattern, paths)).text;
    throw new DocketError('not_found', `There is no file ${given} in the project ${root}`, {
      hint: `${suggestion}Paths are relative to the project's folder.`,
    });
  }
  // Both a link's own path and its target must pass the rules.
  const target = resolveWithin(root, path);
  const cause = workspace.blockingCause(path) ?? (target === undefined ? 'linkOut' : undefined);
  if (cause || target === undefined) {
    workspace.markNamed(path, cause);
    return [];
  }
  if (statSync(join(root, target)).isDirectory()) return filesMatching(`./${target}`, given, workspace);
  workspace.markNamed(target);
  return [workspace.open(target) ?? []].flat();
}

function filesMatching(pattern: string, given: string, workspace: Workspace): SourceFile[] {
  const matches = globMatcher([pattern]);
  const paths = workspace.entries.map(({ path }) => path).filter((path) => matches(path.replace(/\/$/, '')));
  const files = paths.flatMap((path) => {
    const cause = workspace.causeOf(path);
    if (!cause || !EXPECTED.has(cause)) workspace.markNamed(path);
    return cause && cause !== 'outOfScope' ? [] : (workspace.open(path) ?? []);
  });
  if (paths.length === 0) {
    throw new DocketError('not_found', `No file in the project matches ${given}`, {
      hint: 'Globs do not look into ignored folders. Name such a file by its path.',
    });
  }
  // If no file at all was included, even the expected causes are reported.
  if (files.length === 0) for (const path of paths) workspace.markNamed(path);
  return files;
}

function existsOrIsLink(absolute: string): boolean {
  try {
    return existsSync(absolute) || lstatSync(absolute).isSymbolicLink();
  } catch {
    return false;
  }
}
