import * as z from 'zod';
import { type Caller, DocketError, validate } from '../../base/index.ts';
import { type ToolOffer, toolNameSchema } from '../../context/index.ts';
import type { Action, Request } from '../../guard/index.ts';
import type { Run } from '../run.ts';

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
  /** From 0 to 10. Without it the guard goes by the name, and asks if that tells nothing. */
  risk?: number;
  timeoutSeconds?: number;
  /** A string is the output as it is; anything else becomes JSON. */
  run(input: z.output<Input>, context: ToolContext): unknown;
}

/** What a call would do, and the way to do it once the guard has agreed. */
export interface Prepared extends Pick<Request, 'preview' | 'exactly'> {
  action: Action;
  perform(signal: AbortSignal): unknown;
}

/** Docket's own tools, and the form that a user's are given. */
export interface Instrument<Input extends z.ZodType = z.ZodType> extends Omit<Tool<Input>, 'run' | 'risk'> {
  /** It traces its input to the user's own words, so the guard need not ask about external text that the model has seen. */
  tracesInput?: boolean;
  /** It changes nothing. */
  prepare(input: z.output<Input>, run: Run): Promise<Prepared>;
}

/** Only there to infer the type of `run`'s input from the schema. */
export const defineTool = <Input extends z.ZodType>(tool: Tool<Input>): Tool<Input> => tool;

/** The names are listed here, so that checking a user's tools does not load the built-in ones and the guard. */
const BUILT_IN_NAMES = [
  'read_file',
  'write_file',
  'list_files',
  'run_command',
  'build_packet',
  'search_memory',
  'propose_memory',
] as const;

export const defineInstrument = <Input extends z.ZodType>(
  instrument: Instrument<Input> & { name: (typeof BUILT_IN_NAMES)[number] },
): Instrument<Input> => instrument;

export function instrumentOf(tool: Tool): Instrument {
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

export function offerOf({ name, description, input }: Pick<Tool, 'name' | 'description' | 'input'>): ToolOffer {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, {
    io: 'input',
    unrepresentable: 'any',
    // OpenAI's API refuses the whole request over a Unicode property. The input is still checked before the tool runs.
    override({ jsonSchema }) {
      if (/\\p\{/i.test(jsonSchema.pattern ?? '')) delete jsonSchema.pattern;
    },
  });
  return { name, description, inputSchema };
}

const toolSchema = z.object({
  name: toolNameSchema,
  description: z.string(),
  input: z.custom((input) => '_zod' in Object(input), 'must be a Zod 4 schema'),
  risk: z.number().min(0).max(10).optional(),
  timeoutSeconds: z.number().positive().max(86_400).optional(),
  run: z.custom((run) => typeof run === 'function', 'must be a function'),
});

export function assertUsableTools(tools: readonly Tool[]): void {
  const taken = new Set<string>(BUILT_IN_NAMES);
  for (const tool of tools) {
    const { name } = validate(toolSchema, tool, { what: 'tool' });
    if (taken.has(name)) throw new DocketError('invalid_input', `The tool name "${name}" is taken`);
    taken.add(name);
  }
}
