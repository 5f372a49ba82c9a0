import * as z from 'zod';
import { assertRole, Lru, maxTokensSchema, messageOf, nameSchema, validate } from '../../base/index.ts';
import { openProjectFiles } from '../../code/index.ts';
import type { Core } from '../../core.ts';
import { backingOf, type DocketClient } from '../../docket.ts';
import { aiSdk, type InterceptedReply, Interceptor } from '../../interception/index.ts';
import { agentFor } from '../../workflows/index.ts';
import { eventOf, type GenerateResult, reviewedResult, type SdkPart } from './reply-json.ts';
import { RequestJson, type SdkCallOptions } from './request-json.ts';

const optionsSchema = z
  .strictObject({
    /** A session's id, or any name. Without one, calls that continue the same history join one session. */
    session: nameSchema.optional(),
    /**
     * The token budget of the whole request. Memory gets what the messages leave over. The call fails if the messages
     * alone exceed it.
     */
    maxTokens: maxTokensSchema.optional(),
    /**
     * Shortens a long history to fit `maxTokens`, and puts memory after it, which preserves the provider's prompt
     * cache. Off by default.
     */
    compact: z.boolean().default(false),
    /** The maximum number of tokens that memory may add. The default is 3,000, and 0 adds none. */
    memoryTokens: z.int().min(0).default(3000),
    /** Restores masked emails, phone numbers and card numbers in the reply and its tool calls. Off by default. */
    restorePersonal: z.boolean().default(false),
    /** The folder that the tools work in. Its docket.yaml applies, and relative paths are resolved against it. */
    project: z.string().min(1).optional(),
    /** Keeps a tool call that the guard rates `block` from running. The default is `gateway.stopBlocked` in config. */
    stopBlocked: z.boolean().optional(),
    /** With `refuse`, a call with an image or another binary file fails. The default is `gateway.binary` in config. */
    binary: z.enum(['pass', 'refuse']).optional(),
    /**
     * The only tools through which a secret may be restored into its file. The default is `gateway.restoreTools` in
     * config.
     */
    restoreTools: z.array(nameSchema).optional(),
  })
  .refine(({ compact, maxTokens }) => !compact || maxTokens !== undefined, 'compact needs maxTokens');
export type DocketMiddlewareOptions = z.input<typeof optionsSchema>;

/** Language model middleware. The result types are generic, so that it fits both AI SDK 6 and AI SDK 7. */
export interface DocketMiddleware {
  readonly specificationVersion: 'v3';
  wrapGenerate<Result>(call: { doGenerate: () => PromiseLike<Result>; params: object; model: object }): Promise<Result>;
  wrapStream<Result>(call: { doStream: () => PromiseLike<Result>; params: object; model: object }): Promise<Result>;
}

interface Model {
  provider: string;
  modelId: string;
  doGenerate(options: SdkCallOptions): PromiseLike<GenerateResult>;
  doStream(options: SdkCallOptions): PromiseLike<{ stream: ReadableStream<SdkPart> }>;
}

/**
 * Applies Docket's policy to each call of a model: masks secrets, withholds forbidden files, adds memory, and records
 * the call on the ledger before it is sent. Wrapping a model counts as consent to send data to it. By default memory
 * adds up to 3,000 tokens, and the history is not compacted. In the example, `model` is any language model of the AI
 * SDK.
 *
 * @example
 * import { generateText, wrapLanguageModel } from 'ai';
 * import { docketMiddleware } from 'docket-context/ai-sdk';
 *
 * const governed = wrapLanguageModel({ model, middleware: docketMiddleware(client, { maxTokens: 8000 }) });
 * const { text } = await generateText({ model: governed, prompt: 'Where do I live?' });
 */
