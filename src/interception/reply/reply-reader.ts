import {
  applySplices,
  isRecord,
  type JsonNode,
  memberOf,
  once,
  parseSpans,
  replaceString,
  type Splice,
  tryParseJson,
} from '../../base/index.ts';
import type {
  FieldPath,
  ProviderProtocol,
  ProviderToolCall,
  ReplyElement,
  ReplyMetadata,
  StoppedCalls,
} from '../protocols/protocol.ts';

/** One event of a reply. `Carried` is the form in which the surface transports events. */
export interface ReplyEvent<Carried> {
  /** The event's JSON, or an empty string for a keep-alive event. */
  data: string;
  original: Carried;
  /** Returns a copy of this event with different JSON. */
  rewrite(data: string): Carried;
}

/** The arguments that the client gets, or the notice that it gets in place of the call. */
export type CallReview = { arguments: string; notice?: undefined } | { notice: string };

/** Decides how a reply is changed before it reaches the client. */
export interface Reviewer {
  /** Whether a call may be changed or stopped, and so has to wait until it is complete. */
  holdsCalls: boolean;
  holdsText(text: string): boolean;
  /** Reviews one call, with the arguments as the model wrote them. It is called once per call. */
  reviewCall(call: ProviderToolCall): Promise<CallReview>;
  reviewText(text: string): Promise<string>;
}

interface Queued<Carried> {
  event: ReplyEvent<Carried>;
  nodeAt(path: FieldPath): JsonNode | undefined;
  splices: Splice[];
  /** The calls that the event mentions, by lane name. They are kept here because a later call may reuse the name. */
  calls: Map<string, Lane<Carried>>;
}

/** One text or tool call that arrives in fragments over several events. */
interface Lane<Carried> {
  call?: ProviderToolCall;
  openedBy?: Queued<Carried>;
  review?: CallReview | undefined;
  /** The fragments that have not been forwarded yet. */
  waiting: { queued: Queued<Carried>; path: FieldPath; text: string }[];
}

const PING = /^\{"type": ?"ping"\}$/;

/**
 * Reads a reply event by event. Events are queued in order while a text or call in them may still change. If it does
 * change, the first event carries the whole new text and the others carry none. Events are added or removed only when a
 * call is stopped.
 */
export class ReplyReader<Carried> {
  readonly metadata: ReplyMetadata = {};
  #streamed = '';
  #whole: string[] = [];
  readonly #protocol: ProviderProtocol;
  readonly #reviewer: Reviewer;
  readonly #lanes = new Map<string, Lane<Carried>>();
  readonly #calls: Lane<Carried>[] = [];
  #queue: Queued<Carried>[] = [];

  constructor(protocol: ProviderProtocol, reviewer: Reviewer) {
    this.#protocol = protocol;
    this.#reviewer = reviewer;
  }

  /** The text and the calls as the model wrote them. */
  get text(): string {
    return this.#streamed || this.#whole.join('');
  }

  get calls(): ProviderToolCall[] {
    return this.#calls.flatMap(({ call }) => call ?? []);
  }

  /**
   * Returns the events that can be forwarded now. The events that complete a reply are held until `end`, so that the
   * reply is recorded first.
   */
  async take(event: ReplyEvent<Carried>): Promise<Carried[]> {
    if (this.#queue.length > 0 && (event.data === '' || PING.test(event.data))) return [event.original];
    if (event.data === '[DONE]') this.metadata.isLast = true;
    this.#queue.push(await this.#read(event));
    const isUnsettled = ({ waiting, call, review }: Lane<Carried>) =>
      waiting.length > 0 || (call !== undefined && !review && this.#reviewer.holdsCalls);
    const { isFinished, isLast, problem } = this.metadata;
    return isFinished || isLast || problem || [...this.#lanes.values()].some(isUnsettled) ? [] : this.#release();
  }

  async end(): Promise<Carried[]> {
    await this.#close();
    return this.#release();
  }

  #release(): Carried[] {
    const hasStops = this.#calls.some(({ review }) => review?.notice);
    return this.#queue.splice(0).flatMap((queued) => {
      const { event, splices } = queued;
      const json = applySplices(event.data, splices);
      return (hasStops ? this.#withoutStopped(json, queued) : [json]).map((data) =>
        data === event.data ? event.original : event.rewrite(data),
      );
    });
  }

  #withoutStopped(json: string, queued: Queued<Carried>): string[] {
    const data = tryParseJson(json);
    if (!isRecord(data)) return [json];
    const laneNamed = (name: string) => queued.calls.get(name) ?? this.#lanes.get(name);
    const stopped = this.#calls.filter(({ review }) => review?.notice);
    const stops: StoppedCalls = {
      noticeFor: (name) => laneNamed(name)?.review?.notice,
      opens: (name) => laneNamed(name)?.openedBy === queued,
      countBefore: (name) => {
        const own = laneNamed(name);
        const at = own ? this.#calls.indexOf(own) : -1;
        return stopped.filter((lane) => this.#calls.indexOf(lane) < at).length;
      },
      allCallsStopped: stopped.length === this.#calls.length,
    };
    const before = JSON.stringify(data);
    const events = this.#protocol.withoutStoppedCalls(data, stops).map((event) => JSON.stringify(event));
    return events.map((after) => (after === before ? json : after));
  }

