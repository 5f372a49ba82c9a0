import { DocketError, isRecord, SECOND } from '../../base/index.ts';
import type { CodingAgent } from '../agent.ts';
import { cachedRules } from './cached-rules.ts';
import { type BeforeTool, type HookAnswer, type HookEvent, NO_OPINION, optionalText } from './events.ts';
import { type HookOptions, openHook } from './hook.ts';

/** How long a hook may take. An agent gives up on a hook after 30 seconds, and some agents then run the tool anyway. */
const DEADLINE_SECONDS = 20;
/** Matches Docket's tools that change memory, with whatever prefix the agent adds to their names. */
const CHANGES_MEMORY = /(^|^MCP:|docket[\W_]+)(propose_commit|forget_memory)$/;

/**
 * Answers one event in the agent's own protocol. If Docket fails, the answer denies a tool call, and for any other
 * event only warns the user. Throws only if the input names no event, because the answer's format depends on the event.
 */
export async function answerEvent(agent: CodingAgent, given: unknown, options: HookOptions): Promise<object> {
  if (!isRecord(given) || typeof given.hook_event_name !== 'string') {
    throw new DocketError('invalid_input', 'The input is not a JSON object with a "hook_event_name"', {
      hint: `${agent.title} runs this command itself. Set that up with: docket setup ${agent.name} --install`,
    });
  }
  let event: HookEvent | undefined;
  let answer = NO_OPINION;
  try {
    event = agent.readEvent(given, options.env);
    if (event) answer = await withDeadline(handle(agent, options, event, optionalText(given, 'transcript_path')));
  } catch (thrown) {
    answer = (await import('./failure-answer.ts')).failureAnswer(agent, given.hook_event_name, event, thrown);
  }
  return agent.writeAnswer(answer, given);
}

/** Dispatches an event. Each handler is imported on demand, because the agent waits for every hook. */
async function handle(
  agent: CodingAgent,
  options: HookOptions,
  event: HookEvent,
  transcriptPath: string | undefined,
): Promise<HookAnswer> {
  if (event.kind !== 'start' && event.kind !== 'prompt') options.beforeParsing?.();
  if (event.kind === 'before-tool') {
    if (transcriptPath && CHANGES_MEMORY.test(event.call.name))
      await recordSoFar(agent, options, event, transcriptPath);
    const { isOrdinaryCall } = await import('./before-tool.ts');
    if (await isOrdinaryCall(await openHook(agent, options, event, cachedRules), event)) return NO_OPINION;
  }
  const hook = await openHook(agent, options, event, (await import('./whole-config.ts')).wholeConfig);
  switch (event.kind) {
    case 'before-tool':
      return (await import('./decide.ts')).decide(hook, event);
    case 'after-tool':
      return (await import('./after-tool.ts')).afterTool(hook, event);
    case 'start':
      return (await import('./digest.ts')).digest(hook, event);
    case 'prompt':
      return (await import('./prompt-memory.ts')).promptMemory(hook, event);
    case 'stop':
      return (await import('./record-turns.ts')).recordTurns(hook, event);
  }
}

/**
 * Records the turn so far. With `memory.review: by_source`, a proposed fact is checked against the user's recorded
 * words, which are in this unfinished turn.
 */
async function recordSoFar(agent: CodingAgent, options: HookOptions, event: BeforeTool, path: string): Promise<void> {
  const { sessionId, folder, startFolder } = event;
  try {
    await handle(agent, options, { kind: 'stop', sessionId, folder, startFolder, transcript: { path } }, path);
  } catch {
    // The error is ignored here. The proposed fact then waits for review, and the failure is reported at the end of the
    // turn.
  }
}

function withDeadline<Result>(work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const late = () => reject(new DocketError('cancelled', `The hook took more than ${DEADLINE_SECONDS} seconds`));
    const timer = setTimeout(late, DEADLINE_SECONDS * SECOND);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
