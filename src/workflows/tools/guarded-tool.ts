import type * as z from 'zod';
import type { Action, AuthorizationRequest } from '../../guard/index.ts';
import type { WorkflowRun } from '../run.ts';
import type { BUILT_IN_NAMES, Tool } from './tool.ts';

/**
 * A tool call that is ready to run: the action for the guard to rate, and a function to call once the guard allows it.
 */
export interface PreparedCall extends Pick<AuthorizationRequest, 'preview' | 'exactly'> {
  action: Action;
  perform(signal: AbortSignal): unknown;
}

/** A tool in the form that the guard can check. Built-in tools are written this way, and custom tools are converted. */
export interface GuardedTool<Input extends z.ZodType = z.ZodType> extends Omit<Tool<Input>, 'run' | 'risk'> {
  /**
   * True if the tool itself checks that its input comes from what the user said. The guard then does not raise the
   * call's risk because the model has seen external text.
   */
  tracesInput?: boolean;
  /** Describes what a call would do, without any side effect. */
  prepare(input: z.output<Input>, run: WorkflowRun): Promise<PreparedCall>;
}

export const defineBuiltInTool = <Input extends z.ZodType>(
  tool: GuardedTool<Input> & { name: (typeof BUILT_IN_NAMES)[number] },
): GuardedTool<Input> => tool;

export function toGuardedTool(tool: Tool): GuardedTool {
  const { name, description, input, timeoutSeconds, risk } = tool;
  return {
    name,
    description,
    input,
    timeoutSeconds,
    async prepare(given, run) {
      const project = (await run.files())?.project.root;
      return {
        action: { kind: 'tool', name, arguments: given, risk },
        perform: (signal) => tool.run(given, { caller: run.agent, project, signal }),
      };
    },
  };
}
