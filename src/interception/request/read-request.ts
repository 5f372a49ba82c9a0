import { isUtf8 } from 'node:buffer';
import { Lru, once, parseJsonOrNothing, sum } from '../../base/index.ts';
import { BARRED_CALL, inspectCall, type KnownCall } from '../known-call.ts';
import type { Policy } from '../policy.ts';
import { type ProviderThread, type Route, stringOf, type ToolCall } from '../protocols/protocol.ts';
import { type Recording, settingOf, type Turn } from '../records/turn.ts';
import { type HeldSecret, KnownSecrets } from '../secrets/known-secrets.ts';
import type { Withheld } from '../withholding.ts';
import { folderAfter, parsePiece, type Reading, readPiece, type Step, stepsIn } from './read-piece.ts';
import { ReadHistories, ReadSoFar } from './read-so-far.ts';
import { type KeyedPiece, RecentRequests } from './recent-requests.ts';
import { notJson, type Piece } from './split-request.ts';
import { withItemsFirst } from './write-request.ts';

/** Looks up stored tool calls that a request answers without repeating them. */
export interface EarlierCalls {
  /**
   * Returns the calls of the latest replies. A call that Docket stopped in the last reply has its notice in `stopped`.
   */
  latest(thread: ProviderThread): Promise<(ToolCall & { stopped?: string | undefined })[]>;
  barredAmong(ids: readonly string[]): Promise<string[]>;
}

export interface RequestContext {
  route: Route;
  policy: Policy;
  recording: Recording;
  earlierCalls: EarlierCalls;
  restoredInto(file: string): readonly HeldSecret[];
}

export type ReadPiece = Piece & Pick<Reading, 'masked' | 'turns'> & Pick<KeyedPiece, 'key'>;

/** A request after it has been split into pieces, masked and converted to turns. */
export interface ReadRequest {
  /** The request that the pieces point into. */
  body: Buffer;
  pieces: ReadPiece[];
  turns: Turn[];
  secrets: HeldSecret[];
  known: KnownSecrets;
  withheld: Withheld[];
  unscanned: number;
  binaries: number;
  /**
   * The ids of the request's calls that read a restricted path and have no result yet. They matter only if the provider
   * stores the history.
   */
  openBarredCalls: string[];
  /** The stored history that the request refers to, if the provider stores one. */
  thread: ProviderThread | undefined;
  /** The name of a request setting that prevents Docket from reviewing the reply's tool calls, if any. */
  hidesReply: string | undefined;
  model: string | undefined;
}

const CACHED_BYTES = 32 * 1024 * 1024;
const CACHED_STEP_BYTES = 8 * 1024 * 1024;
const CACHED_PARAMETER_BYTES = 1024 * 1024;
const BYTES_PER_ENTRY = 500;

export const isContinued = (thread: ProviderThread | undefined): boolean =>
  (thread?.previousResponse ?? thread?.conversation) !== undefined;

/**
 * Reads and masks requests. Each piece is cached by its hash, because most of a conversation's request repeats the
 * previous one.
 */
export class RequestReader {
  readonly #recent = new RecentRequests();
  readonly #histories = new ReadHistories();
  readonly #steps = new Lru<Step[]>(CACHED_STEP_BYTES);
  readonly #readings = new Lru<Reading>(CACHED_BYTES);
  readonly #parameters = new Lru<Turn>(CACHED_PARAMETER_BYTES);

