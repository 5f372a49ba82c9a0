import * as z from 'zod';
import { type Config, isoTime, levelSchema, newId, sum } from '../base/index.ts';
import { DAMAGED, ERASED, type Journal, type View } from '../ledger/index.ts';
import { selectIn, type Tables } from '../store/index.ts';
import type { Packet } from './packet.ts';
import type { Reasoning } from './reasoning.ts';
import { type Destination, type Meter, type MeteredReply, startMeter, stopMeter } from './spending/meter.ts';
import { toMoney } from './spending/prices.ts';
import { MAX_COUNT, usageOf, usageSchema } from './spending/usage.ts';

export const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  arguments: z.string().describe('JSON, as the model wrote it'),
});

export const callSchema = z.object({
  id: z.string(),
  packetId: z.string(),
  model: z.string(),
  remote: z.boolean(),
  sentInClear: z.int().optional().describe('In observe mode: the number of secrets that went out unmasked'),
  status: z
    .enum(['sent', 'answered', 'failed', 'cancelled'])
    .describe('The status stays "sent" if the process ended during the call'),
  usage: usageSchema,
  cost: z
    .number()
    .optional()
    .describe('The cost at the prices that were configured then. Absent if the model had no price'),
  milliseconds: z.int().nullable(),
  createdAt: z.string(),
  text: z.string().describe('The text of the reply, or the part that arrived'),
  truncated: z.boolean().optional().describe('Present if the reply was cut off at the output limit'),
  toolCalls: z.array(
    toolCallSchema.extend({
      level: levelSchema.optional().describe('The risk level of a call that the client runs itself'),
      stopped: z.string().optional().describe('If the call did not reach the client: the notice that it got instead'),
    }),
  ),
  problem: z.string().nullable(),
});
export type ModelCall = z.infer<typeof callSchema>;

type CallRow = Tables['model_calls'];

/** A call that is on the ledger and has not ended. */
export interface OpenCall extends CallRow {
  meter: Meter;
}

export interface CallOutcome extends Pick<ModelCall, 'truncated' | 'problem'>, MeteredReply {
  toolCalls: ModelCall['toolCalls'];
  /** The reasoning is kept only for a reply with tool calls, because the next packet must send it back. */
  reasoning?: Reasoning | undefined;
}

export interface StoredReasoning extends Reasoning {
  /** The name of the model that wrote the reasoning. It is never sent to another model. */
  model: string;
}

/**
 * Records that a packet is about to be sent, or throws if a budget does not allow the call. The transaction must commit
 * before anything is sent.
 */
export async function recordCall(
  journal: Journal,
  config: Config,
  packet: Pick<Packet, 'id' | 'tokens' | 'taskType' | 'policy' | 'receipt'>,
  to: Destination,
): Promise<OpenCall> {
  const meter = await startMeter(journal, config, to, packet.tokens);
  const { model, remote, modelId, host, observed = false } = to;
  const { wouldMask = [], wouldWithhold = [], withheld = wouldWithhold } = packet.receipt;
  const id = newId();
  const details = {
    model,
    remote,
    modelId,
    host,
    observed,
    packetId: packet.id,
    taskType: packet.taskType,
    redactions: packet.policy.redactions,
    ...(wouldMask.length > 0 && { wouldMask: wouldMask.length }),
  };
  const row: CallRow = {
    profile: journal.profile,
    id,
    seq: journal.append({ type: 'model.called', subject: id, details }),
    packet_id: packet.id,
    task_type: packet.taskType,
    model,
    remote: Number(remote),
    observed: Number(observed),
    would_mask: wouldMask.length,
    withheld: sum(withheld, ({ count }) => count),
    status: 'sent',
    input_tokens: null,
    output_tokens: null,
    model_id: meter.account.model,
    cached_tokens: null,
    cache_write_tokens: null,
    reasoning_tokens: null,
    estimated_input: null,
    estimated_output: null,
    cost: null,
    milliseconds: null,
    text_id: null,
    outcome_id: null,
    message_id: null,
    created_at: journal.now,
  };
  await journal.rows.insert('model_calls', [row]);
  return { ...row, meter };
}

