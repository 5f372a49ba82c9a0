import { setTimeout as sleep } from 'node:timers/promises';
import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3StreamPart,
} from '@ai-sdk/provider';
import { type Clock, DocketError, type Live, type Model, SECOND } from '../base/index.ts';
import { type Outcome, usageOf } from '../context/index.ts';
import { pauseAfter, refusesField } from './failures.ts';
import type { Prompt } from './prompt.ts';
import { connect, NEWER_LIMIT } from './provider.ts';

const USUAL_TIMEOUT_SECONDS = 300;
const USUAL_RETRIES = 2;
/** What a message can hold. A server that sends more has ignored the limit on its reply. */
const LONGEST_REPLY = 1024 * 1024;

/** One request with its retries. It keeps what has arrived, so that a reply that breaks off can be recorded. */
export class Exchange implements Pick<Outcome, 'text' | 'toolCalls' | 'usage'> {
  text = '';
  toolCalls: Outcome['toolCalls'] = [];
  usage = usageOf(null, null);
  finishReason: string | undefined;
  readonly #model: Model;
  readonly #live: Live;

  constructor(model: Model, live: Live) {
    this.#model = model;
    this.#live = live;
  }

  async run(prompt: Prompt, apiKey: string, clock: Clock): Promise<void> {
    try {
      await this.#retrying(await connect(this.#model, apiKey), prompt, clock);
    } catch (error) {
      if (this.#model.api !== 'openai' || !refusesField(error, 'max_tokens')) throw error;
      await this.#retrying(await connect(this.#model, apiKey, NEWER_LIMIT), prompt, clock);
    }
  }

  async #retrying(provider: LanguageModelV3, { prompt, tools }: Prompt, clock: Clock): Promise<void> {
    const { retries = USUAL_RETRIES, maxOutputTokens } = this.#model;
    for (let attempt = 0; ; attempt++) {
      try {
        await this.#attempt(provider, { prompt, maxOutputTokens, ...(tools.length > 0 && { tools }) });
        return this.#assertAnswered();
      } catch (error) {
        // What the caller has been shown cannot be taken back.
        const pause = attempt < retries && this.text === '' ? pauseAfter(error, attempt, clock()) : undefined;
        if (pause === undefined) throw error;
        this.toolCalls = [];
        await sleep(pause, undefined, { signal: this.#live.signal });
      }
    }
  }

  /** The time limit is on silence, so that a slow model that keeps writing is not cut off. */
  async #attempt(provider: LanguageModelV3, request: LanguageModelV3CallOptions): Promise<void> {
    const { timeoutSeconds = USUAL_TIMEOUT_SECONDS, name } = this.#model;
    const { signal, onText } = this.#live;
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(), timeoutSeconds * SECOND);
    const options = { ...request, abortSignal: signal ? AbortSignal.any([signal, stop.signal]) : stop.signal };
    try {
      if (!onText) {
        const { content, usage, finishReason } = await provider.doGenerate(options);
        for (const part of content) this.#take(part);
        return this.#take({ type: 'finish', usage, finishReason });
      }
      for await (const part of (await provider.doStream(options)).stream) {
        timer.refresh();
        this.#take(part);
      }
    } catch (error) {
      if (!stop.signal.aborted) throw error;
      throw new DocketError('model_error', `It sent nothing for ${timeoutSeconds} s`, {
        hint: `Raise models.${name}.timeoutSeconds if it is only slow.`,
      });
    } finally {
      clearTimeout(timer);
      stop.abort();
    }
  }

  #take(part: LanguageModelV3StreamPart | LanguageModelV3Content): void {
    if (part.type === 'error') throw part.error;
    if (part.type === 'text' || part.type === 'text-delta') {
      const text = part.type === 'text' ? part.text : part.delta;
      if (this.text.length + text.length > LONGEST_REPLY)
        throw new DocketError('model_error', 'Its reply is longer than 1 MiB');
      this.text += text;
      if (text) this.#live.onText?.(text);
    } else if (part.type === 'tool-call') {
      this.toolCalls.push({ id: part.toolCallId, name: part.toolName, arguments: part.input || '{}' });
    } else if (part.type === 'finish') {
      this.usage = usageOf(part.usage.inputTokens.total, part.usage.outputTokens.total);
      this.finishReason = part.finishReason.unified;
    }
  }

  #assertAnswered(): void {
    const problem = [
      (this.finishReason === undefined || this.finishReason === 'error') && 'Its reply broke off before the end',
      this.finishReason === 'content-filter' && 'It declined to answer',
      this.text.trim() === '' &&
        this.toolCalls.length === 0 &&
        (this.finishReason === 'length'
          ? 'It used up maxOutputTokens before it wrote an answer'
          : 'Its reply is empty'),
    ].find(Boolean);
    if (problem) throw new DocketError('model_error', problem);
  }
}
