import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { Lru, parseJsonOrNothing, sum } from '../../base/index.ts';
import { type HeldSecret, KnownSecrets, type Said, settingOf, type Turn } from '../../models/index.ts';
import type { Dialect } from './dialects.ts';
import { BARRED_CALL, type KnownCall, knownCall } from './known-call.ts';
import { type Policy, type Reading, readPiece, summaryOf } from './read-piece.ts';
import { notJson, type Piece, splitRequest } from './split-request.ts';

/** What is known of calls that a request answers without repeating them. */
export interface EarlierCalls {
  latest(thread: ProviderThread): Promise<NonNullable<Said['toolCalls']>>;
  barredAmong(ids: readonly string[]): Promise<string[]>;
}

/** How a request points to a history that the provider keeps. */
export interface ProviderThread {
  previousResponse: string | undefined;
  conversation: string | undefined;
}

export interface ReadRequest {
  pieces: (Piece & Partial<Pick<Reading, 'masked'>>)[];
  turns: Turn[];
  calls: Map<string, KnownCall>;
  secrets: HeldSecret[];
  known: KnownSecrets;
  unscanned: number;
  binaries: number;
  withholds: boolean;
  /** The provider would send the reply later, past the gateway's review. */
  isBackground: boolean;
  thread: ProviderThread;
  /** Redacted. */
  model: string | undefined;
}

/** A request that was read lately. Comparing bytes with it is several times quicker than finding and hashing each item. */
interface Recent {
  /** The profile and the dialect. */
  scope: string;
  items: { bytes: Buffer; key: string }[];
}

const MOST_RECENT = 8;
/** A small request is hashed at once, and would only push a long conversation out. */
const SMALLEST_RECENT = 4096;
const LARGEST_RECENT = 8 * 1024 * 1024;
const CACHED_BYTES = 32 * 1024 * 1024;
const CACHED_PARAMETER_BYTES = 1024 * 1024;
const BYTES_PER_READING = 500;

/** Reads requests, and remembers each piece by its hash: nearly all of a conversation's request is the last one again. */
export class RequestReader {
  readonly #readings = new Lru<Reading>(CACHED_BYTES);
  readonly #parameters = new Lru<Turn>(CACHED_PARAMETER_BYTES);
  #recent: Recent[] = [];

