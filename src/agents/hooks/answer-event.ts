import { DocketError, isRecord, SECOND, toDocketError } from '../../base/index.ts';
import { redact } from '../../redact/index.ts';
import type { CodingAgent } from '../agent.ts';
import { beforeTool } from './before-tool.ts';
import { type HookAnswer, type HookEvent, NO_OPINION } from './events.ts';
import { type Hook, type HookOptions, openHook } from './hook.ts';

/** An agent gives up on a hook after 30 seconds, and some then run the tool. */
const DEADLINE_SECONDS = 20;

const UNDONE: Record<Exclude<HookEvent['kind'], 'before-tool'>, string> = {
  start: 'gave this session no digest',
  prompt: 'added no memory to this prompt',
  'after-tool': "could not mask this tool's result",
  stop: 'did not record this turn',
};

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
    if (event) answer = await inTime(handle(await openHook(agent, options, event), event));
  } catch (thrown) {
    const { message, hint = 'Run "docket doctor" to find the cause.' } = toDocketError(thrown);
    const uninstall = `"docket setup ${agent.name} --uninstall" removes the hooks (add "--scope user" if they serve every project).`;
    const cause = redact(`${message.replace(/\.?$/, '.')} ${hint} ${uninstall}`).text;
    const undone = event && event.kind !== 'before-tool' ? UNDONE[event.kind] : 'could not read this event';
    answer = agent.guardEvents.test(given.hook_event_name)
      ? { kind: 'deny', reason: `Docket's guard failed, so the call is denied. Stop and tell the user this: ${cause}` }
      : { kind: 'warning', text: `Docket ${undone}: ${cause}` };
  }
  return agent.writeAnswer(answer, given);
}

/** Each event loads only its own code, because the agent waits for every hook. */
async function handle(hook: Hook, event: HookEvent): Promise<HookAnswer> {
  switch (event.kind) {
    case 'before-tool':
      return beforeTool(hook, event);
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