  async read(given: Buffer, context: RequestContext): Promise<ReadRequest> {
    if (!isUtf8(given)) throw notJson();
    const { route, policy, recording, earlierCalls } = context;
    const { protocol, history = protocol.history } = route;
    const split = (bytes: Buffer) => this.#recent.split(bytes, history, `${protocol.name} ${recording.kit.name}`);
    let [body, pieces] = [given, split(given)];
    const field = (name: string): unknown =>
      parseJsonOrNothing(pieces.findLast((piece) => piece.field === name && !piece.isItem)?.bytes.toString() ?? '');

    const { storedHistory } = protocol;
    const thread = route.conversation ? { conversation: route.conversation } : storedHistory?.threadOf(field);
    const latest = thread && isContinued(thread) ? await earlierCalls.latest(thread) : [];
    // The provider still holds a call that Docket stopped, and rejects the request unless that call gets a result.
    const results = latest.flatMap((call) =>
      call.stopped && !route.history ? [storedHistory?.resultItem(call, call.stopped)] : [],
    );
    if (results.length > 0) {
      body = withItemsFirst(given, history, results);
      pieces = split(body);
    }
    const earlier = new Map<string, KnownCall>();
    for (const call of latest.filter(({ stopped }) => !stopped)) {
      const known = await inspectCall(policy, call);
      earlier.set(call.id, { ...known, isSearch: known.isSearch || recording.metadataOnly });
    }

    const { readings, known, openBarredCalls } =
      (thread ? undefined : await this.#readNewItems(pieces, context)) ??
      (await this.#readPieces(pieces, new ReadSoFar(), context, thread, earlier));
    const maskedPieces = pieces.map(({ field, isItem, start, end, key }, at) => ({
      key,
      turns: readings[at]?.turns ?? [],
      field,
      isItem,
      start,
      end,
      masked: readings[at]?.masked,
    }));
    // Settings come first whatever the client's order, so that each request's parts start with those of the previous
    // request.
    const turns = [this.#parametersOf(pieces, readings, context)];
    for (const isHistory of [false, true])
      for (const piece of maskedPieces) if ((piece.field === history) === isHistory) turns.push(...piece.turns);
    const notable = readings.filter(
      (one) => one.secrets.length + one.withheld.length + one.unscanned + one.binaries > 0,
    );
    return {
      body,
      pieces: maskedPieces,
      known,
      thread,
      openBarredCalls,
      model: route.model ?? stringOf(field('model')),
      hidesReply: protocol.hidesReply?.(field),
      turns,
      secrets: notable.flatMap(({ secrets }) => secrets),
      withheld: notable.flatMap(({ withheld }) => withheld),
      unscanned: sum(notable, (reading) => reading.unscanned),
      binaries: sum(notable, (reading) => reading.binaries),
    };
  }

  /**
   * Reads only the items that the conversation's last request did not have. Returns undefined if the request has calls
   * or messages outside its list of items, because they affect how the items are read.
   */
  async #readNewItems(pieces: readonly KeyedPiece[], context: RequestContext) {
    const { protocol, history = protocol.history } = context.route;
    const [items, others] = [pieces.filter(({ isItem }) => isItem), pieces.filter(({ isItem }) => !isItem)];
    if (items.length === 0 || others.some(({ field }) => field === history)) return undefined;
    const settings = await this.#readPieces(others, new ReadSoFar(), context);
    if (settings.hasSteps) return undefined;
    const soFar = this.#histories.take(items);
    const { readings, known } = await this.#readPieces(items.slice(soFar.keys.length), soFar, context);
    let [item, other] = [0, 0];
    const inOrder = pieces.map(({ isItem }) => (isItem ? readings[item++] : settings.readings[other++]) as Reading);
    this.#histories.keep(items, soFar);
    return { readings: inOrder, known, openBarredCalls: [] };
  }

  /** Reads pieces that continue `state`, and adds them to it. */
  async #readPieces(
    pieces: readonly KeyedPiece[],
    soFar: ReadSoFar,
    { route, policy, recording, earlierCalls, restoredInto }: RequestContext,
    thread?: ProviderThread,
    earlier: ReadonlyMap<string, KnownCall> = new Map(),
  ) {
    const { protocol, history: historyField = protocol.history } = route;
    const outlines = [];
    for (const piece of pieces) {
      const { folder } = soFar;
      const parsed = once(() => parsePiece(piece.bytes.toString(), piece, protocol));
      let steps = this.#steps.get(piece.key + folder);
      if (!steps) {
        steps = await stepsIn(parsed(), policy, folder);
        this.#steps.set(piece.key + folder, steps, BYTES_PER_ENTRY * (steps.length + 1));
      }
      outlines.push({ piece, parsed, steps });
      soFar.folder = folderAfter(steps, folder);
    }

    const allSteps = outlines.flatMap(({ steps }) => steps);
    const idsOf = (isCall: boolean) =>
      new Set(allSteps.flatMap((step) => ('call' in step === isCall ? (step.id ?? []) : [])));
    const [called, answered] = [idsOf(true), idsOf(false)];
    const doubtful = thread ? [...answered].filter((id) => !called.has(id) && !earlier.get(id)?.withheld) : [];
    const { calls: history, known, readings } = soFar;
    for (const [id, call] of earlier) history.add(id, call);
    if (earlier.size > 0) history.endReply();
    for (const id of doubtful.length > 0 ? await earlierCalls.barredAmong(doubtful) : [])
      history.add(id, { ...BARRED_CALL, name: earlier.get(id)?.name ?? BARRED_CALL.name });

    for (const { piece, parsed, steps } of outlines) {
      const calls = steps.map((step) => ('call' in step ? history.add(step.id, step.call) : history.answer(step)));
      // Only history items use the secrets found in earlier items, so that a new turn never changes what came before.
      const secrets = piece.isItem ? known : new KnownSecrets();
      const key = piece.key + secrets.digest + calls.map((call) => summaryOf(call, thread)).join('\n');
      const holds = protocol.system.includes(piece.field)
        ? 'system'
        : piece.field === historyField
          ? 'history'
          : undefined;
      const context = { policy, recording, protocol, holds, steps, calls, secrets, restoredInto } as const;
      const reading =
        this.#readings.get(key) ??
        this.#readings.set(
          key,
          readPiece(parsed(), piece, { ...context, isContinued: thread !== undefined }),
          piece.bytes.length + BYTES_PER_ENTRY,
        );
      if (piece.isItem) for (const secret of reading.secrets) known.add(secret);
      if (reading.turns.some(({ message }) => message?.role === 'user') && steps.length === 0) history.endReply();
      readings.push(reading);
      soFar.keys.push(piece.key);
      soFar.bytes += piece.bytes.length + BYTES_PER_ENTRY;
    }
    const openBarredCalls = allSteps.flatMap((step) =>
      'call' in step && step.call.withheld && step.id !== undefined && !answered.has(step.id) ? step.id : [],
    );
    return { readings, known, openBarredCalls, hasSteps: allSteps.length > 0 };
  }

