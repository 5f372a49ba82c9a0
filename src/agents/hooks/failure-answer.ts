import { toDocketError } from '../../base/index.ts';
import { redact } from '../../redact/index.ts';
import type { CodingAgent } from '../agent.ts';
import type { HookAnswer, HookEvent } from './events.ts';

const FAILED_STEPS: Record<Exclude<HookEvent['kind'], 'before-tool'>, string> = {
  start: 'gave this session no digest',
  prompt: 'added no memory to this prompt',
  'after-tool': "could not mask this tool's result",
  stop: 'did not record this turn',
};

/**
 * Builds the answer for when Docket fails: a denial for a tool call, and otherwise a warning. `event` is undefined if
 * the event itself could not be read.
 */
export function failureAnswer(
  agent: CodingAgent,
  eventName: string,
  event: HookEvent | undefined,
  thrown: unknown,
): HookAnswer {
  const { message, hint = 'Run "docket doctor" to find the cause.' } = toDocketError(thrown);
  const uninstall = `"docket setup ${agent.name} --uninstall" removes the hooks (add "--scope user" if they serve every project).`;
  const cause = redact(`${message.replace(/\.?$/, '.')} ${hint} ${uninstall}`).text;
  const failedStep = event && event.kind !== 'before-tool' ? FAILED_STEPS[event.kind] : 'could not read this event';
  return agent.guardEvents.test(eventName)
    ? { kind: 'deny', reason: `Docket's guard failed, so the call is denied. Stop and tell the user this: ${cause}` }
    : { kind: 'warning', text: `Docket ${failedStep}: ${cause}` };
}
