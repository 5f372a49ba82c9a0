import { DocketError, isRecord, SECOND } from '../../base/index.ts';
import type { CodingAgent } from '../agent.ts';
import { cachedRules } from './cached-rules.ts';
import { type HookAnswer, type HookEvent, NO_OPINION } from './events.ts';
import { type HookOptions, openHook } from './hook.ts';

/** An agent gives up on a hook after 30 seconds, and some then run the tool. */
const DEADLINE_SECONDS = 20;

/**
 * Answers one event in the agent's own protocol. If Docket fails, the answer denies a tool call, and for any other event
 * only warns the user. Throws only for input that names no event, since no answer could be spelt for that.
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
    if (event) answer = await inTime(handle(agent, options, event));
  } catch (thrown) {
    answer = (await import('./failure-answer.ts')).failureAnswer(agent, given.hook_event_name, event, thrown);
  }
  return agent.writeAnswer(answer, given);
}

/** Each event loads only its own code, because the agent waits for every hook. */
async function handle(agent: CodingAgent, options: HookOptions, event: HookEvent): Promise<HookAnswer> {
  if (event.kind !== 'start' && event.kind !== 'prompt') options.beforeParsing?.();
  if (event.kind === 'before-tool') {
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

function inTime<Result>(work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const late = () => reject(new DocketError('cancelled', `The hook took more than ${DEADLINE_SECONDS} seconds`));
    const timer = setTimeout(late, DEADLINE_SECONDS * SECOND);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