  async #read(event: ReplyEvent<Carried>): Promise<Queued<Carried>> {
    const data = tryParseJson(event.data);
    const root = once(() => parseSpans(event.data));
    const queued: Queued<Carried> = {
      event,
      nodeAt: (path) => path.reduce<JsonNode | undefined>(memberOf, root()),
      splices: [],
      calls: new Map(),
    };
    const valueAt = (path: FieldPath): unknown => path.reduce((inner: unknown, key) => Object(inner)[key], data);
    const whole: string[] = [];
    for (const element of isRecord(data) ? this.#protocol.elementsIn(data) : []) {
      const value = 'path' in element ? valueAt(element.path) : undefined;
      if (element.kind === 'metadata') this.#mergeMetadata(element);
      else if (element.kind === 'close') await this.#close(element.lane);
      else if (element.kind === 'call') await this.#open(element, queued);
      else if (element.kind === 'whole-call') await this.#takeWholeCall(element, value, queued);
      else if (typeof value !== 'string' || value === '') continue;
      else if (element.kind !== 'whole-text') await this.#takePiece(element, value, queued);
      else {
        whole.push(value);
        this.#change(queued, element.path, value, await this.#reviewer.reviewText(value));
      }
    }
    if (whole.length > 0) this.#whole = whole;
    return queued;
  }

  #mergeMetadata(metadata: ReplyMetadata): void {
    const before = { ...this.metadata };
    const given = Object.entries(metadata).filter(([, fact]) => fact !== undefined && fact !== null && fact !== false);
    Object.assign(this.metadata, Object.fromEntries(given));
    // Keep the highest count, because a later event may leave out the tokens that came from a cache.
    for (const count of ['input', 'cached', 'cacheWrite'] as const)
      if (Number(before[count]) > Number(metadata[count])) this.metadata[count] = before[count];
  }

  #change(queued: Queued<Carried>, path: FieldPath, old: string, text: string): void {
    const node = text === old ? undefined : queued.nodeAt(path);
    if (node)
      queued.splices.push(
        ...(node.text === undefined ? [{ start: node.start, end: node.end, text }] : replaceString(node, text)),
      );
  }

  async #open(
    { lane: name, id = '', name: tool = '', isNew }: { lane: string; id?: string; name?: string; isNew?: boolean },
    queued: Queued<Carried>,
  ): Promise<Lane<Carried>> {
    let lane = this.#lanes.get(name);
    // A fragment continues the lane's call unless it clearly starts another. Some servers repeat a call's name in every
    // fragment, some send it late, and some give every call the same index.
    if (lane?.call && !isNew && (id === '' || id === lane.call.id || tool === '' || lane.call.name === '')) {
      lane.call.id ||= id;
      lane.call.name ||= tool;
    } else {
      if (lane) await this.#reviewLane(lane);
      lane = { call: { id, name: tool, arguments: '' }, openedBy: queued, waiting: [] };
      this.#calls.push(lane);
      this.#lanes.set(name, lane);
    }
    queued.calls.set(name, lane);
    return lane;
  }

  async #takePiece(
    { kind, lane: name, path }: Extract<ReplyElement, { kind: 'text' | 'arguments' }>,
    text: string,
    queued: Queued<Carried>,
  ): Promise<void> {
    const lane = this.#lanes.get(name) ?? { waiting: [] };
    if (kind === 'arguments') {
      if (!lane.call) return;
      queued.calls.set(name, lane);
      lane.call.arguments += text;
      // A fragment that arrives after the call's end means that the call has to be reviewed again.
      if (!lane.review?.notice) lane.review = undefined;
      if (this.#reviewer.holdsCalls) lane.waiting.push({ queued, path, text });
      return;
    }
    this.#streamed += text;
    this.#lanes.set(name, lane);
    lane.waiting.push({ queued, path, text });
    if (!this.#reviewer.holdsText(lane.waiting.map((piece) => piece.text).join(''))) await this.#reviewLane(lane);
  }

  async #takeWholeCall(
    element: Extract<ReplyElement, { kind: 'whole-call' }>,
    value: unknown,
    queued: Queued<Carried>,
  ): Promise<void> {
    const node = typeof value === 'string' ? undefined : queued.nodeAt(element.path);
    const json = typeof value === 'string' ? value : node ? queued.event.data.slice(node.start, node.end) : '';
    // A lane that this event already uses is not reused, because some servers give two calls in one event the same id.
    const isSame = (lane: Lane<Carried>) => lane.call?.id === element.id && ![...queued.calls.values()].includes(lane);
    const lane = (element.id && !element.isNew && this.#calls.find(isSame)) || (await this.#open(element, queued));
    queued.calls.set(element.lane, lane);
    if (lane.call && lane.call.arguments !== json && !lane.review?.notice) {
      lane.call.arguments = json;
      lane.review = undefined;
    }
    await this.#reviewLane(lane);
    if (lane.review && lane.review.notice === undefined)
      this.#change(queued, element.path, json, lane.review.arguments);
  }

  /** Reviews the named lane and the lanes nested under its name, or all lanes if no name is given. */
  async #close(name?: string): Promise<void> {
    for (const [other, lane] of this.#lanes)
      if (name === undefined || other === name || other.startsWith(`${name} `)) await this.#reviewLane(lane);
  }

  async #reviewLane(lane: Lane<Carried>): Promise<void> {
    const pieces = lane.waiting.splice(0);
    const old = pieces.map(({ text }) => text).join('');
    let text = old;
    if (lane.call) {
      lane.review ??= await this.#reviewer.reviewCall(lane.call);
      if (lane.review.notice === undefined && old === lane.call.arguments) text = lane.review.arguments;
    } else if (old !== '') text = await this.#reviewer.reviewText(old);
    if (text !== old)
      for (const [at, piece] of pieces.entries())
        this.#change(piece.queued, piece.path, piece.text, at === 0 ? text : '');
  }
}
