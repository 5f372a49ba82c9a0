import { post } from '../api/request.ts';
import type { Commit, MemoryEdit } from '../api/types.ts';
import { shortId } from '../ui/format.ts';

const OUTCOMES: Partial<Record<Commit['status'], string>> = {
  quarantined: 'The edit is waiting for review.',
  unchanged: 'Nothing changed.',
};

/** Commits one edit, and returns a notice that describes the result. */
export async function commitEdit(message: string, edit: MemoryEdit): Promise<string> {
  const { id, status } = await post<Commit>('/memory/commits', { message, edits: [edit] });
  return OUTCOMES[status] ?? `Committed as ${shortId(id)}.`;
}
