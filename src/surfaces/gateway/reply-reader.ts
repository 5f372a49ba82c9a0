import {
  isRecord,
  type JsonNode,
  memberOf,
  once,
  parseJsonOrNothing,
  parseSpans,
  respell,
  type Splice,
  spliced,
} from '../../base/index.ts';
import type { Dialect, Path, Spot } from './dialects.ts';
import { type RawEvent, withData } from './events.ts';

export interface ReplyCall {
  id: string;
  name: string;
  /** As the model wrote them. */
  arguments: string;
}

/** What may change a reply on its way. */
export interface Reviewer {
  holdsCall(name: string): boolean;
  holdsText(text: string): boolean;
  /** Gives the arguments that the client gets, or throws to stop the reply. It is asked once for each call. */
  reviewCall(call: ReplyCall): Promise<string>;
  reviewText(text: string): Promise<string>;
}

interface Queued {
  event: RawEvent;
  nodeAt(path: Path): JsonNode | undefined;
  splices: Splice[];
}

interface Lane {
  call?: ReplyCall;
  /** The arguments that the client gets, once they are settled. */
  settled?: string;
  /** The pieces that have not been passed on. */
  waiting: { queued: Queued; path: Path; text: string }[];
}

/**
 * Follows a reply, whole or as events. Events wait in order while a text or a call in them may still change; then the
 * first of them carries the whole new text, and the rest none. So no event is added, dropped or moved.
 */
export class ReplyReader {
  readonly calls: ReplyCall[] = [];
  readonly facts: Omit<Extract<Spot, { kind: 'facts' }>, 'kind'> = {};
  #streamed = '';
  #whole: string[] = [];
  readonly #dialect: Dialect;
  readonly #reviewer: Reviewer;
  readonly #lanes = new Map<string, Lane>();
  #queue: Queued[] = [];

  constructor(dialect: Dialect, reviewer: Reviewer) {
    this.#dialect = dialect;
    this.#reviewer = reviewer;
  }

  get text(): string {
    return this.#streamed || this.#whole.join('');
  }

  async whole(json: string): Promise<string> {
    const { splices } = await this.#read({ raw: json, data: json });
    return spliced(json, splices);
  }

  /** Gives what can be passed on now. */
  async event(event: RawEvent): Promise<string> {
    // It keeps the connection alive while the rest waits.
    if (this.#queue.length > 0 && (event.data === '' || /^\{"type": ?"ping"\}$/.test(event.data))) return event.raw;
    if (event.data === '[DONE]') await this.#close();
    this.#queue.push(await this.#read(event));
    return this.#release();
  }

  async end(): Promise<string> {
    await this.#close();
    return this.#release();
  }

  #release(): string {
    for (const { waiting, call, settled } of this.#lanes.values()) {
      if (waiting.length > 0 || (call && settled === undefined && this.#reviewer.holdsCall(call.name))) return '';
    }
    return this.#queue
      .splice(0)
      .map(({ event, splices }) => (splices.length > 0 ? withData(event, spliced(event.data, splices)) : event.raw))
      .join('');
  }

  async #read(event: RawEvent): Promise<Queued> {
    const data = parseJsonOrNothing(event.data);
    const root = once(() => parseSpans(event.data));
    const queued: Queued = {
      event,
      nodeAt: (path) => path.reduce<JsonNode | undefined>(memberOf, root()),
      splices: [],
    };
    const valueAt = (path: Path): unknown => path.reduce((inner: unknown, key) => Object(inner)[key], data);
    const whole: string[] = [];
    for (const spot of isRecord(data) ? this.#dialect.spotsIn(data) : []) {
      const value = 'path' in spot ? valueAt(spot.path) : undefined;
      if (spot.kind === 'facts') this.#note(spot);
      else if (spot.kind === 'close') await this.#close(spot.lane);
      else if (spot.kind === 'call') await this.#open(spot.lane, spot.id, spot.name);
      else if (spot.kind === 'whole-call') await this.#takeWholeCall(spot, value, queued);
      else if (typeof value !== 'string' || value === '') continue;
      else if (spot.kind !== 'whole-text') await this.#takePiece(spot, value, queued);
      else {
        whole.push(value);
        this.#change(queued, spot.path, value, await this.#reviewer.reviewText(value));
      }
    }
    if (whole.length > 0) this.#whole = whole;
    return queued;
  }

  #note(facts: Extract<Spot, { kind: 'facts' }>): void {
    const { input } = this.facts;
    const given = Object.entries(facts).filter(([, fact]) => fact !== undefined && fact !== null && fact !== false);
    Object.assign(this.facts, Object.fromEntries(given));
    // Counts only grow. A later one may leave out the tokens that came from a cache.
    if (Number(input) > Number(facts.input)) this.facts.input = input;
  }