/** Records how a call ended, and charges it. The outcome's texts must already be redacted. */
export async function recordOutcome(
  journal: Journal,
  call: OpenCall,
  outcome: CallOutcome,
  messageId: string | undefined,
): Promise<void> {
  const { payloads, now, nextSeq } = journal;
  const { status, usage, toolCalls, problem, reasoning, truncated } = outcome;
  const text = await payloads.putOne(outcome.text, nextSeq);
  const payload = await payloads.putOne(JSON.stringify({ text, toolCalls, problem, reasoning, truncated }), nextSeq);
  const milliseconds = Math.min(Math.max(0, now - call.created_at), MAX_COUNT);
  const level = levelSchema.options.findLast((one) => toolCalls.some((call) => call.level === one));
  const details = { milliseconds, model: call.model, packetId: call.packet_id, ...usage, ...(level && { level }) };
  const charged = await stopMeter(journal, call.meter, outcome);
  journal.append({ type: `model.${status}`, subject: call.id, details, payload });
  await journal.rows.update(
    'model_calls',
    { id: call.id },
    {
      status,
      milliseconds,
      ...charged,
      text_id: text.id,
      outcome_id: payload.id,
      message_id: messageId ?? null,
    },
  );
}

export const callsOf = ({ db, profile }: View) =>
  db.selectFrom('model_calls').selectAll().where('profile', '=', profile);

export const payloadsOfCall = ({ text_id, outcome_id }: CallRow): number[] =>
  [text_id, outcome_id].filter((id) => id !== null);

/** Reads the model calls that sent these packets, oldest first. */
export async function readCalls(view: View, packetIds: readonly string[]): Promise<ModelCall[]> {
  const rows = await selectIn(packetIds, (batch) => callsOf(view).where('packet_id', 'in', batch).execute());
  const textOf = await view.payloads.get(rows.flatMap(payloadsOfCall));
  return rows
    .sort((a, b) => a.seq - b.seq)
    .map((row) => {
      const outcome = row.outcome_id === null ? ERASED : textOf(row.outcome_id);
      const {
        toolCalls = [],
        problem = outcome === DAMAGED ? DAMAGED : null,
        truncated,
      } = outcome === ERASED || outcome === DAMAGED ? {} : JSON.parse(outcome);
      return {
        id: row.id,
        packetId: row.packet_id,
        model: row.model,
        remote: row.remote === 1,
        ...(row.would_mask > 0 && { sentInClear: row.would_mask }),
        status: row.status,
        usage: usageOf({
          input: row.input_tokens,
          output: row.output_tokens,
          cached: row.cached_tokens,
          cacheWrite: row.cache_write_tokens,
          reasoning: row.reasoning_tokens,
        }),
        ...(row.cost !== null && { cost: toMoney(row.cost) }),
        milliseconds: row.milliseconds,
        createdAt: isoTime(row.created_at),
        text: row.text_id === null ? '' : textOf(row.text_id),
        ...(truncated && { truncated }),
        toolCalls,
        problem,
      };
    });
}

/** Reads the reasoning of the replies to these packets, keyed by the id of the message that stores each reply. */
export async function readReasoning(view: View, packetIds: readonly string[]): Promise<Map<string, StoredReasoning>> {
  const found = new Map<string, StoredReasoning>();
  if (packetIds.length === 0) return found;
  const rows = await selectIn(packetIds, (batch) => callsOf(view).where('packet_id', 'in', batch).execute());
  const textOf = await view.payloads.get(rows.flatMap((row) => row.outcome_id ?? []));
  for (const { outcome_id, message_id, model } of rows) {
    const outcome = outcome_id === null ? ERASED : textOf(outcome_id);
    const reasoning: Reasoning | undefined = outcome === ERASED ? undefined : JSON.parse(outcome).reasoning;
    if (reasoning && message_id) found.set(message_id, { ...reasoning, model });
  }
  return found;
}

/** Links replies to a message that was stored after them, so that erasing the message erases them too. */
export async function linkReplies({ rows }: Journal, packetIds: readonly string[], messageId: string): Promise<void> {
  await rows.update('model_calls', { packet_id: packetIds }, { message_id: messageId });
}
