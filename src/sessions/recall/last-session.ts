import type { Candidate, SourceRequest } from '../../context/index.ts';
import { spokenText } from '../../context/index.ts';
import type { View } from '../../ledger/index.ts';
import { summaryCandidate } from '../summary.ts';
import { timelineOf } from '../timeline.ts';
import { asksToResume } from './resume.ts';

/** Offers the summary of the last session, if the task asks to resume it. The project's own sessions are preferred. */
export async function lastSession(
  view: View,
  { task, caller }: SourceRequest,
  project: string | null,
): Promise<Candidate[]> {
  if (!asksToResume(spokenText({ role: 'user', content: task.summary }))) return [];
  for (const scope of new Set([project, null])) {
    const { items } = await timelineOf(view, caller, { project: scope, except: task.sessionId, limit: 2 });
    // If the last session itself only asked to resume, the one before it is offered too, since that says what the work
    // is about.
    const wanted = items[0]?.asked.every(asksToResume) ? items : items.slice(0, 1);
    if (wanted.length > 0)
      return wanted.map((summary) => summaryCandidate(summary, 'the task goes on from the last session'));
  }
  return [];
}
