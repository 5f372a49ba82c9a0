import { type Config, DocketError, type Price } from '../../base/index.ts';
import type { Journal } from '../../ledger/index.ts';
import type { Tables } from '../../store/index.ts';
import { assertAffordable, budgetsFor, statesOf } from './budgets.ts';
import { type Account, addToTotals, dayOf } from './daily-totals.ts';
import { type ChargedTokens, costOf, priceOf } from './prices.ts';
import type { Usage } from './usage.ts';

/** The state that is needed to charge a call when it ends. */
export interface Meter {
  account: Account;
  price: Price | undefined;
  /** Docket's own count of the input. It is undefined for a request that generates nothing, such as one that counts tokens. */
  inputTokens: number | undefined;
  reserved: { tokens: number; cost: number };
}

/** The model that a call goes to. */
export interface Destination {
  model: string;
  remote: boolean;
  /** The model's id at its server. `host` names that server. */
  modelId: string;
  host: string;
  observed?: boolean;
  /** This is false for a request that is not known to generate text, such as one that counts tokens. */
  generates?: boolean;
}

/** The parts of a call's outcome that its charge depends on. */
export interface MeteredReply {
  status: 'answered' | 'failed' | 'cancelled';
  usage: Usage;
  text: string;
  toolCalls: readonly { name: string; arguments: string }[];
  /** The size of the raw reply, for cases where `text` and `toolCalls` do not hold all of it. */
  replyBytes?: number;
}

const BYTES_PER_TOKEN = 4;

/**
 * Checks the caller's budgets, and reserves the call's input against them. Both happen under the profile's lock, so calls
 * that start together on several replicas cannot all spend the same remainder.
 */
export async function startMeter(journal: Journal, config: Config, to: Destination, tokens: number): Promise<Meter> {
  const { caller, now } = journal;
  // NUL characters are removed, because PostgreSQL cannot store them and the gateway takes the model's id from its
  // client.
  const model = to.modelId.replaceAll('\0', '') || to.model;
  const account = { day: dayOf(now), model, key_id: caller.key?.id ?? '' };
  const price = priceOf(config, model, to.model);
  const meter = { account, price, inputTokens: to.generates === false ? undefined : tokens };
  const budgets = budgetsFor(config, caller);
  if (budgets.length === 0) return { ...meter, reserved: { tokens: 0, cost: 0 } };

  if (!price && to.remote && budgets.some(({ cost }) => cost !== undefined)) {
    throw new DocketError('forbidden', `A budget of money applies, and config has no price for the model ${model}`, {
      hint: 'The operator adds it under prices in config.yaml. A price can be 0.',
    });
  }
  const reserved = { tokens, cost: price ? costOf(price, { input: tokens }) : 0 };
  assertAffordable(await statesOf(journal, caller, budgets), reserved, now);
  await addToTotals(journal, account, { reserved_tokens: reserved.tokens, reserved_cost: reserved.cost });
  return { ...meter, reserved };
}

/** Returns the size of a reply, from which its tokens are estimated if the server does not count them. */
export const replyBytesOf = ({ text, toolCalls }: Pick<MeteredReply, 'text' | 'toolCalls'>): number =>
  toolCalls.reduce((bytes, call) => bytes + Buffer.byteLength(call.name + call.arguments), Buffer.byteLength(text));

/** Replaces the reservation by what the call used, and returns the columns to store on the call. */
export async function stopMeter(
  journal: Journal,
  { account, price, inputTokens, reserved }: Meter,
  outcome: MeteredReply,
): Promise<Partial<Tables['model_calls']>> {
  const { status, usage, replyBytes = replyBytesOf(outcome) } = outcome;
  // Missing token counts are estimated. Otherwise a client could spend freely by asking for no counts, or by hanging up
  // before they arrive.
  const estimates = inputTokens !== undefined && (status !== 'failed' || replyBytes > 0);
  const bySize = Math.ceil(replyBytes / BYTES_PER_TOKEN);
  const lacksOutput = usage.outputTokens === null || (status !== 'answered' && usage.outputTokens < bySize);
  const estimatedInput = estimates && usage.inputTokens === null ? inputTokens : null;
  const estimatedOutput = estimates && lacksOutput ? bySize : null;
  const tokens: ChargedTokens = {
    input: estimatedInput ?? usage.inputTokens ?? 0,
    cached: usage.cachedTokens ?? 0,
    cacheWrite: usage.cacheWriteTokens ?? 0,
    output: estimatedOutput ?? usage.outputTokens ?? 0,
    reasoning: usage.reasoningTokens ?? 0,
  };
  const cost = price ? costOf(price, tokens) : null;
  await addToTotals(journal, account, {
    calls: 1,
    input_tokens: tokens.input,
    cached_tokens: tokens.cached,
    cache_write_tokens: tokens.cacheWrite,
    output_tokens: tokens.output,
    reasoning_tokens: tokens.reasoning,
    cost: cost ?? 0,
    reserved_tokens: -reserved.tokens,
    reserved_cost: -reserved.cost,
  });
  return {
    input_tokens: usage.inputTokens,
    output_tokens: usage.outputTokens,
    cached_tokens: usage.cachedTokens ?? null,
    cache_write_tokens: usage.cacheWriteTokens ?? null,
    reasoning_tokens: usage.reasoningTokens ?? null,
    estimated_input: estimatedInput,
    estimated_output: estimatedOutput,
    cost,
  };
}
