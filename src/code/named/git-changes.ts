import { DocketError, messageOf, type Project } from '../../base/index.ts';
import { git, splitAtNul } from '../files/git.ts';

export interface GitChange {
  path: string;
  status: 'added' | 'deleted' | 'modified' | 'renamed';
  oldPath: string;
  /** The id of its content in the base, where it was a plain file there. */
  blob: string | undefined;
}

const STATUS: Record<string, GitChange['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/**
 * How the tracked files of the work tree differ from the commit where `revision` and HEAD parted, so that
 * `main` means "my branch" also after main has moved on.
 */
export async function changesSince(revision: string, { root, repository }: Project): Promise<GitChange[]> {
  if (!repository) throw new DocketError('invalid_input', `A diff needs git, and ${root} is not in a repository`);
  try {
    const base = await baseOf(revision, root);
    const args = [
      'diff',
      '--raw',
      '-z',
      '--no-abbrev',
      '--find-renames',
      '--relative',
      '--ignore-submodules',
      base,
      '--',
    ];
    const fields = splitAtNul(await git(root, args)).values();
    const changes: GitChange[] = [];
    for (const record of fields) {
      const [mode = '', , blob, , letters = ''] = record.slice(1).split(' ');
      const status = STATUS[letters.charAt(0)] ?? 'modified';
      const oldPath = fields.next().value ?? '';
      const path = status === 'renamed' ? (fields.next().value ?? '') : oldPath;
      changes.push({ path, status, oldPath, blob: mode.startsWith('100') ? blob : undefined });
    }
    return changes;
  } catch (cause) {
    if (cause instanceof DocketError) throw cause;
    throw new DocketError('invalid_input', `git could not make the diff: ${messageOf(cause)}`, { cause });
  }
}

export async function readBlobs(ids: readonly string[], root: string): Promise<Map<string, Buffer>> {
  const output = await git(root, ['cat-file', '--batch'], ids.map((id) => `${id}\n`).join(''));
  const blobs = new Map<string, Buffer>();
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf('\n', at) + 1;
    const [id = '', type, size] = output.toString('latin1', at, start - 1).split(' ');
    if (type === 'blob') blobs.set(id, output.subarray(start, start + Number(size)));
    at = type === 'blob' ? start + Number(size) + 1 : start;
  }
  return blobs;
}

async function baseOf(revision: string, root: string): Promise<string> {
  const ask = async (...args: string[]): Promise<string> => (await git(root, args)).toString().trim();
  const commit = await ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`).catch(
    () => '',
  );
  if (/^[0-9a-f]+$/.test(commit)) return ask('merge-base', commit, 'HEAD').catch(() => commit);
  // Before the first commit everything is new. If git itself is at fault, this call says how.
  const emptyTree = await ask('hash-object', '-t', 'tree', '--stdin');
  if (revision === 'HEAD') return emptyTree;
  throw new DocketError('invalid_input', `git knows no commit "${revision}"`, {
    hint: revision.includes('..')
      ? 'Name only the base, such as main: the diff runs from there to your work tree.'
      : 'Name a branch, a tag or a commit. On the command line, put the task before --diff.',
  });
}
