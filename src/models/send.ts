import * as z from 'zod';
import { type Caller, DocketError, type Live, type Model, plural, shortId, trustSchema } from '../base/index.ts';
import {
  type CallOutcome,
  type ContextServices,
  endCallSpan,
  isStored,
  maskReasoning,
  needsApprovalForRemote,
  type Packet,
  projectPolicy,
  recordCall,
  recordOutcome,
  startCallSpan,
  toolCallSchema,
  usageSchema,
} from '../context/index.ts';
import { type AuthorizationRequest, authorize, type GuardServices } from '../guard/index.ts';
import type { Journal } from '../ledger/index.ts';
import { hideApiKey } from '../redact/index.ts';
import {
  appendMessages,
  type NewMessage,
  type NoteWriter,
  repeatsUnanswered,
  sessionWithId,
  sourcesOf,
} from '../sessions/index.ts';
import { assertFitsWindow, assertPrivacyAllows } from './admission.ts';
import { Exchange } from './exchange.ts';
import { explainFailure } from './failures.ts';
import { promptOf } from './prompt.ts';
import { apiKeyOf, connect } from './provider.ts';
import { withoutThoughts } from './thoughts.ts';

export const replySchema = z.object({
  text: z.string().describe('The text as the model wrote it. The stored copy is redacted.'),
  usage: usageSchema,
  toolCalls: z.array(toolCallSchema),
  truncated: z.boolean().describe('Whether the reply ended because it reached maxOutputTokens'),
  trust: trustSchema,
  model: z.string(),
  callId: z.string(),
  packetId: z.string(),
  messageId: z.string().nullable().describe("The id of the reply's message, if it was added to the packet's session"),
});
export type Reply = z.infer<typeof replySchema>;

export interface ModelServices extends ContextServices, GuardServices {
  /** Writes notes for the digests of long conversations. It is set only if a summarizer is configured. */
  writeNotes?: NoteWriter | undefined;
}

/** The options of `send`. */
export interface SendOptions extends Live {
  /** Whether the reply is added to the packet's session. */
  append?: boolean;
  /**
   * Messages to add to the session when the call is recorded. A refused call adds none, and a retry does not repeat
   * them.
   */
  before?: readonly NewMessage[];
  /** Whether the packet wraps a raw prompt, which its task type's `observe` setting allowed. */
  observed?: boolean;
  /** A JSON Schema that the reply must match, if the server can enforce one. */
  replySchema?: object;
  /** Asks the guard for authorization on behalf of whoever started the run. */
  authorize?: (request: AuthorizationRequest) => Promise<unknown>;
}

/**
 * Sends a packet to a model, and records the call and its outcome on the ledger. Every model call goes through this
 * function. `packet` must come straight from the compiler or from the ledger.
 */
export async function send(
  services: ModelServices,
  caller: Caller,
  packet: Packet,
  model: Model,
  sending: SendOptions = {},
): Promise<Reply> {
  const { ledger, config } = services;
  const { append = false, before = [], observed, signal } = sending;
  assertPrivacyAllows(packet, model);
  await assertFitsWindow(packet, model, caller);
  const prompt = promptOf(packet, model.name);
  const apiKey = apiKeyOf(model);
  const mask = await maskerFor(services, caller, packet, apiKey);
  if (signal?.aborted) throw cancelled();
  const { host } = model;
  if (model.remote && needsApprovalForRemote(packet.taskType)) {
    const request: AuthorizationRequest = {
      action: { kind: 'remote', hash: packet.hash, host, model: model.name },
      preview: contentsOf(packet),
    };
    await (sending.authorize?.(request) ?? authorize(services, caller, request, sending));
  }

  const addToSession = async (journal: Journal, messages: readonly NewMessage[]) => {
    const { sessionId } = packet.task;
    const session = messages.length > 0 && sessionId !== null ? await sessionWithId(journal, sessionId) : undefined;
    return session?.closed_at === null &&
      session.erased_seq === null &&
      !(await repeatsUnanswered(journal, session, messages))
      ? appendMessages(journal, config, session, messages)
      : [];
  };
  const to = { model: model.name, remote: model.remote, modelId: model.model, host, observed };
  const call = await ledger.write(caller, async (journal) => {
    await addToSession(
      journal,
      before.map((message) => ({ ...message, content: mask(message.content) })),
    );
    return recordCall(journal, config, packet, to);
  });

  const span = startCallSpan(call, to, model.api ?? host, packet.task.sessionId);
  const exchange = new Exchange(model, sending);
  const failure = await connect(model, apiKey, config)
    .then((provider) => exchange.run(provider, prompt, ledger.clock))
    .catch((error) => (signal?.aborted ? cancelled() : explainFailure(error, model, mask, ledger.clock())));
  const { text, toolCalls, usage, reasoning, finishReason } = exchange.reply;
  const outcome: CallOutcome = {
    status: failure ? (failure.code === 'cancelled' ? 'cancelled' : 'failed') : 'answered',
    text: mask(text),
    toolCalls: toolCalls.map(({ id, name, arguments: json }) => ({
      id: mask(id),
      name: mask(name),
      arguments: mask(json),
    })),
    usage,
    problem: failure?.message ?? null,
    ...(finishReason === 'length' && { truncated: true }),
    reasoning: !failure && toolCalls.length > 0 ? maskReasoning(reasoning, mask) : undefined,
  };
  span.set({
    'gen_ai.request.max_tokens': model.maxOutputTokens,
    'gen_ai.request.stream': sending.onText !== undefined,
    'gen_ai.response.finish_reasons': finishReason === undefined ? undefined : [finishReason],
  });
  endCallSpan(span, outcome);
  const messageId = await ledger.write(caller, async (journal) => {
    // Text that was erased during the call must not be stored again as part of the reply.
    if (!(await isStored(journal, packet.id)))
      throw new DocketError('erased', 'The packet was erased while the model answered');
    const reply: NewMessage = {
      role: 'assistant',
      content: withoutThoughts(outcome.text),
      toolCalls: outcome.toolCalls,
      usedSources: sourcesOf(packet),
    };
    const [message] = await addToSession(journal, append && !failure ? [reply] : []);
    await recordOutcome(journal, call, outcome, message?.id);
    return message?.id ?? null;
  });
  if (failure) throw failure;
  return {
    text,
    usage,
    toolCalls,
    truncated: finishReason === 'length',
    trust: packet.trust === 'owner' ? 'agent' : packet.trust,
    model: model.name,
    callId: call.id,
    packetId: packet.id,
    messageId,
  };
}

const contentsOf = ({ id, tokens, taskType, items }: Packet): string =>
  [
    `${plural(tokens, 'token')} for ${taskType}; docket packet show ${shortId(id)} prints them`,
    ...new Set(items.flatMap(({ path }) => path ?? [])),
  ].join('\n');

const cancelled = () => new DocketError('cancelled', 'The call was cancelled');

/**
 * Returns a function that redacts by the profile's rules and, if its folder still exists, the project's. It also masks
 * the API key, which errors may quote.
 */
async function maskerFor({ ledger }: ModelServices, { profile }: Caller, { task }: Packet, apiKey: string) {
  const profileServices = await ledger.servicesOf(profile);
  const { redact } = await projectPolicy(task.project ?? undefined, profileServices).catch(() => profileServices);
  return (text: string): string => redact(hideApiKey(text, apiKey)).text;
}
