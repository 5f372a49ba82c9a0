import { applySplices, parseSpans, type TraceSpan, tryParseJson } from '../../base/index.ts';
import { endCallSpan, usageOf } from '../../context/index.ts';
import type { ProviderProtocol } from '../protocols/protocol.ts';
import { type ReplyEvent, ReplyReader } from './reply-reader.ts';
import type { ReplyReview } from './review.ts';

/**
 * The reply to one admitted request. A surface feeds in what the provider sends, and forwards what the methods return.
 * The end of a reply is returned only after the reply is on the ledger, so a client never has a complete reply that was
 * not recorded.
 */
export class InterceptedReply<Carried> {
  readonly #protocol: ProviderProtocol;
  readonly #review: ReplyReview;
  readonly #span: TraceSpan;
  readonly #hideKeys: (problem: string) => string;
  #reader: ReplyReader<Carried> | ReplyReader<string> | undefined;
  #recorded: Promise<void> | undefined;
  #hasFailed = false;

  /** `hideKeys` removes the provider's API key from an error that quotes it. */
  constructor(protocol: ProviderProtocol, review: ReplyReview, span: TraceSpan, hideKeys: (problem: string) => string) {
    this.#protocol = protocol;
    this.#review = review;
    this.#span = span;
    this.#hideKeys = hideKeys;
  }

  /** Whether the provider has sent everything that a client needs, even if the stream is still open. */
  get isFinished(): boolean {
    return this.#reader?.metadata.isFinished === true;
  }

  /** Whether the call has been recorded as failed. A provider can report a failure under status 200. */
  get hasFailed(): boolean {
    return this.#hasFailed;
  }

  get stoppedCalls(): number {
    return this.#review.stoppedCalls;
  }

  /** Reviews and records a non-streamed reply. `failure` is the HTTP status, if that status is an error. */
  async whole(json: string, failure?: string): Promise<string> {
    const reader = new ReplyReader<string>(this.#protocol, this.#review);
    this.#reader = reader;
    // A JSON array is read as a list of events, because Gemini sends a stream in that form without `alt=sse`.
    const isList = json.trimStart().startsWith('[') && tryParseJson(json) !== undefined;
    const places = isList ? (parseSpans(json).items ?? []) : [{ start: 0, end: json.length }];
    const passed: string[] = [];
    for (const data of places.map(({ start, end }) => json.slice(start, end)))
      passed.push(...(await reader.take({ data, original: data, rewrite: String })));
    passed.push(...(await reader.end()));
    const { problem } = reader.metadata;
    await this.#record(failure === undefined ? problem : `${failure} ${problem ?? ''}`.trim());
    return applySplices(
      json,
      places.map(({ start, end }, at) => ({ start, end, text: passed[at] ?? '' })),
    );
  }

  /** Reads one stream event, and returns the events that can be forwarded now. */
  async take(event: ReplyEvent<Carried>): Promise<Carried[]> {
    const reader = this.#streamReader();
    const passed = await reader.take(event);
    return reader.metadata.isLast || reader.metadata.problem ? [...passed, ...(await this.end())] : passed;
  }

  /** Records a stream that has ended, and returns the events that were still held back. */
  async end(): Promise<Carried[]> {
    const reader = this.#streamReader();
    const rest = await reader.end();
    const { problem, isFinished } = reader.metadata;
    await this.#record(problem ?? (isFinished ? undefined : 'The stream ended before the reply did'));
    return rest;
  }

  /** Records the part of an interrupted reply that has arrived. */
  fail(problem: string): Promise<void> {
    return this.#record(problem);
  }

  cancel(problem?: string): Promise<void> {
    return this.#record(problem, 'cancelled');
  }

  #streamReader(): ReplyReader<Carried> {
    this.#reader ??= new ReplyReader<Carried>(this.#protocol, this.#review);
    return this.#reader as ReplyReader<Carried>;
  }

  #record(problem: string | undefined, status?: 'cancelled'): Promise<void> {
    if (this.#recorded) return this.#recorded;
    const reply = this.#reader ?? { text: '', calls: [], metadata: {} };
    const ending = status ?? (problem === undefined ? 'answered' : 'failed');
    this.#hasFailed = ending === 'failed';
    endCallSpan(this.#span, { status: ending, usage: usageOf(reply.metadata) });
    this.#recorded = this.#review.recordReply(reply, ending, problem && this.#hideKeys(problem));
    return this.#recorded;
  }
}
