import { isRecord } from '../base/index.ts';

/** The AI SDK's `providerMetadata`: signatures, encrypted reasoning and ids, under the name of each provider. */
export type ProviderMetadata = Record<string, Record<string, unknown>>;

export interface ReasoningBlock {
  text: string;
  metadata?: ProviderMetadata | undefined;
  /**
   * The number of other parts that came before this block in the reply. The reply's text is one part, and so is each
   * call.
   */
  position: number;
  /** This is set for content that only its provider understands, such as `openai.compaction`. */
  customKind?: string;
}

/** The reasoning and metadata that a model needs back, with its tool calls, in order to continue from their results. */
export interface Reasoning {
  blocks: ReasoningBlock[];
  textMetadata?: ProviderMetadata | undefined;
  /** One entry for each tool call, in their order. */
  callMetadata: (ProviderMetadata | null)[];
  /** The number of signed blocks that were not stored, because they held a secret. */
  dropped?: number;
}

/** These fields are not masked, because providers check them byte for byte and no secret can be read from them. */
const OPAQUE_FIELD = /(signature|encrypted_?content|redacted_?(data|content)|^data|^id|item_?id)$/i;
const OPAQUE_VALUE = /^[\w+/=.-]*$/;

/**
 * Checks whether a block has a signature. It covers the block's text, so the provider refuses the block if that text is
 * masked or clipped.
 */
export const isSigned = ({ metadata = {} }: ReasoningBlock): boolean =>
  Object.values(metadata).some(({ signature }) => signature);

/** Returns the form of a reply's reasoning that may be stored, or undefined if the reply has none. */
export function maskReasoning(reasoning: Reasoning, mask: (text: string) => string): Reasoning | undefined {
  const { blocks, textMetadata, callMetadata } = reasoning;
  const filled = blocks.filter(({ text, metadata, customKind }) => text || metadata || customKind);
  if (filled.length === 0 && !textMetadata && !callMetadata.some(Boolean)) return undefined;
  const kept = filled.filter((block) => !isSigned(block) || mask(block.text) === block.text);
  const visit = (value: unknown, field = ''): unknown => {
    if (typeof value === 'string') return OPAQUE_FIELD.test(field) && OPAQUE_VALUE.test(value) ? value : mask(value);
    if (Array.isArray(value)) return value.map((item) => visit(item));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, visit(inner, name)]));
  };
  return visit({ ...reasoning, blocks: kept, dropped: filled.length - kept.length }) as Reasoning;
}
