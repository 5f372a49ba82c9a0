import type { Caller, RunOperation } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import type { ModelServices } from '../models/index.ts';
import type { Semantic } from '../search/index.ts';
import type { SessionServices } from '../sessions/index.ts';
import type { Tool } from './tools/tool.ts';

export interface WorkflowServices extends ModelServices, SessionServices {
  /** The semantic models. Undefined unless the config turns semantic retrieval on. */
  semantic: Semantic | undefined;
  /** The custom tools that were passed to `openDocket`. */
  tools: readonly Tool[];
  /** Expands the start of a run's id, for the erasure of a run. */
  resolveRunId(view: View, prefix: string): Promise<string>;
  /** Runs operations for another caller, with that caller's role check. */
  runAs(caller: Caller | (() => Caller)): RunOperation<WorkflowServices>;
}

/**
 * Returns the caller that a model acts as. It always has the agent role, whoever started the run, so that the gates for
 * agents apply.
 */
export const agentFor = (caller: Caller, name: string): Caller => ({
  ...caller,
  role: 'agent',
  actor: caller.role === 'agent' ? caller.actor : `docket:${name}`,
});
