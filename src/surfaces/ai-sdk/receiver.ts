import type {
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
  LanguageModelV3ToolCall,
} from '@ai-sdk/provider';
import { type Caller, firstLine, messageOf } from '../../base/index.ts';
import { usageOf } from '../../context/index.ts';
import type { Core } from '../../core.ts';
import {
  type Adopted,
  conclude,
  type Ending,
  type Fate,
  type Restorer,
  recordFates,
  Screen,
} from '../../models/index.ts';

/** Follows one reply: puts personal data back, and records how it ended, once. */
export class Receiver {
  readonly #core: Core;
  readonly #caller: Caller;
  readonly #adopted: Adopted;
  readonly #restorer: Restorer;
  readonly #signal: AbortSignal | undefined;
  readonly #fates: Fate[] = [];
  readonly #calls: LanguageModelV3ToolCall[] = [];
  /** By the id of a streamed text: its end, which may be the start of a placeholder. */
  readonly #held = new Map<string, string>();
  #text = '';
  #usage = usageOf(null, null);
  #recorded: Promise<void> | undefined;

  constructor(core: Core, caller: Caller, adopted: Adopted, restorer: Restorer, signal: AbortSignal | undefined) {
    this.#core = core;
    this.#caller = caller;
    this.#adopted = adopted;
    this.#restorer = restorer;
    this.#signal = signal;
  }

  async orFail<Result>(work: () => PromiseLike<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      await this.record(this.#signal?.aborted ? 'cancelled' : 'failed', messageOf(error));
      throw error;
    }
  }

  async takeWhole({ content, usage }: LanguageModelV3GenerateResult): Promise<LanguageModelV3Content[]> {
    const restored: LanguageModelV3Content[] = [];
    for (const part of content) {
      if (part.type === 'text') this.#text += part.text;
      restored.push(
        part.type === 'text'
          ? { ...part, text: this.#restorer.inText(part.text, this.#fates) }
          : part.type === 'tool-call'
            ? await this.#takeCall(part)
            : part,
      );
    }
    this.#usage = usageOf(usage.inputTokens.total, usage.outputTokens.total);
    await this.record('answered');
    return restored;
  }

  /** Gives the parts to pass on in its place. */
  async take(part: LanguageModelV3StreamPart): Promise<LanguageModelV3StreamPart[]> {
    switch (part.type) {
      case 'text-delta': {
        this.#text += part.delta;
        const text = (this.#held.get(part.id) ?? '') + part.delta;
        this.#held.set(part.id, text);
        return this.#restorer.isUnfinished(text)
          ? []
          : this.#release(part.id).map((released) => ({ ...part, ...released }));
      }
      case 'text-end':
        return [...this.#release(part.id), part];
      case 'tool-call':
        return [await this.#takeCall(part)];
      case 'error':
        await this.record('failed', messageOf(part.error));
        return [part];
      case 'finish':
        this.#usage = usageOf(part.usage.inputTokens.total, part.usage.outputTokens.total);
        await this.record('answered');
        return [part];
      default:
        return [part];
    }
  }

  async end(): Promise<LanguageModelV3StreamPart[]> {
    const rest = [...this.#held.keys()].flatMap((id) => this.#release(id));
    await this.record('failed', 'The stream ended before the reply did');
    return rest;
  }

  #release(id: string) {
    const text = this.#held.get(id);
    this.#held.delete(id);
    return text === undefined
      ? []
      : [{ type: 'text-delta' as const, id, delta: this.#restorer.inText(text, this.#fates) }];
  }

  async #takeCall(call: LanguageModelV3ToolCall): Promise<LanguageModelV3ToolCall> {
    this.#calls.push(call);
    return { ...call, input: await this.#restorer.inCall(call.toolName, call.input, this.#fates) };
  }

  record(status: Ending['status'], problem?: string): Promise<void> {
    const screen = new Screen(this.#adopted.adoption.recording.kit.redact);
    this.#recorded ??= conclude(this.#core, this.#caller, this.#adopted, {
      status,
      text: screen.text(this.#text),
      toolCalls: this.#calls.map(({ toolCallId: id, toolName: name, input }) => ({
        id,
        name,
        arguments: screen.json(input),
      })),
      usage: this.#usage,
      problem: problem === undefined ? null : firstLine(screen.text(problem), 500),
      also: (journal) => recordFates(journal, this.#adopted.call.id, this.#fates),
    });
    return this.#recorded;
  }
}
