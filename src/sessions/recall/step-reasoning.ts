import { sum } from '../../base/index.ts';
import {
  type Candidate,
  isSigned,
  type ProviderMetadata,
  type ReasoningBlock,
  type StoredReasoning,
} from '../../context/index.ts';
import type { Redactor } from '../../redact/index.ts';

/**
 * The candidates for one reply's text and tool calls, before its reasoning is added. A call without a result is
 * undefined, and is left out.
 */
export interface ReplyCandidates {
  text: Candidate | undefined;
  calls: (Candidate | undefined)[];
}

interface Limits {
  /** The most characters that one message may take. */
  longest: number;
  redact: Redactor;
  clip(text: string, longest: number): string;
}

/** Signed reasoning cannot be clipped, so it may take this many times the room of a message. */
const SIGNED_ALLOWANCE = 2;
const LEFT_OUT = 'Signed reasoning was left out, because it held a secret or was too long, and it cannot be changed.';

/** Returns the parts of a reply in the order in which the model wrote them, with its reasoning and metadata among them. */
export function withReasoning(
  { text, calls }: ReplyCandidates,
  reasoning: StoredReasoning | undefined,
  { longest, redact, clip }: Limits,
): Candidate[] {
  const said = [...(text ? [text] : []), ...calls];
  const present = said.filter((candidate) => candidate !== undefined);
  const [first] = present;
  if (!reasoning || !first) return present;

  const { model, blocks, textMetadata, callMetadata, dropped = 0 } = reasoning;
  const replayOf = (metadata: ProviderMetadata | null | undefined, customKind?: string): Candidate['replay'] => ({
    model,
    ...(metadata && { metadata: JSON.stringify(metadata) }),
    ...(customKind && { customKind }),
  });
  const signedLength = sum(blocks.filter(isSigned), (block) => block.text.length);
  const canGoBack = (block: ReasoningBlock) =>
    !isSigned(block) || (signedLength <= longest * SIGNED_ALLOWANCE && redact(block.text).text === block.text);
  const kept = blocks.filter(canGoBack);
  const { trust, localOnly, origin, references, score, role } = first;
  const shared = { trust, localOnly, origin, references, score, role };
  const blocksAt = (position: number): Candidate[] =>
    kept
      .filter((block) => Math.min(block.position, said.length) === position)
      .map((block) => ({
        ...shared,
        kind: 'reasoning',
        heading: 'reasoning',
        text: isSigned(block) ? block.text : clip(block.text, Math.floor(longest / kept.length)),
        reason: 'the model needs it to go on from its tool calls',
        replay: replayOf(block.metadata, block.customKind),
      }));

  const metadataOf = [...(text ? [textMetadata] : []), ...callMetadata];
  const parts = said.flatMap((candidate, position) => {
    const metadata = metadataOf[position];
    const own = candidate && metadata ? { ...candidate, replay: replayOf(metadata) } : candidate;
    return [...blocksAt(position), ...(own ? [own] : [])];
  });
  const notes = dropped > 0 || kept.length < blocks.length ? [LEFT_OUT] : [];
  return [...parts, ...blocksAt(said.length)].map((part) => ({ ...part, notes }));
}
