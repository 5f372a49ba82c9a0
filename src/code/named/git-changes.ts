import { join } from 'node:path';
import { DocketError, messageOf, type Project } from '../../base/index.ts';
import { git, splitAtNul } from '../files/git.ts';
import type { GitBlob } from '../files/git-blobs.ts';
import { isRepository } from '../files/repository.ts';
import { resolveWithin } from '../files/walk.ts';

/** One file or submodule that differs from the base commit. */
export interface GitChange {
  path: string;
  status: 'added' | 'deleted' | 'modified' | 'renamed';
  oldPath: string;
  /** The file's content in the base commit, if the path was a regular file there. */
  blob?: GitBlob | undefined;
  /** Set if the path is a submodule. It shows the commits before and after, as git's own patch does. */
  submodulePatch?: string;
}

export interface TrackedChanges {
  changes: GitChange[];
  /** Notes for the receipt about what could not be compared. */
  notes: string[];
}

/** A submodule or a clone inside the project. */
export interface NestedRepository {
  /** The repository's path from the project's root, with a slash at the end. */
  folder: string;
  /** The task is about this repository. If it is a clone, the task's revision is looked up in it. */
  isAskedFor: boolean;
}

/** The state that is collected while a project's repositories are compared. */
interface Comparison extends TrackedChanges {
  root: string;
  /** The folders of the submodules found so far. */
  submodules: Set<string>;
}

/** One line of `git diff --raw`, with paths from the project's root. */
interface RawChange extends Pick<GitChange, 'path' | 'status' | 'oldPath'> {
  before: { mode: string; id: string };
  after: { mode: string; id: string };
}

