// Codex and Gemini CLI took their hook protocols from Claude Code's, so the three share these fields.
import { isRecord } from '../../base/index.ts';
import type { AgentCall } from '../../guard/index.ts';
import { type EventOrigin, type HookEvent, optionalText, requiredText, requiredValue } from '../hooks/events.ts';

type Fields = Record<string, unknown>;

export const originOf = (event: Fields, startFolder?: string): EventOrigin => ({
  sessionId: requiredText(event, 'session_id'),
  folder: requiredText(event, 'cwd'),
  startFolder: startFolder || undefined,
});

export function toolCallOf(event: Fields, shellTool: string): AgentCall {
  const [name, input] = [requiredText(event, 'tool_name'), requiredValue(event, 'tool_input')];
  return { name, input, command: name === shellTool ? requiredText(input, 'command') : undefined };
}

/** Builds a stop event. Returns undefined if there is no transcript to record, as with `codex exec --ephemeral`. */
export function stopOf(event: Fields, origin: EventOrigin): HookEvent | undefined {
  const path = optionalText(event, 'transcript_path');
  return path === undefined ? undefined : { kind: 'stop', ...origin, transcript: { path } };
}

/** Reads an event of Claude Code or Codex, which also share the names of their events and of the shell tool. */
export function readSharedEvent(
  event: Fields,
  { startFolder, canAsk }: { startFolder: string | undefined; canAsk: boolean },
): HookEvent | undefined {
  const origin = () => originOf(event, startFolder);
  switch (event.hook_event_name) {
    case 'SessionStart':
      return { kind: 'start', ...origin() };
    case 'UserPromptSubmit':
      return { kind: 'prompt', ...origin(), prompt: requiredText(event, 'prompt') };
    case 'PreToolUse':
      return { kind: 'before-tool', ...origin(), call: toolCallOf(event, 'Bash'), canAsk, canReplace: true };
    case 'PostToolUse':
      return { kind: 'after-tool', ...origin(), call: toolCallOf(event, 'Bash'), output: event.tool_response };
    case 'Stop':
    case 'SessionEnd':
      return stopOf(event, origin());
  }
}

export const specificOutput = (event: Fields, fields: object): object => ({
  hookSpecificOutput: { hookEventName: event.hook_event_name, ...fields },
});

// The notice before a masked result. It cannot say whether the call succeeded, because Codex does not pass a command's
// exit status to a hook.
const MASKED =
  '[The tool ran, and Docket masked secrets in its result, which follows. This notice does not say whether the call succeeded or failed: judge that by the result. If it shows no exit status and you need one, end such commands with `; echo "exit $?"`.]';

/**
 * Formats a masked result for an agent that can replace a result only with an error text. A notice tells the model that
 * this text implies neither failure nor success.
 */
export function asReason(output: unknown): string {
  const textOf = (part: unknown): string =>
    typeof part === 'string'
      ? part
      : isRecord(part) && typeof part.text === 'string'
        ? part.text
        : JSON.stringify(part);
  return [MASKED, ...[output].flat().map(textOf)].join('\n');
}

/** Wraps one command handler in a group, which is the form of the entries under `hooks`. */
export const commandGroup = (handler: object): object => ({ hooks: [{ type: 'command', ...handler }] });
