import { post } from '../api/request.ts';
import type { Commit, MemoryEdit } from '../api/types.ts';
import { shortId } from '../ui/format.ts';

const OUTCOMES: Partial<Record<Commit['status'], string>> = {
  quarantined: 'The edit waits for review.',
  unchanged: 'Nothing changed.',
};

/** Commits one edit, and says what came of it. */
export async function commitEdit(message: string, edit: MemoryEdit): Promise<string> {
  const { id, status } = await post<Commit>('/memory/commits', { message, edits: [edit] });
  return OUTCOMES[status] ?? `Committed as ${shortId(id)}.`;
}
