import * as z from 'zod';
import {
  type Caller,
  DocketError,
  type Live,
  MODEL_ROLES,
  nameSchema,
  operationFactory,
  privacySchema,
  type RunOperation,
  resolveModel,
  splitLiveOptions,
} from '../base/index.ts';
import { buildPacket, type Packet, taskTextSchema } from '../context/index.ts';
import { verifiedPacket } from './admission.ts';
import { type ModelServices, type Reply, replySchema, send } from './send.ts';
import { type TextStream, textStream } from './text-stream.ts';

const operation = operationFactory<ModelServices>();

const MAX_BUDGET = 10_000_000;

const completion = z.strictObject({
  packet: z.unknown().describe('A packet or its { id }. A raw prompt is accepted if its task type is set to observe.'),
  role: nameSchema.optional().describe("A role or a model's name. By default the packet's model, or the role default."),
  append: z.boolean().default(true).describe("Whether the reply is added to the packet's session"),
  taskType: nameSchema.default('general').describe('The task type of a raw prompt'),
  privacy: privacySchema.optional().describe('The privacy of a raw prompt'),
});

const complete = operation({
  name: 'models.complete',
  summary: 'Sends a packet to a model.',
  role: 'agent',
  reveals: true,
  streams: true,
  input: completion,
  output: replySchema,
  async handle(services, caller, input, live) {
    const observed = typeof input.packet === 'string';
    const packet = observed
      ? await wrapPrompt(services, caller, input)
      : await services.ledger.read(caller.profile, (view) => verifiedPacket(view, caller, input.packet));
    const model = resolveModel(input.role ?? packet.task.model ?? 'default', services.config);
    return send(services, caller, packet, model, { ...live, append: input.append, observed });
  },
});

/** Wraps a raw prompt in a packet. Nothing is retrieved for it, and only the model's budget applies. */
function wrapPrompt(
  services: ModelServices,
  caller: Caller,
  { packet, taskType, privacy, role = 'default' }: z.output<typeof completion>,
): Promise<Packet> {
  if (services.config.taskTypes[taskType]?.enforcement !== 'observe') {
    throw new DocketError('invalid_packet', 'A model takes only a packet, and this is a raw prompt', {
      hint: `Build one with context.build. While you move an application over, set taskTypes.${taskType}.enforcement to observe.`,
    });
  }
  const maxTokens = Math.min(MAX_BUDGET, resolveModel(role, services.config).maxInputTokens);
  return buildPacket({ ...services, sources: [] }, caller, {
    summary: taskTextSchema.parse(packet),
    taskType,
    privacy,
    maxTokens,
    model: role,
  });
}

const modelInfoSchema = z.object({
  name: z.string(),
  model: z.string(),
  remote: z.boolean(),
  roles: z.array(z.string()),
});
export type ModelInfo = z.infer<typeof modelInfoSchema>;

const list = operation({
  name: 'models.list',
  summary: 'Lists the configured models, with the roles that each serves.',
  role: 'agent',
  readOnly: true,
  input: z.strictObject({}),
  output: z.array(modelInfoSchema),
  async handle({ config }) {
    const names = Object.keys(config.models);
    const roles = [...new Set([...MODEL_ROLES, ...Object.keys(config.roles)])];
    const fallback = config.roles.default ?? (names.length === 1 ? names[0] : undefined);
    return names.map((name) => {
      const { model, remote } = resolveModel(name, { ...config, roles: {} });
      return { name, model, remote, roles: roles.filter((role) => (config.roles[role] ?? fallback) === name) };
    });
  },
});

export type CallOptions = Omit<z.input<typeof completion>, 'packet'> & Pick<Live, 'signal' | 'confirm' | 'grantSecret'>;

/** Sends packets to the models that are configured. */
export interface ModelsApi {
  /**
   * Sends a packet to a model and returns the reply. By default, the model is the one that the packet was built for, or
   * else the role `default`, and the reply is added to the packet's session. A string is refused unless config sets its
   * task type to `observe`.
   *
   * @example
   * const packet = await client.context.build({ summary: 'How are cookies parsed?', project: '.' });
   * const { text, usage } = await client.models.complete(packet);
   */
  complete(packet: Packet | string, options?: CallOptions): Promise<Reply>;
  /**
   * Works like `complete`, but streams the reply's text. Leaving the loop over the stream early cancels the call.
   *
   * @example
   * const packet = await client.context.build({ summary: 'How are cookies parsed?', project: '.' });
   * for await (const text of client.models.stream(packet)) process.stdout.write(text);
   */
  stream(packet: Packet | string, options?: CallOptions): TextStream<Reply>;
  /**
   * Lists the configured models, with the roles that each serves.
   *
   * @example
   * const localModels = (await client.models.list()).filter(({ remote }) => !remote);
   */
  list(): Promise<ModelInfo[]>;
}

export function modelsApi(run: RunOperation<ModelServices>): ModelsApi {
  const call = (packet: Packet | string, options: CallOptions & Live = {}) => {
    const [input, live] = splitLiveOptions(options);
    return run(complete, { ...input, packet }, live);
  };
  return {
    complete: call,
    stream: (packet, options) => textStream((live) => call(packet, { ...options, ...live }), options?.signal),
    list: () => run(list, {}),
  };
}

export const MODEL_OPERATIONS = [complete, list];
