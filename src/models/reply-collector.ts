import type { LanguageModelV3Content, LanguageModelV3StreamPart, SharedV3ProviderMetadata } from '@ai-sdk/provider';
import { DocketError, type Live } from '../base/index.ts';
import { type CallOutcome, type Reasoning, reportedBySdk, usageOf } from '../context/index.ts';

/** A part of a whole reply or of a stream. Only specification v4 has `custom`, which holds nothing but metadata. */
type ReplyPart =
  | LanguageModelV3StreamPart
  | LanguageModelV3Content
  | { type: 'custom'; kind: string; providerMetadata?: SharedV3ProviderMetadata };

type Block = Reasoning['blocks'][number];

/** The maximum length of a stored message. A server that sends more has ignored the limit on its reply. */
const MAX_REPLY_LENGTH = 1024 * 1024;

/** Assembles a reply from the parts that a provider returns. */
export class ReplyCollector {
  text = '';
  readonly toolCalls: CallOutcome['toolCalls'] = [];
  readonly reasoning: Reasoning = { blocks: [], callMetadata: [] };
  usage = usageOf({});
  finishReason: string | undefined;
  readonly #onText: Live['onText'];
  /** These maps hold a stream's unfinished reasoning blocks and the metadata of its tool calls, by id. */
  readonly #openBlocks = new Map<string, Block>();
  readonly #inputMetadata = new Map<string, Block['metadata']>();
  #reasoningLength = 0;

  constructor(onText?: Live['onText']) {
    this.#onText = onText;
  }

  add(part: ReplyPart): void {
    switch (part.type) {
      case 'error':
        throw part.error;
      case 'text':
      case 'text-start':
      case 'text-delta':
      case 'text-end':
        this.reasoning.textMetadata = mergeMetadata(this.reasoning.textMetadata, part.providerMetadata);
        this.#addText(textIn(part));
        break;
      case 'reasoning':
      case 'custom':
        this.#extend(this.#newBlock(part.type === 'custom' ? { customKind: part.kind } : {}), part);
        break;
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const block = this.#openBlocks.get(part.id) ?? this.#newBlock({});
        this.#extend(block, part);
        // A finished block is forgotten, because some providers give every block the same id.
        if (part.type === 'reasoning-end') this.#openBlocks.delete(part.id);
        else this.#openBlocks.set(part.id, block);
        break;
      }
      case 'tool-input-start':
        this.#inputMetadata.set(part.id, part.providerMetadata);
        break;
      case 'tool-call':
        // A call that the provider has run itself must not be run again.
        if (part.providerExecuted) break;
        this.toolCalls.push({ id: part.toolCallId, name: part.toolName, arguments: part.input || '{}' });
        this.reasoning.callMetadata.push(
          mergeMetadata(this.#inputMetadata.get(part.toolCallId), part.providerMetadata) ?? null,
        );
        break;
      case 'finish':
        this.usage = usageOf(reportedBySdk(part.usage));
        this.finishReason = part.finishReason.unified;
    }
  }

  /** Throws if the reply is incomplete, empty or a refusal. */
  assertAnswered(): void {
    const problem = [
      [undefined, 'error', 'interrupted'].includes(this.finishReason) && 'Its reply broke off before the end',
      this.finishReason === 'content-filter' && 'It declined to answer',
      this.text.trim() === '' &&
        this.toolCalls.length === 0 &&
        (this.finishReason === 'length'
          ? 'It used up maxOutputTokens before it wrote an answer'
          : 'Its reply is empty'),
    ].find(Boolean);
    if (problem) throw new DocketError('model_error', problem);
  }

  #addText(text: string): void {
    assertNotTooLong(this.text.length + text.length);
    this.text += text;
    if (text) this.#onText?.(text);
  }

  #newBlock(fields: Pick<Block, 'customKind'>): Block {
    const block = { ...fields, text: '', position: (this.text.trim() ? 1 : 0) + this.toolCalls.length };
    this.reasoning.blocks.push(block);
    return block;
  }

  #extend(block: Block, part: ReplyPart & { providerMetadata?: SharedV3ProviderMetadata }): void {
    const text = textIn(part);
    this.#reasoningLength += text.length;
    assertNotTooLong(this.#reasoningLength);
    block.text += text;
    block.metadata = mergeMetadata(block.metadata, part.providerMetadata);
  }
}

const textIn = (part: ReplyPart): string => ('delta' in part ? part.delta : 'text' in part ? part.text : '');

function assertNotTooLong(length: number): void {
  if (length > MAX_REPLY_LENGTH) throw new DocketError('model_error', 'Its reply is longer than 1 MiB');
}

/** Merges metadata provider by provider, because a stream can spread one part's metadata over several events. */
function mergeMetadata(known: Block['metadata'], more: SharedV3ProviderMetadata | undefined): Block['metadata'] {
  let result = known;
  for (const [provider, fields] of Object.entries(more ?? {})) {
    const given = Object.entries(fields ?? {}).filter(([, value]) => value !== undefined);
    if (given.length > 0) result = { ...result, [provider]: { ...result?.[provider], ...Object.fromEntries(given) } };
  }
  return result;
}
