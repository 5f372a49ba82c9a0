import { DocketError } from '../../base/index.ts';
import type { AgentCall } from '../../guard/index.ts';

export interface EventOrigin {
  /** The agent's own id for the session. */
  sessionId: string;
  /** The folder against which relative paths are resolved. */
  folder: string;
  /** The folder in which the agent was started, if the agent reports it. */
  startFolder?: string | undefined;
}

export interface BeforeTool extends EventOrigin {
  kind: 'before-tool';
  call: AgentCall;
  /** Whether the agent can ask the user for confirmation when the hook requests it. */
  canAsk: boolean;
  /** Whether the agent lets this hook replace the call's input, and a later hook replace its output. */
  canReplace: boolean;
}

export interface AfterTool extends EventOrigin {
  kind: 'after-tool';
  call: AgentCall;
  output: unknown;
}

export interface StopEvent extends EventOrigin {
  kind: 'stop';
  transcript: { path: string } | { messages: unknown };
}

/** An event from a coding agent, in a form that is the same for every agent. */
export type HookEvent =
  | (EventOrigin & { kind: 'start' })
  | (EventOrigin & { kind: 'prompt'; prompt: string })
  | BeforeTool
  | AfterTool
  | StopEvent;

export type HookAnswer =
  | { kind: 'none' }
  /** Text for the model, and optionally a warning for the user. */
  | { kind: 'context'; text: string; warning?: string | undefined }
  | { kind: 'deny'; reason: string }
  /** The agent asks the user. If the user agrees, the call runs, with `input` if that is set. */
  | { kind: 'ask'; reason: string; input?: unknown }
  /** The call continues to the agent's own permission check, with this input. */
  | { kind: 'input'; input: unknown }
  /** The model gets this output, which has the shape of the original. */
  | { kind: 'output'; output: unknown }
  /** A warning for the user, which blocks nothing. */
  | { kind: 'warning'; text: string };

export const NO_OPINION: HookAnswer = { kind: 'none' };

export function optionalText(fields: unknown, key: string): string | undefined {
  const value: unknown = Object(fields)[key];
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function requiredText(fields: unknown, key: string): string {
  const value: unknown = Object(fields)[key];
  if (typeof value === 'string') return value;
  throw new DocketError('invalid_input', `The event has no text in its field "${key}"`);
}

export function requiredValue(fields: Record<string, unknown>, key: string): unknown {
  if (fields[key] !== undefined && fields[key] !== null) return fields[key];
  throw new DocketError('invalid_input', `The event has no field "${key}"`);
}