const STATUS: Record<string, GitChange['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
const SUBMODULE_MODE = '160000';
const ONLY_UNCOMMITTED = 'so the diff has only its uncommitted changes';

/**
 * Lists how the work tree's tracked files differ from the merge base of `revision` and HEAD. So `main` means "my
 * branch" even after main has moved on. A submodule is compared with the commit that the merge base records for it.
 */
export async function changesSince(
  revision: string,
  { root, repository }: Project,
  nested: readonly NestedRepository[],
): Promise<TrackedChanges> {
  if (!repository && nested.length === 0) {
    throw new DocketError('invalid_input', `A diff needs git, and ${root} is not in a repository`);
  }
  const comparison: Comparison = { root, changes: [], notes: [], submodules: new Set() };
  // An outer repository comes first, because comparing it reveals which of the inner ones are its submodules.
  const repositories = [...(repository ? [{ folder: '', isAskedFor: true }] : []), ...nested].sort(
    (a, b) => a.folder.length - b.folder.length,
  );
  let isKnown = false;
  for (const { folder, isAskedFor } of repositories) {
    if (comparison.submodules.has(folder)) continue;
    await reportingFailure(comparison, folder, async () => {
      const base = isAskedFor ? await baseOf(revision, join(root, folder)) : undefined;
      isKnown ||= base !== undefined;
      if (!base && revision !== 'HEAD') {
        const why = isAskedFor ? `has no commit "${revision}"` : 'has a history of its own';
        comparison.notes.push(`The repository at ${folder || './'} ${why}, ${ONLY_UNCOMMITTED}.`);
      }
      await compare(comparison, folder, folder, base);
    });
  }
  if (isKnown) return comparison;
  throw new DocketError('invalid_input', `git knows no commit "${revision}"`, {
    hint: revision.includes('..')
      ? 'Name only the base, such as main: the diff runs from there to your work tree.'
      : 'Name a branch, a tag or a commit. On the command line, put the task before --diff.',
  });
}

/** Runs `work`. A git failure throws in the project's own repository, and only adds a note in a nested one. */
async function reportingFailure(comparison: Comparison, folder: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (cause) {
    const why = messageOf(cause);
    if (folder === '') throw new DocketError('invalid_input', `git could not make the diff: ${why}`, { cause });
    comparison.notes.push(`The diff lacks the changes in ${folder}, because git failed there: ${why.split('\n')[0]}`);
  }
}

/**
 * Adds the changes of the repository in `folder`, and of its submodules, since `base` or else since its HEAD.
 * `oldFolder` is where the repository was in the base, which differs for a submodule that was moved.
 */
async function compare(comparison: Comparison, folder: string, oldFolder: string, base?: string): Promise<void> {
  const absolute = join(comparison.root, folder);
  const [changes, index] = await Promise.all([
    rawChanges(absolute, base ?? (await headOf(absolute)), folder, oldFolder),
    git(absolute, ['ls-files', '-z', '--stage']).then(splitAtNul),
  ]);
  const submodules = new Map<string, RawChange | undefined>();
  for (const line of index) {
    if (line.startsWith(SUBMODULE_MODE)) submodules.set(folder + line.slice(line.indexOf('\t') + 1), undefined);
  }
  for (const change of changes) {
    const { path, status, oldPath, before, after } = change;
    const blob = before.mode.startsWith('100') ? { id: before.id, folder: absolute } : undefined;
    if (before.mode !== SUBMODULE_MODE && after.mode !== SUBMODULE_MODE) {
      comparison.changes.push({ path, status, oldPath, blob });
      continue;
    }
    submodules.set(path, change);
    // A file can replace a submodule, and the reverse.
    if (blob) comparison.changes.push({ path, status: 'deleted', oldPath, blob });
    if (after.mode.startsWith('100')) comparison.changes.push({ path, status: 'added', oldPath });
  }
  for (const [path, change] of submodules) {
    const oldPath = change?.oldPath ?? oldFolder + path.slice(folder.length);
    await reportingFailure(comparison, `${path}/`, () => compareSubmodule(comparison, path, oldPath, change));
  }
}

/** Adds the changes of one submodule. `change` is absent if the submodule is at the commit that the base records. */
async function compareSubmodule(comparison: Comparison, path: string, oldPath: string, change?: RawChange) {
  const absolute = join(comparison.root, path);
  // Git runs in the submodule only if it is a repository and not a link. In an empty folder git would use the
  // repository above, and a link could lead it out of the project.
  const isCheckedOut = resolveWithin(comparison.root, path) === path && isRepository(absolute);
  const isRemoved = change !== undefined && change.after.mode !== SUBMODULE_MODE;
  if (!isRemoved) comparison.submodules.add(`${path}/`);
  let base: string | undefined;
  if (change) {
    const before = change.before.mode === SUBMODULE_MODE ? change.before.id : undefined;
    const after = isRemoved ? undefined : isCheckedOut ? await headOf(absolute) : change.after.id;
    const lines = [before && `-Subproject commit ${before}`, after && `+Subproject commit ${after}`];
    const submodulePatch = before === after ? 'no change to its commit' : lines.filter(Boolean).join('\n');
    comparison.changes.push({ path, status: change.status, oldPath, submodulePatch });

    const note = (what: string) => comparison.notes.push(`The submodule ${path} ${what}.`);
    // A removed submodule's files are not listed. Its docket.yaml is gone too, so there is no way to know which of them
    // were forbidden.
    if (isRemoved) note('was removed, and the diff does not list its files');
    else if (!isCheckedOut) note('is not checked out, so the diff has only its commit');
    else if (!before) note(`is new, ${ONLY_UNCOMMITTED}; name it with --file to see all of it`);
    else {
      base = await commitOf(before, absolute);
      if (!base) note(`lacks its earlier commit ${before.slice(0, 12)}, ${ONLY_UNCOMMITTED}`);
    }
  }
  if (isCheckedOut && !isRemoved) await compare(comparison, `${path}/`, `${oldPath}/`, base);
}

async function rawChanges(absolute: string, base: string, folder: string, oldFolder: string): Promise<RawChange[]> {
  // With "dirty", git reports a submodule's commit regardless of .gitmodules, and leaves its files to `compare`.
  const options = ['--raw', '-z', '--no-abbrev', '--relative', '--ignore-submodules=dirty'];
  const diff = (renames: string) => git(absolute, ['diff', ...options, renames, base, '--']);
  // If the diff fails, it is repeated without finding renames. That needs the earlier content, which a partial clone
  // may lack.
  const fields = splitAtNul(await diff('--find-renames').catch(() => diff('--no-renames'))).values();
  const changes: RawChange[] = [];
  for (const record of fields) {
    const [oldMode = '', newMode = '', oldId = '', newId = '', letters = ''] = record.slice(1).split(' ');
    const status = STATUS[letters.charAt(0)] ?? 'modified';
    const oldName = fields.next().value ?? '';
    const name = status === 'renamed' ? (fields.next().value ?? '') : oldName;
    const sides = { before: { mode: oldMode, id: oldId }, after: { mode: newMode, id: newId } };
    changes.push({ path: folder + name, status, oldPath: oldFolder + oldName, ...sides });
  }
  return changes;
}

/** Finds the merge base of `revision` and HEAD. Returns undefined if the repository does not know the revision. */
async function baseOf(revision: string, folder: string): Promise<string | undefined> {
  if (revision === 'HEAD') return headOf(folder);
  const commit = await commitOf(revision, folder);
  return commit && askGit(folder, 'merge-base', commit, 'HEAD').catch(() => commit);
}

/** Returns the commit at HEAD or, before the first commit, the empty tree, against which every file is new. */
const headOf = async (folder: string): Promise<string> =>
  (await commitOf('HEAD', folder)) ?? askGit(folder, 'hash-object', '-t', 'tree', '--stdin');

async function commitOf(revision: string, folder: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`];
  const id = await askGit(folder, ...args).catch(() => '');
  return /^[0-9a-f]+$/.test(id) ? id : undefined;
}

const askGit = async (folder: string, ...args: string[]): Promise<string> =>
  (await git(folder, args)).toString().trim();
