import type { Candidate, Task } from '../../context/index.ts';
import type { Claim } from '../claims.ts';
import type { Workspace } from '../workspace.ts';
import { claimAllFiles } from './all-files.ts';
import { claimChanges } from './changes.ts';
import { claimTarget } from './target.ts';
import { describeUnmatched, emptyScope } from './unmatched-scope.ts';
import { claimNamedFiles } from './whole-files.ts';

/** The code that a task asks for by name. It gets its tokens before any search result. */
export interface NamedCode {
  patches: Candidate[];
  claims: Claim[];
  /** The named files and the target's definition. */
  subjects: Claim[];
  /** The symbols around the changes, and the files that are new. */
  changed: Claim[];
}

export const namesCode = ({ files, diff, target }: Task): boolean => files.length > 0 || Boolean(diff || target);

/** Claims the diff, the files and the target that a task names. */
export async function claimNamedCode(workspace: Workspace): Promise<NamedCode> {
  const { diff, target, all, include } = workspace.request.task;
  if (target && include.length > 0 && workspace.index.files.length === 0) throw emptyScope(workspace, include);
  workspace.notes.push(...describeUnmatched(workspace, include));
  // The diff comes first, because it can block a file that was moved from a forbidden path.
  const changes = diff ? await claimChanges(workspace, diff) : { patches: [], claims: [] };
  const files = claimNamedFiles(workspace);
  const ofTarget = target ? await claimTarget(workspace, target) : [];
  return {
    patches: changes.patches,
    claims: [...files, ...(all ? claimAllFiles(workspace) : []), ...changes.claims, ...ofTarget],
    subjects: [...files, ...ofTarget.filter(({ required }) => required)],
    changed: changes.claims.filter(({ named, symbols }) => named || symbols.length === 0),
  };
}
