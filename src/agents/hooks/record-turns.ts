import { transcriptsOfSession } from '../../sessions/index.ts';
import { importTranscripts } from '../../workflows/index.ts';
import { type HookAnswer, NO_OPINION, type StopEvent } from './events.ts';
import type { Hook } from './hook.ts';
import { withStore } from './with-store.ts';

/** Records the turns that were added to the transcript since the last stop event. */
export const recordTurns = (given: Hook, event: StopEvent): Promise<HookAnswer> =>
  withStore(given, event, async (hook) => {
    const session = { agent: hook.agent.name, sessionId: event.sessionId, ...event.transcript };
    const recorded = await importTranscripts(hook, hook.caller, await transcriptsOfSession(session), {
      project: hook.project.root,
    });
    const notes = recorded.flatMap((one) => one.notes);
    return notes.length > 0 ? { kind: 'warning', text: `Docket recorded this turn. ${notes.join(' ')}` } : NO_OPINION;
  });
