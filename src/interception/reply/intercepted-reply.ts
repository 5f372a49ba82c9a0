import { parseJsonOrNothing, parseSpans, type Span, spliced } from '../../base/index.ts';
import { endCallSpan, usageOf } from '../../context/index.ts';
import type { Protocol } from '../protocols/protocol.ts';
import { type ReplyEvent, ReplyReader } from './reply-reader.ts';
import type { Review } from './review.ts';

/**
 * The reply to one admitted request. A surface hands it what the provider sends, and passes on what it gives back. The
 * end of a reply is given back only once the reply is on the ledger, so a client never holds one that has no record.
 */
export class InterceptedReply<Carried> {
  readonly #protocol: Protocol;
  readonly #review: Review;
  readonly #span: Span;
  readonly #hideKeys: (problem: string) => string;
  #reader: ReplyReader<Carried> | ReplyReader<string> | undefined;
  #recorded: Promise<void> | undefined;

  /** `hideKeys` takes the provider's key out of an error that quotes it. */
  constructor(protocol: Protocol, review: Review, span: Span, hideKeys: (problem: string) => string) {
    this.#protocol = protocol;
    this.#review = review;
    this.#span = span;
    this.#hideKeys = hideKeys;
  }

  /** Whether the provider has said all that a client needs, although the stream has not ended. */
  get isFinished(): boolean {
    return this.#reader?.facts.isFinished === true;
  }

  get stoppedCalls(): number {
    return this.#review.stoppedCalls;
  }

  /** Reviews and records a reply that came in one piece. `failure` is the status, if that says that the call failed. */
  async whole(json: string, failure?: string): Promise<string> {
    const reader = new ReplyReader<string>(this.#protocol, this.#review);
    this.#reader = reader;
    // Without `alt=sse`, Gemini sends the events of a stream as one list.
    const isList = json.trimStart().startsWith('[') && parseJsonOrNothing(json) !== undefined;
    const places = isList ? (parseSpans(json).items ?? []) : [{ start: 0, end: json.length }];
    const passed: string[] = [];
    for (const data of places.map(({ start, end }) => json.slice(start, end)))
      passed.push(...(await reader.take({ data, original: data, rewrite: String })));
    passed.push(...(await reader.end()));
    const { problem } = reader.facts;
    await this.#record(failure === undefined ? problem : `${failure} ${problem ?? ''}`.trim());
    return spliced(
      json,
      places.map(({ start, end }, at) => ({ start, end, text: passed[at] ?? '' })),
    );
  }

  /** Gives what can be passed on of a stream now. */
  async take(event: ReplyEvent<Carried>): Promise<Carried[]> {
    const reader = this.#streamReader();
    const passed = await reader.take(event);
    return reader.facts.isLast || reader.facts.problem ? [...passed, ...(await this.end())] : passed;
  }

  /** Records a stream that has ended, and gives what was still held back. */
  async end(): Promise<Carried[]> {
    const reader = this.#streamReader();
    const rest = await reader.end();
    const { problem, isFinished } = reader.facts;
    await this.#record(problem ?? (isFinished ? undefined : 'The stream ended before the reply did'));
    return rest;
  }

  /** Records as much as came of a reply that broke off. */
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
    const reply = this.#reader ?? { text: '', calls: [], facts: {} };
    const ending = status ?? (problem === undefined ? 'answered' : 'failed');
    endCallSpan(this.#span, { status: ending, usage: usageOf(reply.facts) });
    this.#recorded = this.#review.conclude(reply, ending, problem && this.#hideKeys(problem));
    return this.#recorded;
  }
}
