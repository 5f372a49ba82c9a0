import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Middleware,
  LanguageModelV3StreamPart,
} from '@ai-sdk/provider';
import * as z from 'zod';
import { assertRole, type Caller, maxTokensSchema, nameSchema, sum, validate } from '../../base/index.ts';
import type { Core } from '../../core.ts';
import { backingOf, type DocketClient } from '../../docket.ts';
import { adopt, memoryFor, Restorer, Screen, settingOf, turnOf } from '../../models/index.ts';
import { agentFor } from '../../workflows/index.ts';
import { maskParams, saidIn } from './mask-prompt.ts';
import { Receiver } from './receiver.ts';

const optionsSchema = z.strictObject({
  /** A session's id, or any name. Without one, calls that continue the same history join one session. */
  session: nameSchema.optional(),
  /** For the whole request. Memory gets what the messages leave; if they alone are over it, the call fails. */
  maxTokens: maxTokensSchema.optional(),
  /** The most that memory may add. 0 adds none. */
  memoryTokens: z.int().min(0).default(3000),
  /** Puts masked emails, phone and card numbers back into the reply and its tool calls. */
  restorePersonal: z.boolean().default(false),
});
export type DocketMiddlewareOptions = z.input<typeof optionsSchema>;

/** For the headings around the memory. */
const FRAME_TOKENS = 30;

/** Redacts each call, adds memory, and puts it on the ledger before it is sent. Wrapping a model is the opt-in to send to it. */
export function docketMiddleware(client: DocketClient, given: DocketMiddlewareOptions = {}): LanguageModelV3Middleware {
  const { core, nextCaller } = backingOf(client);
  const options = validate(optionsSchema, given, { what: 'middleware options' });
  assertRole(nextCaller(), { name: 'The middleware', role: 'agent' });
  const begin = (params: LanguageModelV3CallOptions, model: LanguageModelV3) =>
    admit(core, { ...agentFor(nextCaller(), 'ai-sdk'), remote: true }, options, params, model);
  return {
    specificationVersion: 'v3',
    async wrapGenerate({ params, model }) {
      const { sent, receiver } = await begin(params, model);
      const result = await receiver.orFail(() => model.doGenerate(sent));
      const content = await receiver.takeWhole(result);
      return { ...result, content };
    },
    async wrapStream({ params, model }) {
      const { sent, receiver } = await begin(params, model);
      const result = await receiver.orFail(() => model.doStream(sent));
      const reader = result.stream.getReader();
      const stream = new ReadableStream<LanguageModelV3StreamPart>({
        async pull(controller) {
          for (let parts: LanguageModelV3StreamPart[] = []; parts.length === 0; ) {
            const { value } = await receiver.orFail(() => reader.read());
            parts = await (value ? receiver.take(value) : receiver.end());
            for (const part of parts) controller.enqueue(part);
            if (!value) return controller.close();
          }
        },
        cancel: (reason) => receiver.record('cancelled').then(() => reader.cancel(reason)),
      });
      return { ...result, stream };
    },
  };
}

async function admit(
  core: Core,
  caller: Caller,
  options: z.output<typeof optionsSchema>,
  params: LanguageModelV3CallOptions,
  model: LanguageModelV3,
) {
  const { maxTokens, restorePersonal } = options;
  const kit = await core.ledger.kitOf(caller.profile);
  const recording = { config: core.config, kit, metadataOnly: false };
  const screen = new Screen(kit.redact);
  const sent = maskParams(screen, params);
  const { tools, responseFormat } = sent;
  const turns = [
    ...(tools?.length || responseFormat?.type === 'json'
      ? [settingOf(recording, 'tools', JSON.stringify({ tools, responseFormat }))]
      : []),
    ...sent.prompt.flatMap(saidIn).map((said) => turnOf(recording, said)),
  ];
  const thread = { turns, name: options.session ?? caller.sessionId ?? undefined };

  const room = Math.min(
    options.memoryTokens,
    (maxTokens ?? Number.POSITIVE_INFINITY) - sum(turns, (turn) => turn.tokens) - FRAME_TOKENS,
  );
  const query = turns.findLast(({ said }) => said?.role === 'user')?.said?.content ?? '';
  const memory =
    room > FRAME_TOKENS ? await memoryFor(core, caller, thread, { maxTokens: room, once: false, query }) : undefined;
  if (memory?.text)
    sent.prompt.splice(
      Math.max(
        0,
        sent.prompt.findIndex(({ role }) => role !== 'system'),
      ),
      0,
      { role: 'system', content: memory.text },
    );

  const adopted = await adopt(core, caller, {
    ...thread,
    turns: memory?.text ? [settingOf(recording, 'memory', memory.text, memory.trust), ...turns] : turns,
    recording,
    taskType: 'ai-sdk',
    destination: { model: model.modelId, modelId: model.modelId, host: model.provider, remote: true },
    inSession: true,
    indexed: true,
    maxTokens,
    memoryId: memory?.id,
    unscanned: screen.unscanned,
    notes: [],
  });
  const restorer = new Restorer(screen.secrets, { restoreTools: [], restorePersonal });
  return { sent, receiver: new Receiver(core, caller, adopted, restorer, params.abortSignal) };
}