  #change(queued: Queued, path: Path, old: string, text: string): void {
    const node = text === old ? undefined : queued.nodeAt(path);
    if (node)
      queued.splices.push(
        ...(node.text === undefined ? [{ start: node.start, end: node.end, text }] : respell(node, text)),
      );
  }

  async #open(name: string, id: string, tool: string): Promise<Lane> {
    const known = this.#lanes.get(name);
    // Some servers repeat a call's name in every piece, some give it late, and some give every call the same index.
    if (known?.call && (id === '' || id === known.call.id || tool === '' || known.call.name === '')) {
      known.call.id ||= id;
      known.call.name ||= tool;
      return known;
    }
    if (known) await this.#settle(known);
    const lane = { call: { id, name: tool, arguments: '' }, waiting: [] };
    this.calls.push(lane.call);
    this.#lanes.set(name, lane);
    return lane;
  }

  async #takePiece(
    { kind, lane: name, path }: Extract<Spot, { kind: 'text' | 'arguments' }>,
    text: string,
    queued: Queued,
  ): Promise<void> {
    const lane = this.#lanes.get(name) ?? { waiting: [] };
    if (kind === 'arguments') {
      if (!lane.call) return;
      lane.call.arguments += text;
      // More after the end means that it has to be reviewed again.
      lane.settled = undefined;
      if (this.#reviewer.holdsCall(lane.call.name)) lane.waiting.push({ queued, path, text });
      return;
    }
    this.#streamed += text;
    this.#lanes.set(name, lane);
    lane.waiting.push({ queued, path, text });
    if (!this.#reviewer.holdsText(lane.waiting.map((piece) => piece.text).join(''))) await this.#settle(lane);
  }

  async #takeWholeCall(
    { lane: name, id = '', name: tool = '', path }: Extract<Spot, { kind: 'whole-call' }>,
    value: unknown,
    queued: Queued,
  ): Promise<void> {
    const node = typeof value === 'string' ? undefined : queued.nodeAt(path);
    const json = typeof value === 'string' ? value : node ? queued.event.data.slice(node.start, node.end) : '';
    const lane =
      [...this.#lanes.values()].find(({ call }) => id !== '' && call?.id === id) ??
      (await this.#open(name ?? id, id, tool));
    if (lane.call && lane.call.arguments !== json)
      Object.assign(lane, { settled: undefined, call: Object.assign(lane.call, { arguments: json }) });
    await this.#settle(lane);
    this.#change(queued, path, json, lane.settled ?? json);
  }

  /** A lane's name also stands for those that start with it. */
  async #close(name?: string): Promise<void> {
    for (const [other, lane] of this.#lanes)
      if (name === undefined || other === name || other.startsWith(`${name} `)) await this.#settle(lane);
  }

  async #settle(lane: Lane): Promise<void> {
    const old = lane.waiting.map(({ text }) => text).join('');
    if (lane.call) lane.settled ??= await this.#reviewer.reviewCall(lane.call);
    const text = lane.call
      ? old === lane.call.arguments
        ? (lane.settled ?? old)
        : old
      : await this.#reviewer.reviewText(old);
    const pieces = lane.waiting.splice(0);
    if (text !== old)
      for (const [at, piece] of pieces.entries())
        this.#change(piece.queued, piece.path, piece.text, at === 0 ? text : '');
  }
}