  async read(bytes: Buffer, dialect: Dialect, policy: Policy, earlierCalls: EarlierCalls): Promise<ReadRequest> {
    if (!isUtf8(bytes)) throw notJson();
    const scope = `${dialect.history} ${dialect.system} ${policy.recording.kit.name}`;
    const knownKeys = new Map<number, string>();
    let alike = this.#recent.filter((recent) => recent.scope === scope);
    const pieces: ReadRequest['pieces'] = splitRequest(bytes, dialect.history, (start, index) => {
      const isHere = ({ bytes: old }: Recent['items'][number]) =>
        start + old.length <= bytes.length && old.compare(bytes, start, start + old.length) === 0;
      const others = alike.filter(({ items }) => items[index] && isHere(items[index]));
      const item = others[0]?.items[index];
      if (!item) return undefined;
      alike = others;
      knownKeys.set(start, item.key);
      return item.bytes.length;
    });
    const textOf = ({ start, end, masked }: (typeof pieces)[number]) => masked ?? bytes.toString('utf8', start, end);
    const parsed = (name: string): unknown => {
      const piece = pieces.findLast((one) => one.field === name && !one.isItem);
      return piece && parseJsonOrNothing(textOf(piece));
    };
    const field = (name: string) => stringOrNothing(parsed(name));
    const thread = {
      previousResponse: field('previous_response_id'),
      conversation: field('conversation') ?? stringOrNothing(Object(parsed('conversation')).id),
    };
    const isContinued = thread.previousResponse !== undefined || thread.conversation !== undefined;
    const earlier = new Map<string, KnownCall>();
    for (const call of isContinued ? await earlierCalls.latest(thread) : []) {
      const known = await knownCall(policy.bars, call);
      earlier.set(call.id, { ...known, isSearch: known.isSearch || policy.recording.metadataOnly });
    }

    const keyed = pieces.map((piece) => {
      const own = bytes.subarray(piece.start, piece.end);
      const key =
        knownKeys.get(piece.start) ?? `${hash('sha256', own, 'base64')}${piece.isItem} ${piece.field} ${scope}`;
      return { piece, bytes: own, key };
    });
    let result = await this.#readPieces(keyed, dialect, policy, earlier);
    const answered = result.readings.flatMap(({ answers }) => answers.map(([id]) => id));
    const repeated = new Set(result.readings.flatMap(({ calls }) => calls.map(([id]) => id)));
    const doubtful = answered.filter((id) => !repeated.has(id) && !earlier.get(id)?.withheld);
    const barred = doubtful.length > 0 ? await earlierCalls.barredAmong(doubtful) : [];
    for (const id of barred) earlier.set(id, { ...BARRED_CALL, name: earlier.get(id)?.name ?? BARRED_CALL.name });
    if (barred.length > 0) result = await this.#readPieces(keyed, dialect, policy, earlier);
    const { readings, calls, known } = result;

    if (bytes.length >= SMALLEST_RECENT && bytes.length <= LARGEST_RECENT) {
      const items = keyed.filter(({ piece }) => piece.isItem);
      const others = this.#recent.filter((recent) => knownKeys.size === 0 || recent !== alike[0]);
      this.#recent = [{ scope, items }, ...others].slice(0, MOST_RECENT);
    }

    // Settings come first whatever the client's order, so that each request's parts start with those of the last.
    const isSetting = (at: number) => pieces[at]?.field !== dialect.history;
    const parameters = pieces
      .filter((piece, at) => piece.field !== '' && isSetting(at) && readings[at]?.turns.length === 0)
      .map((piece) => `${JSON.stringify(piece.field)}: ${textOf(piece)}`);
    const turnsWhere = (wanted: boolean) =>
      readings.flatMap(({ turns }, at) => (isSetting(at) === wanted ? turns : []));
    return {
      pieces,
      calls,
      known,
      thread,
      model: field('model'),
      isBackground: parsed('background') === true,
      withholds: readings.some(({ withholds }) => withholds),
      turns: [this.#parametersTurn(parameters.join('\n'), policy), ...turnsWhere(true), ...turnsWhere(false)],
      secrets: readings.flatMap(({ secrets }) => secrets),
      unscanned: sum(readings, (reading) => reading.unscanned),
      binaries: sum(readings, (reading) => reading.binaries),
    };
  }

  #parametersTurn(text: string, { recording, redact }: Policy): Turn {
    const key = `${recording.kit.name}\n${text}`;
    return (
      this.#parameters.get(key) ??
      this.#parameters.set(key, settingOf(recording, 'parameters', redact(text).text), key.length + BYTES_PER_READING)
    );
  }

  async #readPieces(
    pieces: readonly { piece: ReadRequest['pieces'][number]; bytes: Buffer; key: string }[],
    dialect: Dialect,
    policy: Policy,
    earlier: ReadonlyMap<string, KnownCall>,
  ) {
    const calls = new Map(earlier);
    const known = new KnownSecrets();
    const readings: Reading[] = [];
    for (const { piece, bytes, key: own } of pieces) {
      // Only a history's later items depend on its earlier ones, so that no new turn changes what came before.
      const key = piece.isItem ? own + known.digest : own;
      let reading = this.#readings.get(key);
      if (!reading?.answers.every(([id, summary]) => summaryOf(calls.get(id)) === summary)) {
        const secrets = piece.isItem ? known : new KnownSecrets();
        const fresh = await readPiece(bytes.toString(), piece, dialect, policy, { calls, secrets });
        reading = this.#readings.set(key, fresh, bytes.length + BYTES_PER_READING);
      }
      piece.masked = reading.masked;
      for (const [id, call] of reading.calls) calls.set(id, call);
      if (piece.isItem) for (const secret of reading.secrets) known.add(secret);
      readings.push(reading);
    }
    return { readings, calls, known };
  }
}

const stringOrNothing = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
