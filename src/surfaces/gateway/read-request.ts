import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { DocketError, isRecord, Lru, parseJsonOrNothing, parseSpans, spliced, sum } from '../../base/index.ts';
import { pathsOfToolCall } from '../../guard/index.ts';
import {
  argumentsOf,
  type HeldSecret,
  type Recording,
  type Said,
  Screen,
  settingOf,
  type Turn,
  turnOf,
} from '../../models/index.ts';
import type { Redactor } from '../../redact/index.ts';
import { messagesIn } from '../../sessions/index.ts';
import type { Dialect } from './dialects.ts';
import { type Masking, maskNode } from './mask-piece.ts';
import { notJson, type Piece, splitRequest } from './split-request.ts';
import { type Bars, isSearch, noticeFor, withoutBarredLines } from './withholding.ts';

export interface Policy {
  recording: Recording;
  redact: Redactor;
  bars: Bars;
  /** A path as `impact` knows it. */
  nameOf(path: string): string;
}

export interface KnownCall {
  name: string;
  reads: string[];
  writes: string[];
  withheld: string | undefined;
  isSearch: boolean;
}

/** What one piece comes to. */
interface Reading {
  /** Undefined if it stays as it is. */
  masked: string | undefined;
  secrets: HeldSecret[];
  unscanned: number;
  binaries: number;
  turns: Turn[];
  calls: [id: string, call: KnownCall][];
  /** The calls that it answers, as they were known when it was read. */
  answers: [id: string, known: string][];
}

export interface ReadRequest {
  pieces: (Piece & Partial<Pick<Reading, 'masked'>>)[];
  turns: Turn[];
  calls: Map<string, KnownCall>;
  secrets: HeldSecret[];
  unscanned: number;
  binaries: number;
  /** A top-level string, redacted. */
  field(name: string): string | undefined;
}

/** A request that was read lately. Comparing bytes with it is several times quicker than finding and hashing each item. */
interface Recent {
  /** The profile and the dialect. */
  scope: string;
  items: { bytes: Buffer; key: string }[];
}

const MOST_RECENT = 8;
const LARGEST_RECENT = 8 * 1024 * 1024;
const CACHED_BYTES = 32 * 1024 * 1024;
const BYTES_PER_READING = 500;

/** Reads requests, and remembers each piece by its hash: nearly all of a conversation's request is the last one again. */
export class RequestReader {
  readonly #readings = new Lru<Reading>(CACHED_BYTES);
  #recent: Recent[] = [];

  /** `earlierCalls` is asked if a result answers a call that the request does not hold. */
  async read(
    bytes: Buffer,
    dialect: Dialect,
    policy: Policy,
    earlierCalls: (previousResponse: string | undefined) => Promise<NonNullable<Said['toolCalls']>>,
  ): Promise<ReadRequest> {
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
    const field = (name: string) => {
      const piece = pieces.findLast((one) => one.field === name && !one.isItem);
      const value = piece && parseJsonOrNothing(textOf(piece));
      return typeof value === 'string' ? value : undefined;
    };
    const calls = new Map<string, KnownCall>();
    if (field('previous_response_id') !== undefined || pieces.some((piece) => piece.field === 'conversation')) {
      for (const call of await earlierCalls(field('previous_response_id')))
        calls.set(call.id, await knownCall(policy, call));
    }

    const readings: Reading[] = [];
    const items: Recent['items'] = [];
    for (const piece of pieces) {
      const { start, end, isItem } = piece;
      const own = bytes.subarray(start, end);
      const key = knownKeys.get(start) ?? `${hash('sha256', own, 'base64')}${isItem} ${piece.field} ${scope}`;
      if (isItem) items.push({ bytes: own, key });
      let reading = this.#readings.get(key);
      if (!reading?.answers.every(([id, known]) => summaryOf(calls.get(id)) === known)) {
        reading = this.#readings.set(
          key,
          await readPiece(textOf(piece), piece, dialect, policy, calls),
          end - start + BYTES_PER_READING,
        );
      }
      piece.masked = reading.masked;
      for (const [id, call] of reading.calls) calls.set(id, call);
      readings.push(reading);
    }

