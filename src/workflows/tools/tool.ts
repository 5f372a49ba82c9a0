import * as z from 'zod';
import { type Caller, DocketError, validate } from '../../base/index.ts';
import { type ToolOffer, toolNameSchema } from '../../context/index.ts';

export interface ToolContext {
  caller: Caller;
  /** The project's folder, if the call has one. */
  project: string | undefined;
  /** Aborts at the time limit, and when the run is cancelled. */
  signal: AbortSignal;
}

/** A custom tool that plans and `tools.call` can use. Pass it to `openDocket` in `tools`. */
export interface Tool<Input extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  input: Input;
  /**
   * The tool's risk, from 0 to 10. By default the guard infers it from the name, and asks for confirmation if it
   * cannot.
   */
  risk?: number;
  timeoutSeconds?: number;
  /** Runs the tool. A returned string is the output, and any other value is converted to JSON. */
  run(input: z.output<Input>, context: ToolContext): unknown;
}

/**
 * Returns the tool unchanged. It exists so that TypeScript infers the input type of `run` from the schema.
 *
 * @example
 * import { defineTool, openDocket } from 'docket-context';
 * import * as z from 'zod';
 *
 * const orderStatus = defineTool({
 *   name: 'order_status',
 *   description: 'Looks up an order',
 *   input: z.object({ id: z.string() }),
 *   risk: 0,
 *   run: ({ id }) => `Order ${id} has shipped`,
 * });
 * const docket = await openDocket({ tools: [orderStatus] });
 * await docket.as({ profile: 'ana', role: 'agent' }).tools.call('order_status', { id: 'A-17' });
 * await docket.close();
 */
export const defineTool = <Input extends z.ZodType>(tool: Tool<Input>): Tool<Input> => tool;

/**
 * The names of the built-in tools. They are listed here so that validating custom tools does not load the built-in
 * tools and the guard.
 */
export const BUILT_IN_NAMES = [
  'read_file',
  'write_file',
  'list_files',
  'run_command',
  'build_packet',
  'search_memory',
  'propose_memory',
] as const;

/** Describes a tool to a model, with its input as JSON Schema. */
export function offerOf({ name, description, input }: Pick<Tool, 'name' | 'description' | 'input'>): ToolOffer {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, {
    io: 'input',
    unrepresentable: 'any',
    // OpenAI's API rejects a request if a pattern has a Unicode property escape. The input is still validated before
    // the tool runs.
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

/** Validates custom tools, and checks that their names are not taken. */
export function assertUsableTools(tools: readonly Tool[]): void {
  const taken = new Set<string>(BUILT_IN_NAMES);
  for (const tool of tools) {
    const { name } = validate(toolSchema, tool, { what: 'tool' });
    if (taken.has(name)) throw new DocketError('invalid_input', `The tool name "${name}" is taken`);
    taken.add(name);
  }
}
