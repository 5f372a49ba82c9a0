import { callerFactory, DocketError, HOUR } from '../../../base/index.ts';
import { recordCall, recordOutcome } from '../../../context/index.ts';
import type { Core } from '../../../core.ts';
import { docketOver } from '../../../docket.ts';
import { sourcesOf } from '../../../sessions/index.ts';

export const DEMO_PROFILE = 'demo';

export interface Rewindable {
  /** In milliseconds. */
  behind: number;
}

const MODEL = { model: 'scripted', modelId: 'scripted', host: 'none', remote: false };

/** The people and the time of the demo's story. */
export function stageOver(core: Core, project: string, clock: Rewindable) {
  const docket = docketOver(core);
  const asAgent = (actor: string, sessionId?: string) =>
    ({ profile: DEMO_PROFILE, role: 'agent', actor, sessionId }) as const;
  const agent = (actor: string, sessionId?: string) => docket.as(asAgent(actor, sessionId));
  return {
    project,
    agent,
    owner: docket.as({ profile: DEMO_PROFILE, role: 'owner', actor: 'ana' }),
    hoursAgo(hours: number) {
      clock.behind = Math.round(hours * HOUR);
    },
    /** One turn of a session. There is no model, so the call is recorded with a reply that was written beforehand. */
    async turn(sessionId: string, question: string, text: string) {
      const { context, sessions } = agent('coder', sessionId);
      const packet = await context.build({ summary: question, project, sessionId, maxTokens: 1200 });
      await sessions.append(sessionId, [{ role: 'user', name: 'Ana', content: question }]);
      const usage = { inputTokens: null, outputTokens: null, totalTokens: null };
      const [reply] = await sessions.append(sessionId, [
        { role: 'assistant', content: text, usedSources: sourcesOf(packet) },
      ]);
      await core.ledger.write(callerFactory(asAgent('coder', sessionId))(), async (journal) =>
        recordOutcome(
          journal,
          await recordCall(journal, core.config, packet, MODEL),
          { status: 'answered', text, toolCalls: [], usage, problem: null },
          reply?.id,
        ),
      );
    },
  };
}

export type Stage = ReturnType<typeof stageOver>;

export const leftWaiting = (attempt: Promise<unknown>): Promise<unknown> =>
  attempt.catch((error: unknown) => {
    if (!(error instanceof DocketError && error.code === 'approval_required')) throw error;
  });
