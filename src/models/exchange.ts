import { setTimeout as sleep } from 'node:timers/promises';
import type { LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { type Clock, DocketError, type Live, type Model, SECOND } from '../base/index.ts';
import { isBadRequest, retryDelay } from './failures.ts';
import type { Prompt } from './prompt.ts';
import type { LanguageModel } from './provider.ts';
import { ReplyCollector } from './reply-collector.ts';

const DEFAULT_TIMEOUT_SECONDS = 300;
const DEFAULT_RETRIES = 2;

/**
 * Asks for a reply that matches a JSON Schema. Without the option, Anthropic's provider would add a tool that is not in
 * the packet.
 */
const constrainedTo = (schema: object): Partial<LanguageModelV3CallOptions> => ({
  responseFormat: { type: 'json', name: 'reply', schema },
  providerOptions: { anthropic: { structuredOutputMode: 'outputFormat' } },
});

/** Sends one request to a model, and retries it after temporary failures. */
export class Exchange {
  /** The reply of the latest attempt. A partial reply stays here, so that it can be recorded. */
  reply = new ReplyCollector();
  readonly #model: Model;
  readonly #live: Live & { replySchema?: object };

  constructor(model: Model, live: Live & { replySchema?: object }) {
    this.#model = model;
    this.#live = live;
  }

  async run(provider: LanguageModel, { prompt, tools }: Prompt, clock: Clock): Promise<void> {
    const { retries = DEFAULT_RETRIES, maxOutputTokens } = this.#model;
    let schema = this.#live.replySchema;
    for (let attempt = 0; ; attempt++) {
      this.reply = new ReplyCollector(this.#live.onText);
      try {
        await this.#attempt(provider, {
          prompt,
          maxOutputTokens,
          ...(tools.length > 0 && { tools }),
          ...(schema && constrainedTo(schema)),
        });
        return this.reply.assertAnswered();
      } catch (error) {
        // A server shows that it does not support schemas only by rejecting the request, so it is sent again without
        // one.
        if (schema && isBadRequest(error)) {
          [schema, attempt] = [undefined, attempt - 1];
          continue;
        }
        // Text that the caller has been shown cannot be taken back, so there is no retry after it.
        const pause = attempt < retries && this.reply.text === '' ? retryDelay(error, attempt, clock()) : undefined;
        if (pause === undefined) throw error;
        await sleep(pause, undefined, { signal: this.#live.signal });
      }
    }
  }

  /**
   * Makes one attempt. The timeout restarts with each streamed part, so a slow model that keeps writing is not cut off.
   */
  async #attempt(provider: LanguageModel, request: LanguageModelV3CallOptions): Promise<void> {
    const { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, name } = this.#model;
    const { signal } = this.#live;
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(), timeoutSeconds * SECOND);
    const abortSignal = signal ? AbortSignal.any([signal, stop.signal]) : stop.signal;
    try {
      abortSignal.throwIfAborted();
      // The attempt ends as soon as the signal aborts, because a model object may ignore the signal and keep the caller
      // waiting.
      await new Promise((resolve, reject) => {
        abortSignal.addEventListener('abort', () => reject(abortSignal.reason), { once: true });
        this.#receive(provider, { ...request, abortSignal }, timer).then(resolve, reject);
      });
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

  async #receive(provider: LanguageModel, options: LanguageModelV3CallOptions, timer: NodeJS.Timeout): Promise<void> {
    const { reply } = this;
    if (!this.#live.onText) {
      const { content, usage, finishReason } = await provider.doGenerate(options);
      options.abortSignal?.throwIfAborted();
      for (const part of content) reply.add(part);
      return reply.add({ type: 'finish', usage, finishReason });
    }
    for await (const part of (await provider.doStream(options)).stream) {
      options.abortSignal?.throwIfAborted();
      timer.refresh();
      reply.add(part);
    }
  }
}
