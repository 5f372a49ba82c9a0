import type { Caller, Run } from '../base/index.ts';
import type { ModelServices } from '../models/index.ts';
import type { Semantic } from '../search/index.ts';
import type { SessionServices } from '../sessions/index.ts';
import type { Tool } from './tools/tool.ts';

export interface WorkflowServices extends ModelServices, SessionServices {
  /** Undefined unless config turns semantic retrieval on. */
  semantic: Semantic | undefined;
  /** The user's own. */
  tools: readonly Tool[];
  /** Runs operations for another caller, with that caller's role check. */
  runAs(caller: Caller | (() => Caller)): Run<WorkflowServices>;
}

/** What a model sees and does is an agent's, whoever started it, so that it meets an agent's gates. */
export const agentFor = (caller: Caller, name: string): Caller => ({
  ...caller,
  role: 'agent',
  actor: caller.role === 'agent' ? caller.actor : `docket:${name}`,
});
