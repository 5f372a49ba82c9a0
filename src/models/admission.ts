import { isDeepStrictEqual } from 'node:util';
import { type Caller, DocketError, formatNumber, isRecord, type Model, shortId, whyRemote } from '../base/index.ts';
import { counterFor, type Packet, readPacketFor } from '../context/index.ts';
import type { View } from '../ledger/index.ts';

const asJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value) ?? 'null');

/**
 * Returns the ledger's copy of a packet, which is the one that is sent. Throws if any field of `given` differs from it.
 */
export async function verifiedPacket(view: View, caller: Caller, given: unknown): Promise<Packet> {
  const refuse = (why: string) =>
    new DocketError('invalid_packet', why, { hint: 'Build one with context.build, and pass it on unchanged.' });
  if (!isRecord(given) || typeof given.id !== 'string' || !/^[0-9a-f]{24}$/.test(given.id))
    throw refuse('A model takes only a packet');
  const stored = await readPacketFor(view, caller, given.id).catch((error) => {
    throw error.code === 'not_found' ? refuse(`The ledger of "${view.profile}" has no packet ${given.id}`) : error;
  });
  const fields = new Map(Object.entries(stored));
  const altered = Object.keys(given).find((name) => !isDeepStrictEqual(asJson(given[name]), asJson(fields.get(name))));
  if (altered) throw refuse(`Packet ${shortId(stored.id)} is not as the ledger has it: "${altered}" differs`);
  return stored;
}

/** Throws if the packet is local_only and the model is remote. */
export function assertPrivacyAllows(packet: Packet, model: Model): void {
  if (!model.remote || packet.privacy === 'remote_allowed') return;
  const policyNote = packet.receipt.notes.find((note) => note.startsWith('The packet is local_only'));
  throw new DocketError(
    'remote_not_allowed',
    `Packet ${shortId(packet.id)} is local_only, and the model ${model.name} is remote (${whyRemote(model) ?? model.host})`,
    {
      hint: policyNote
        ? `${policyNote} Use a local model.`
        : 'Use a local model, or opt in with --remote or privacy: remote_allowed.',
    },
  );
}

/**
 * Throws if the packet does not fit the model's context window. It may have been built for another model, so its tokens
 * are counted again with this model's tokenizer.
 */
export async function assertFitsWindow(packet: Packet, model: Model, caller: Caller): Promise<void> {
  if (model.contextWindow === undefined) return;
  const counter = await counterFor({}, model, caller);
  const tokens =
    packet.receipt.estimated || counter.name !== packet.receipt.tokenizer ? counter.count(packet.text) : packet.tokens;
  if (tokens <= model.maxInputTokens) return;
  throw new DocketError(
    'over_budget',
    `The packet has ${formatNumber(tokens)} tokens, and the context window of ${model.name} leaves ${formatNumber(model.maxInputTokens)} beside the reply`,
    {
      hint: `Build it for that model: model: ${model.name}`,
      details: { needed: tokens, maxTokens: model.maxInputTokens },
    },
  );
}
