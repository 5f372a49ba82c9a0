import * as z from 'zod';
import type { Caller } from '../../base/index.ts';
import type { ToolOffer } from '../../context/index.ts';

export interface ToolContext {
  caller: Caller;
  /** The project's folder, if the call has one. */
  project: string | undefined;
  /** Aborts at the time limit, and when the run is cancelled. */
  signal: AbortSignal;
}

export interface Tool<Input extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  input: Input;
  /** A string is the output as it is; anything else becomes JSON. */
  run(input: z.output<Input>, context: ToolContext): unknown;
}

/** Only there to infer the type of `run`'s input from the schema. */
export const defineTool = <Input extends z.ZodType>(tool: Tool<Input>): Tool<Input> => tool;

export function offerOf({ name, description, input }: Tool): ToolOffer {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  return { name, description, inputSchema };
}