export function docketMiddleware(client: DocketClient, given: DocketMiddlewareOptions = {}): DocketMiddleware {
  const { core, nextCaller } = backingOf(client);
  const options = validate(optionsSchema, given, { what: 'middleware options' });
  assertRole(nextCaller(), { name: 'The middleware', role: 'agent' });
  let interceptor: Interceptor | undefined;

  const admit = async (params: object, model: Model) => {
    const caller = { ...agentFor(nextCaller(), 'ai-sdk'), remote: true };
    interceptor ??= await interceptorFor(core, caller.profile, options);
    const request = new RequestJson(params as SdkCallOptions);
    const { body, reply, sessionId, packetId } = await interceptor.admit<SdkPart>(caller, {
      route: { protocol: aiSdk, kind: 'turn' },
      readBody: () => request.body,
      destination: { model: model.modelId, modelId: model.modelId, host: model.provider, remote: true },
      session: options.session ?? caller.sessionId ?? undefined,
    });
    const withIds = <Result extends object>(result: Result): Result => ({
      ...result,
      providerMetadata: { ...Object(result).providerMetadata, docket: { sessionId, packetId } },
    });
    return { sent: request.optionsOf(body), reply, withIds };
  };
  return {
    specificationVersion: 'v3',
    async wrapGenerate<Result>({ params, model }: { params: object; model: object }) {
      const { sent, reply, withIds } = await core.tracing.run(() => admit(params, model as Model));
      const result = await recordingFailure(reply, sent, () => (model as Model).doGenerate(sent));
      return withIds(await reviewedResult(result, reply)) as Result;
    },
    async wrapStream<Result>({ params, model }: { params: object; model: object }) {
      const { sent, reply, withIds } = await core.tracing.run(() => admit(params, model as Model));
      const result = await recordingFailure(reply, sent, () => (model as Model).doStream(sent));
      return { ...result, stream: reviewedStream(result.stream, reply, sent, withIds) } as Result;
    },
  };
}

const MAX_SHARED_INTERCEPTORS = 8;
/**
 * The interceptors that middlewares with the same settings share. An interceptor caches the histories that it has read,
 * and a server often creates a middleware for each request. One with a project is not shared, because it holds a
 * snapshot of that project's rules.
 */
const sharedInterceptors = new WeakMap<Core, Lru<Interceptor>>();

async function interceptorFor(
  core: Core,
  profile: string,
  options: z.output<typeof optionsSchema>,
): Promise<Interceptor> {
  const { gateway } = core.config;
  const { project, maxTokens, memoryTokens, restorePersonal, compact } = options;
  const { stopBlocked = gateway.stopBlocked, binary = gateway.binary, restoreTools = gateway.restoreTools } = options;
  const rules = { stopBlocked, binary, restoreTools, restorePersonal, maxTokens, compact, strict: false };
  const settings = { ...rules, memory: memoryTokens > 0, memoryTokens, observe: false, metadataOnly: false };
  const common = { taskType: 'ai-sdk', settings, memoryPer: 'request', indexed: true } as const;
  if (project !== undefined) {
    const files = await openProjectFiles(core, await core.ledger.servicesOf(profile), project);
    return new Interceptor(core, { ...common, files });
  }
  const shared = sharedInterceptors.get(core) ?? new Lru<Interceptor>(MAX_SHARED_INTERCEPTORS);
  sharedInterceptors.set(core, shared);
  const key = JSON.stringify(settings);
  return shared.get(key) ?? shared.set(key, new Interceptor(core, common), 1);
}

async function recordingFailure<Result>(
  reply: InterceptedReply<SdkPart>,
  { abortSignal }: SdkCallOptions,
  work: () => PromiseLike<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    await (abortSignal?.aborted ? reply.cancel(messageOf(error)) : reply.fail(messageOf(error)));
    throw error;
  }
}

function reviewedStream(
  source: ReadableStream<SdkPart>,
  reply: InterceptedReply<SdkPart>,
  sent: SdkCallOptions,
  withIds: (finish: SdkPart) => SdkPart,
): ReadableStream<SdkPart> {
  const reader = source.getReader();
  return new ReadableStream<SdkPart>({
    async pull(controller) {
      for (let parts: SdkPart[] = []; parts.length === 0; ) {
        const { value } = await recordingFailure(reply, sent, () => reader.read());
        parts = await (value ? reply.take(eventOf(value)) : reply.end());
        for (const part of parts) controller.enqueue(part.type === 'finish' ? withIds(part) : part);
        if (!value) return controller.close();
      }
    },
    cancel: (reason) => reply.cancel().then(() => reader.cancel(reason)),
  });
}
