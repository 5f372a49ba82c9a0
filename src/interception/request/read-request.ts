import { isUtf8 } from 'node:buffer';
import { Lru, once, sum, tryParseJson } from '../../base/index.ts';
import { type InspectedCall, inspectCall, RESTRICTED_CALL } from '../inspect-call.ts';
import type { InterceptionPolicy } from '../policy.ts';
import { type ProviderRoute, type ProviderThread, type ProviderToolCall, stringOf } from '../protocols/protocol.ts';
import { type RecordingOptions, type RequestTurn, settingTurnOf } from '../records/turn.ts';
import { type HeldSecret, KnownSecrets } from '../secrets/known-secrets.ts';
import { HistoryState, HistoryStateCache } from './history-state.ts';
import { folderAfter, type PieceResult, parsePiece, readPiece, stepsIn, type ToolStep } from './read-piece.ts';
import { type KeyedPiece, RecentRequests } from './recent-requests.ts';
import { notJson } from './split-request.ts';
import type { ReadRequest } from './types.ts';
import { withItemsFirst } from './write-request.ts';

/** Looks up stored tool calls that a request answers without repeating them. */
export interface EarlierCalls {
  /**
   * Returns the calls of the latest replies. A call that Docket stopped in the last reply has its notice in `stopped`.
   */
  latest(thread: ProviderThread): Promise<(ProviderToolCall & { stopped?: string | undefined })[]>;
  restrictedAmong(ids: readonly string[]): Promise<string[]>;
}

export interface RequestContext {
  route: ProviderRoute;
  policy: InterceptionPolicy;
  recording: RecordingOptions;
  earlierCalls: EarlierCalls;
  restoredInto(file: string): readonly HeldSecret[];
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
  readonly #histories = new HistoryStateCache();
  readonly #steps = new Lru<ToolStep[]>(CACHED_STEP_BYTES);
  readonly #readings = new Lru<PieceResult>(CACHED_BYTES);
  readonly #parameters = new Lru<RequestTurn>(CACHED_PARAMETER_BYTES);