  /**
   * Records all fields that are not messages as one text. Signed fields and images are left out, as they are in
   * messages.
   */
  #parametersOf(pieces: readonly KeyedPiece[], readings: readonly Reading[], context: RequestContext): Turn {
    const { route, recording, policy } = context;
    const { protocol, history = protocol.history } = route;
    const isLeftOut = (field: string) =>
      field === '' || field === history || protocol.sealedFields.has(field) || protocol.imageFields?.has(field);
    const text = pieces
      .map(({ field, bytes }, at) =>
        isLeftOut(field) || readings[at]?.turns.length
          ? ''
          : `${JSON.stringify(field)}: ${readings[at]?.masked ?? bytes}`,
      )
      .filter(Boolean)
      .join('\n');
    const key = `${recording.kit.name}\n${text}`;
    return (
      this.#parameters.get(key) ??
      this.#parameters.set(
        key,
        settingOf(recording, 'parameters', policy.redact(text).text),
        key.length + BYTES_PER_ENTRY,
      )
    );
  }
}

/** Builds a cache key from everything about a call that affects how its result is read. */
const summaryOf = (call: KnownCall | undefined, thread: ProviderThread | undefined): string =>
  call
    ? `${call.name} ${call.withheld?.reason} ${call.withheld?.path} ${call.isSearch} ${call.folder} ${call.reads} ${call.writes}`
    : String(thread !== undefined);