    const others = this.#recent.filter((recent) => knownKeys.size === 0 || recent !== alike[0]);
    if (bytes.length <= LARGEST_RECENT) this.#recent = [{ scope, items }, ...others].slice(0, MOST_RECENT);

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
      field,
      turns: [
        settingOf(policy.recording, 'parameters', policy.redact(parameters.join('\n')).text),
        ...turnsWhere(true),
        ...turnsWhere(false),
      ],
      secrets: readings.flatMap(({ secrets }) => secrets),
      unscanned: sum(readings, (reading) => reading.unscanned),
      binaries: sum(readings, (reading) => reading.binaries),
    };
  }
}

const summaryOf = (call: KnownCall | undefined): string =>
  call ? `${call.name} ${call.withheld} ${call.isSearch} ${call.reads.join()}` : '';

async function knownCall(
  { bars }: Policy,
  { name, arguments: json }: { name: string; arguments: string },
): Promise<KnownCall> {
  const { reads, writes } = await pathsOfToolCall(name, argumentsOf(json));
  const barred = reads.find(bars);
  return {
    name,
    reads,
    writes,
    withheld: barred && noticeFor('result', barred, bars),
    isSearch: isSearch(name, json, reads),
  };
}

async function readPiece(
  text: string,
  { field, isItem }: Piece,
  dialect: Dialect,
  policy: Policy,
  known: Map<string, KnownCall>,
): Promise<Reading> {
  const value = parseJsonOrNothing(text);
  if (value === undefined) throw notJson();
  const screen = new Screen(policy.redact);
  if (
    (field === 'input' || field === 'prompt') &&
    Array.isArray(value) &&
    value.flat().some((item) => typeof item === 'number')
  ) {
    throw new DocketError('forbidden', 'Token ids cannot be scanned for secrets', { hint: 'Send the text instead.' });
  }
  const masking: Masking = {
    screen,
    withheld: (id) => known.get(id)?.withheld,
    shown: (id, output) => (known.get(id)?.isSearch ? withoutBarredLines(output, policy.bars) : output),
  };
  const splices = maskNode(masking, parseSpans(text), field);
  const masked = splices.length > 0 ? spliced(text, splices) : undefined;
  const sent: unknown = masked === undefined ? value : JSON.parse(masked);

  const role = field === dialect.system ? 'system' : 'user';
  const isSpoken = sent !== null && (field === dialect.system || field === dialect.history);
  const messages = isItem || isSpoken ? saidIn(isItem ? sent : { role, content: sent }, policy) : [];
  const turns = messages.map((said) => {
    const call = known.get(said.toolCallId ?? '');
    return turnOf(
      policy.recording,
      { ...said, name: call?.name ?? said.name },
      call && !call.withheld ? call.reads.map(policy.nameOf) : [],
    );
  });
  const calls: Reading['calls'] = [];
  for (const call of messages.flatMap(({ toolCalls = [] }) => toolCalls))
    calls.push([call.id, await knownCall(policy, call)]);
  return {
    masked,
    secrets: screen.secrets,
    unscanned: screen.unscanned,
    binaries: screen.binaries,
    turns: field === 'tools' ? [settingOf(policy.recording, 'tools', masked ?? text)] : turns,
    calls,
    answers: messages.flatMap(({ toolCallId: id }) => (id ? [[id, summaryOf(known.get(id))]] : [])),
  };
}

const ROLES = new Set(['system', 'user', 'assistant', 'tool']);

function saidIn(item: unknown, { redact }: Policy): Said[] {
  // A name or an id stands in a heading, so it is made safe for one.
  const label = (text: unknown) =>
    typeof text === 'string' && text !== '' ? redact(text).text.slice(0, 200).toWellFormed() : undefined;
  return messagesIn(isRecord(item) ? item : { role: 'user', content: item }).map(
    ({ role, content, name, toolCalls = [], toolCallId }) => ({
      role: ROLES.has(role) ? role : 'user',
      // Its parts were scanned one by one, and what stands in fields that are the provider's own not at all.
      content: isRecord(item) && typeof item.content === 'string' ? content : redact(content).text,
      name: label(name),
      toolCallId: label(toolCallId),
      toolCalls: toolCalls.map((call) => ({
        id: label(call.id) ?? '',
        name: label(call.name) ?? '',
        arguments: call.arguments,
      })),
    }),
  );
}