  async read(given: Buffer, context: RequestContext): Promise<ReadRequest> {
    if (!isUtf8(given)) throw notJson();
    const { route, policy, recording, earlierCalls } = context;
    const { protocol, history = protocol.history } = route;
    const split = (bytes: Buffer) =>
      this.#recent.split(bytes, history, `${protocol.name} ${recording.profileServices.name}`);
    let [body, pieces] = [given, split(given)];
    const field = (name: string): unknown =>
      tryParseJson(pieces.findLast((piece) => piece.field === name && !piece.isItem)?.bytes.toString() ?? '');

    const { storedHistory } = protocol;
    const thread = route.conversation ? { conversation: route.conversation } : storedHistory?.threadOf(field);
    const latest = thread && isContinued(thread) ? await earlierCalls.latest(thread) : [];
    // Each stopped call gets its notice as a result. The provider still stores the call, and rejects the request unless
    // it is answered.
    const results = latest.flatMap((call) =>
      call.stopped && !route.history ? [storedHistory?.resultItem(call, call.stopped)] : [],
    );
    if (results.length > 0) {
      body = withItemsFirst(given, history, results);
      pieces = split(body);
    }
    const earlier = new Map<string, InspectedCall>();
    for (const call of latest.filter(({ stopped }) => !stopped)) {
      const known = await inspectCall(policy, call);
      earlier.set(call.id, { ...known, isSearch: known.isSearch || recording.metadataOnly });
    }

    const { readings, known, openRestrictedCalls } =
      (thread ? undefined : await this.#readNewItems(pieces, context)) ??
      (await this.#readPieces(pieces, new HistoryState(), context, thread, earlier));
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
    const withFindings = readings.filter(
      (one) => one.secrets.length + one.withheld.length + one.unscanned + one.binaries > 0,
    );
    return {
      body,
      pieces: maskedPieces,
      known,
      thread,
      openRestrictedCalls,
      model: route.model ?? stringOf(field('model')),
      unreviewableSetting: protocol.unreviewableSetting?.(field),
      turns,
      secrets: withFindings.flatMap(({ secrets }) => secrets),
      withheld: withFindings.flatMap(({ withheld }) => withheld),
      unscanned: sum(withFindings, (reading) => reading.unscanned),
      binaries: sum(withFindings, (reading) => reading.binaries),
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
    const settings = await this.#readPieces(others, new HistoryState(), context);
    if (settings.hasSteps) return undefined;
    const state = this.#histories.take(items);
    const { readings, known } = await this.#readPieces(items.slice(state.keys.length), state, context);
    let [item, other] = [0, 0];
    const inOrder = pieces.map(({ isItem }) => (isItem ? readings[item++] : settings.readings[other++]) as PieceResult);
    this.#histories.keep(items, state);
    return { readings: inOrder, known, openRestrictedCalls: [] };
  }

  /** Reads pieces that continue `state`, and adds them to it. */
  async #readPieces(
    pieces: readonly KeyedPiece[],
    state: HistoryState,
    { route, policy, recording, earlierCalls, restoredInto }: RequestContext,
    thread?: ProviderThread,
    earlier: ReadonlyMap<string, InspectedCall> = new Map(),
  ) {
    const { protocol, history: historyField = protocol.history } = route;
    const outlines = [];
    for (const piece of pieces) {
      const { folder } = state;
      const parsed = once(() => parsePiece(piece.bytes.toString(), piece, protocol));
      let steps = this.#steps.get(piece.key + folder);
      if (!steps) {
        steps = await stepsIn(parsed(), policy, folder);
        this.#steps.set(piece.key + folder, steps, BYTES_PER_ENTRY * (steps.length + 1));
      }
      outlines.push({ piece, parsed, steps });
      state.folder = folderAfter(steps, folder);
    }

    const allSteps = outlines.flatMap(({ steps }) => steps);
    const idsOf = (isCall: boolean) =>
      new Set(allSteps.flatMap((step) => ('call' in step === isCall ? (step.id ?? []) : [])));
    const [called, answered] = [idsOf(true), idsOf(false)];
    const unknownCallIds = thread ? [...answered].filter((id) => !called.has(id) && !earlier.get(id)?.withheld) : [];
    const { calls: history, known, readings } = state;
    for (const [id, call] of earlier) history.add(id, call);
    if (earlier.size > 0) history.endReply();
    for (const id of unknownCallIds.length > 0 ? await earlierCalls.restrictedAmong(unknownCallIds) : [])
      history.add(id, { ...RESTRICTED_CALL, name: earlier.get(id)?.name ?? RESTRICTED_CALL.name });

    for (const { piece, parsed, steps } of outlines) {
      const calls = steps.map((step) => ('call' in step ? history.add(step.id, step.call) : history.answer(step)));
      // Only history items use the secrets found in earlier items, so that a new turn never changes what came before.
      const secrets = piece.isItem ? known : new KnownSecrets();
      const key = piece.key + secrets.digest + calls.map((call) => cacheKeyOf(call, thread)).join('\n');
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
      state.keys.push(piece.key);
      state.bytes += piece.bytes.length + BYTES_PER_ENTRY;
    }
    const openRestrictedCalls = allSteps.flatMap((step) =>
      'call' in step && step.call.withheld && step.id !== undefined && !answered.has(step.id) ? step.id : [],
    );
    return { readings, known, openRestrictedCalls, hasSteps: allSteps.length > 0 };
  }

  /**
   * Records all fields that are not messages as one text. Signed fields and images are left out, as they are in
   * messages.
   */
  #parametersOf(pieces: readonly KeyedPiece[], readings: readonly PieceResult[], context: RequestContext): RequestTurn {
    const { route, recording, policy } = context;
    const { protocol, history = protocol.history } = route;
    const isLeftOut = (field: string) =>
      field === '' || field === history || protocol.signedFields.has(field) || protocol.imageFields?.has(field);
    const text = pieces
      .map(({ field, bytes }, at) =>
        isLeftOut(field) || readings[at]?.turns.length
          ? ''
          : `${JSON.stringify(field)}: ${readings[at]?.masked ?? bytes}`,
      )
      .filter(Boolean)
      .join('\n');
    const key = `${recording.profileServices.name}\n${text}`;
    return (
      this.#parameters.get(key) ??
      this.#parameters.set(
        key,
        settingTurnOf(recording, 'parameters', policy.redact(text).text),
        key.length + BYTES_PER_ENTRY,
      )
    );
  }
}

/** Builds a cache key from everything about a call that affects how its result is read. */
const cacheKeyOf = (call: InspectedCall | undefined, thread: ProviderThread | undefined): string =>
  call
    ? `${call.name} ${call.withheld?.reason} ${call.withheld?.path} ${call.isSearch} ${call.folder} ${call.reads} ${call.writes}`
    : String(thread !== undefined);

/** Returns the empty request that observe mode records in place of one that could not be read. */
export const unreadableRequest = (recording: RecordingOptions): ReadRequest => ({
  body: Buffer.alloc(0),
  pieces: [],
  turns: [settingTurnOf(recording, 'parameters', '')],
  secrets: [],
  known: new KnownSecrets(),
  withheld: [],
  unscanned: 1,
  binaries: 0,
  openRestrictedCalls: [],
  thread: undefined,
  unreviewableSetting: undefined,
  model: undefined,
});
