import { compareText, diffLines, formatHunks, type Hunk, plural } from '../../base/index.ts';
import type { Candidate } from '../../context/index.ts';
import type { Claim } from '../claims.ts';
import { readBlobs } from '../files/git-blobs.ts';
import { decodeContent } from '../files/read-source.ts';
import { rootMatchers } from '../files/roots.ts';
import type { WalkEntry } from '../files/walk.ts';
import { type CodeSymbol, innermostAt } from '../outline/symbol.ts';
import { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';
import { changesSince, type GitChange, type NestedRepository } from './git-changes.ts';
import { wholeFile } from './whole-files.ts';

export interface Changes {
  patches: Candidate[];
  claims: Claim[];
}

const ENCLOSING_SCORE = 0.99;

/** Builds the patch of each changed file, and claims the symbols around the changes. */
export async function claimChanges(workspace: Workspace, revision: string): Promise<Changes> {
  const changes = (await listChanges(workspace, revision)).filter((change) => isShowable(change, workspace));
  if (changes.length === 0) workspace.notes.push(`There are no changes to show since ${revision}.`);
  const blobs = await readBlobs(changes.flatMap(({ blob }) => blob ?? []));

  const all: Changes = { patches: [], claims: [] };
  for (const change of changes) {
    const { path, status, oldPath, blob, submodulePatch } = change;
    if (submodulePatch) {
      all.patches.push(patchOf(change, submodulePatch));
      continue;
    }
    const after = status === 'deleted' ? new SourceFile(path, '') : workspace.open(path);
    if (!after) continue;
    const bytes = workspace.blockingCause(oldPath) ? undefined : blobs.get(blob?.id ?? '');
    const before = bytes && decodeContent(oldPath, bytes, workspace.maxFileBytes);
    if (blob && !blobs.has(blob.id)) {
      workspace.notes.push(`The clone lacks the earlier content of ${path}, and Docket does not fetch it.`);
      all.patches.push(patchOf(change, `${status}; its earlier content is not in this clone`));
      if (status !== 'deleted') all.claims.push(wholeFile(after, 'changed in the diff'));
    } else if (status === 'deleted' && before?.cause) {
      all.patches.push(patchOf(change, 'deleted; its content is binary, generated or too large'));
    } else if (before?.text === undefined && status !== 'deleted') {
      // A new file is shown whole, because a patch would only repeat it with a plus before each line.
      all.patches.push(patchOf({ ...change, status: 'added' }, 'new file, shown whole below'));
      all.claims.push(wholeFile(after, 'new in the diff'));
    } else {
      const hunks = await diffLines(
        masked(new SourceFile(oldPath, before?.text ?? ''), workspace),
        masked(after, workspace),
      );
      const patch = patchOf(change, formatHunks(hunks) || 'no change to its lines');
      all.patches.push({ ...patch, notes: await workspace.notesOn(after, false) });
      all.claims.push(...(await claimEnclosing(after, hunks)));
    }
  }
  return all;
}

/** Lists the changes that git reports, and the untracked files as additions. */
async function listChanges(workspace: Workspace, revision: string): Promise<GitChange[]> {
  const { project, entries, notes } = workspace;
  const tracked = await changesSince(revision, project, nestedRepositories(workspace));
  notes.push(...tracked.notes);

  const known = new Set(tracked.changes.map(({ path }) => path));
  const untracked = entries.filter(
    ({ path, tracked, cause }) => !tracked && !known.has(path) && !path.endsWith('/') && !cause?.endsWith('Ignored'),
  );
  const isVersioned = ({ repository, isUnignored }: WalkEntry) =>
    Boolean(repository ?? project.repository) && !isUnignored;
  const unversioned = untracked.filter((entry) => !isVersioned(entry) && !entry.cause).length;
  if (unversioned > 0) {
    notes.push(`The diff leaves out ${plural(unversioned, 'file')} that git ignores or that no repository holds.`);
  }
  const added = untracked.filter(isVersioned).map(({ path }): GitChange => ({ path, status: 'added', oldPath: path }));
  return [...tracked.changes, ...added].sort((a, b) => compareText(a.path, b.path));
}

/** Lists the submodules and clones that the walk entered, except those outside the task's roots. */
function nestedRepositories({ project, entries, request: { task } }: Workspace): NestedRepository[] {
  const roots = rootMatchers(project, task.roots);
  return [...new Set(entries.flatMap(({ repository }) => repository ?? []))].flatMap((folder) => {
    const isInRoots = roots.reaches(folder) || roots.contains(folder);
    return isInRoots || task.roots.length === 0 ? { folder, isAskedFor: isInRoots || !project.repository } : [];
  });
}

function isShowable({ path, oldPath }: GitChange, workspace: Workspace): boolean {
  // A file that was moved from a forbidden or localOnly path is blocked too, because moving it does not make its
  // content safe to show.
  const formerly = workspace.rules.blockingCause(oldPath);
  if (oldPath !== path && (formerly === 'forbidden' || formerly === 'localOnly')) {
    workspace.block(path, formerly === 'forbidden' ? 'wasForbidden' : 'wasLocalOnly');
  }
  const cause = workspace.blockingCause(path) ?? workspace.causeOf(path) ?? workspace.rules.skippingCause(path);
  if (cause !== 'outOfScope' && cause !== 'excluded') workspace.markNamed(path, cause);
  return !cause;
}

/** Masks a whole file. Both sides are masked before they are compared, so that a hunk cannot split a secret. */
const masked = (file: SourceFile, { request }: Workspace): string =>
  file
    .maskedLines(request.redact)
    .map((line = '') => `${line}\n`)
    .join('');

function patchOf({ path, status, oldPath }: GitChange, text: string): Candidate {
  return {
    kind: 'diff',
    trust: 'agent',
    heading: `${path} (${status === 'renamed' ? `renamed from ${oldPath}` : status})`,
    language: 'diff',
    text,
    score: 1,
    reason: `${status} in the diff`,
    required: true,
    origin: { path },
    references: [`file:${path}`],
  };
}

/** Claims the symbols that enclose the changes. Each signature is required, and the body is shown if there is room. */
async function claimEnclosing(file: SourceFile, hunks: readonly Hunk[]): Promise<Claim[]> {
  const symbols = await file.symbols();
  const enclosing = new Set<CodeSymbol | undefined>();
  for (const hunk of hunks) {
    let line = hunk.newStart;
    for (const text of hunk.lines) {
      if (text.startsWith('+') && text.length > 1) enclosing.add(innermostAt(symbols, line));
      // A removed line was inside a symbol only if the lines on both sides of it are.
      if (text.startsWith('-'))
        enclosing.add(
          innermostAt(
            symbols.filter(({ start }) => start < line),
            line,
          ),
        );
      else line++;
    }
  }
  return [...enclosing].flatMap((symbol) => {
    if (!symbol) return [];
    const claim = { file, reason: `${symbol.qualifiedName} encloses a change`, symbols: [symbol.qualifiedName] };
    // Small symbols rank first, because a change between two methods is enclosed by their whole class.
    const score = ENCLOSING_SCORE - Math.min(symbol.end - symbol.start, 5000) / 100_000;
    return [
      { ...claim, ...symbol.signature, score: 1, required: true },
      { ...claim, start: symbol.start, end: symbol.end, score, named: true },
    ];
  });
}
