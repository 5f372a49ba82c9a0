import { callerFactory, DocketError, HOUR, o200k } from '../../../base/index.ts';
import { type Packet, recordCall, recordOutcome, usageOf } from '../../../context/index.ts';
import type { Core } from '../../../core.ts';
import { docketOver } from '../../../docket.ts';
import { sourcesOf } from '../../../sessions/index.ts';

export const DEMO_PROFILE = 'ana';

export interface DemoClock {
  /** How far the clock is behind the real time, in milliseconds. */
  behind: number;
}

/** The prices of two models that do not exist. The prices and their calls' token counts are made up. */
export const DEMO_PRICES = {
  'scripted-large': { input: 3, cachedInput: 0.3, output: 15 },
  'scripted-small': { input: 0.8, cachedInput: 0.08, output: 4 },
};

interface ScriptedCall {
  model?: keyof typeof DEMO_PRICES;
  text: string;
  /** The fraction of the input tokens to record as cache hits. */
  cached?: number;
  messageId?: string | undefined;
}

/**
 * Creates what the demo's steps share: clients for the owner and agents, control of the clock, and scripted model
 * calls.
 */
export function createDemoContext(core: Core, project: string, clock: DemoClock) {
  const docket = docketOver(core);
  const asAgent = (actor: string, sessionId?: string) =>
    ({ profile: DEMO_PROFILE, role: 'agent', actor, sessionId }) as const;
  const agent = (actor: string, sessionId?: string) => docket.as(asAgent(actor, sessionId));
  /** Records a model call with a reply that was written beforehand, because the demo has no model. */
  const call = (packet: Packet, { model = 'scripted-large', text, cached = 0, messageId }: ScriptedCall) => {
    const usage = usageOf({ input: packet.tokens, cached: packet.tokens * cached, output: o200k.count(text) });
    const to = { model, modelId: model, host: 'none', remote: false };
    return core.ledger.write(callerFactory(asAgent('coder', packet.task.sessionId ?? undefined))(), async (journal) =>
      recordOutcome(
        journal,
        await recordCall(journal, core.config, packet, to),
        { status: 'answered', text, toolCalls: [], usage, problem: null },
        messageId,
      ),
    );
  };
  return {
    project,
    agent,
    call,
    owner: docket.as({ profile: DEMO_PROFILE, role: 'owner', actor: 'ana' }),
    setHoursAgo(hours: number) {
      clock.behind = Math.round(hours * HOUR);
    },
    /** Records one turn of a session: the packet, the question, the reply and the model call. */
    async turn(sessionId: string, question: string, text: string, maxTokens = 1200) {
      const { context, sessions } = agent('coder', sessionId);
      const packet = await context.build({ summary: question, project, sessionId, maxTokens });
      await sessions.append(sessionId, [{ role: 'user', name: 'Ana', content: question }]);
      const [reply] = await sessions.append(sessionId, [
        { role: 'assistant', content: text, usedSources: sourcesOf(packet) },
      ]);
      await call(packet, { text, messageId: reply?.id });
    },
  };
}

export type DemoContext = ReturnType<typeof createDemoContext>;

/** Awaits a guarded action, and ignores the errors that mean it needs approval or was blocked. */
export const ignoreGuardRefusal = (attempt: Promise<unknown>): Promise<unknown> =>
  attempt.catch((error: unknown) => {
    if (!(error instanceof DocketError && ['approval_required', 'blocked'].includes(error.code))) throw error;
  });
