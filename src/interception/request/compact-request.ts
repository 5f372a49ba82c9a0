/** Fits a request's history into a budget: old tool results become stubs, and older turns fold into a digest. */
import { applySplices, Lru, o200k, sum } from '../../base/index.ts';
import type { Folded } from '../../context/index.ts';
import {
  Compaction,
  clipText,
  type HistoryItem,
  type Notes,
  type NotesRequest,
  type RenderedDigest,
  STUB_TOKENS,
  stubOf,
} from '../../sessions/index.ts';
import { fieldsOf, type ProviderProtocol } from '../protocols/protocol.ts';
import type { RequestTurn } from '../records/turn.ts';
import { fieldsIn } from './fields.ts';
import { openingOf, startsWith } from './history-state.ts';
import type { ReadPiece, ReadRequest } from './types.ts';

export interface CompactHistory {
  /** The masked JSON of each history item to send. */
  items: string[];
  /** What was folded or shortened. It is undefined if the whole history fits. */
  folded: Folded | undefined;
  digest: RenderedDigest | undefined;
}

interface CompactOptions {
  protocol: ProviderProtocol;
  room: number;
  /** The day on which the conversation began, if that is known. */
  since: string | undefined;
  /** Whether the request offers the tool `recall_turns`. */
  canRecall: boolean;
  writeNotes: ((request: NotesRequest) => Promise<Notes>) | undefined;
}

const CACHED_TOKENS = 4_000_000;
const CACHED_STUB_BYTES = 4 * 1024 * 1024;
/** One tool result may use this share of the history's budget. A longer result has its middle cut out. */
const MAX_RESULT_SHARE = 0.5;

const isSystem = ({ turns }: ReadPiece): boolean =>
  turns.length > 0 && turns.every(({ message }) => message?.role === 'system');
const isResult = ({ message }: RequestTurn): boolean => message?.role === 'tool';

function itemOf({ turns }: ReadPiece, largest: number): HistoryItem {
  const sizeWith = (maxTokens: number) =>
    sum(turns, (turn) => (isResult(turn) ? Math.min(turn.tokens, maxTokens) : turn.tokens));
  const results = turns.filter(isResult).length;
  return {
    role: results > 0 ? 'tool' : turns.some(({ message }) => message?.role === 'user') ? 'user' : 'assistant',
    tokens: sizeWith(largest / Math.max(1, results)),
    stubTokens: sizeWith(2 * STUB_TOKENS),
    messages: turns.flatMap(({ message, trust }) =>
      message ? { role: message.role, content: message.content, trust } : [],
    ),
  };
}

/**
 * Adds a text to the start or end of a history item. A separate message would not do, because some providers reject two
 * user messages in a row.
 */
export function withText(
  { parts }: ProviderProtocol,
  json: string | undefined,
  text: string,
  place: 'before' | 'after',
): string {
  const item = json === undefined ? { role: 'user' } : fieldsOf(JSON.parse(json));
  const field = parts?.field ?? 'content';
  const own = item[field] ?? (parts ? [] : '');
  const ordered = <Piece>(old: Piece[], added: Piece) => (place === 'before' ? [added, ...old] : [...old, added]);
  const content = Array.isArray(own)
    ? ordered(own, parts?.of(text) ?? { type: 'text', text })
    : ordered([own], text).filter(Boolean).join('\n\n');
  return JSON.stringify({ ...item, [field]: content });
}

export class RequestCompactor {
  readonly #known = new Lru<{ compaction: Compaction; keys: string[] }>(CACHED_TOKENS);
  readonly #shortened = new Lru<string>(CACHED_STUB_BYTES);

  async compact({ body, pieces }: ReadRequest, options: CompactOptions): Promise<CompactHistory> {
    const { protocol, room, since, canRecall, writeNotes } = options;
    const [history, prompts]: [ReadPiece[], ReadPiece[]] = [[], []];
    for (const piece of pieces) if (piece.isItem) (isSystem(piece) ? prompts : history).push(piece);
    const compactionOf = () => this.#compactionOf(history, room, writeNotes !== undefined);
    let compaction = compactionOf();
    let notes: Notes | undefined;
    if (writeNotes && compaction.digest.key) {
      notes = await writeNotes(compaction.digest.notesRequest());
      // Another request in the same conversation may have advanced the compaction in the meantime.
      if (compaction.length !== history.length) compaction = compactionOf();
    }
    const { folded, stubbed } = compaction;
    const digest = folded > 0 ? compaction.digest.render({ notes, since, canRecall }) : undefined;
    const jsonOf = ({ masked, start, end }: ReadPiece) => masked ?? body.toString('utf8', start, end);

    const items: string[] = [];
    let [next, results] = [folded, 0];
    for (const piece of [...prompts, ...history.slice(folded)].sort((a, b) => a.start - b.start)) {
      if (isSystem(piece)) {
        items.push(jsonOf(piece));
        continue;
      }
      const at = next++;
      const turn = canRecall ? compaction.turnOf(at) : undefined;
      const maxTokens =
        at < stubbed ? 2 * STUB_TOKENS : (room * MAX_RESULT_SHARE) / Math.max(1, piece.turns.filter(isResult).length);
      const large = piece.turns.filter((one) => isResult(one) && one.tokens > maxTokens);
      results += large.length;
      const json =
        large.length > 0
          ? this.#shorten(piece, jsonOf, protocol, { maxTokens, turn, isStub: at < stubbed })
          : jsonOf(piece);
      if (at > folded || !digest) items.push(json);
      else if (itemOf(piece, room).role === 'user') items.push(withText(protocol, json, digest.text, 'before'));
      else items.push(withText(protocol, undefined, digest.text, 'before'), json);
    }
    const sizes = {
      turns: compaction.digest.lastTurn,
      messages: folded,
      digestTokens: o200k.count(digest?.text ?? ''),
    };
    return { items, digest, folded: digest || results > 0 ? { ...sizes, ...digest?.receipt, results } : undefined };
  }

  /**
   * Continues the compaction of the conversation's last request if this request only appends to it, and otherwise
   * starts a new one.
   */
  #compactionOf(history: readonly ReadPiece[], room: number, hasNotes: boolean): Compaction {
    const name = `${room} ${openingOf(history)}`;
    const known = this.#known.get(name);
    const isContinued = known && startsWith(history, known.keys);
    const state =
      known && isContinued
        ? known
        : this.#known.set(name, { compaction: new Compaction(room, hasNotes), keys: [] }, room);
    for (const piece of history.slice(state.keys.length)) {
      state.compaction.add(itemOf(piece, room * MAX_RESULT_SHARE));
      state.keys.push(piece.key);
    }
    return state.compaction;
  }

  #shorten(
    piece: ReadPiece,
    jsonOf: (piece: ReadPiece) => string,
    protocol: ProviderProtocol,
    { maxTokens, turn, isStub }: { maxTokens: number; turn: number | undefined; isStub: boolean },
  ): string {
    const key = `${turn} ${maxTokens} ${piece.key} ${piece.turns.map(({ digest }) => digest)}`;
    const known = this.#shortened.get(key);
    if (known !== undefined) return known;
    const json = jsonOf(piece);
    const turns = piece.turns.filter(isResult);
    const splices = fieldsIn(json, piece.field, protocol)
      .filter((field) => field.kind === 'result')
      .flatMap(({ outputs }, at) => {
        const { tokens = 0, message } = turns[at] ?? {};
        if (tokens <= maxTokens) return [];
        const content = message?.content ?? '';
        const kept = isStub
          ? ''
          : `${clipText(content, Math.floor((content.length * (maxTokens - 2 * STUB_TOKENS) * 0.8) / tokens), (text) => ({ text, findings: [] }))}\n`;
        return outputs.map(({ node, replacement }) => ({
          start: node.start,
          end: node.end,
          text: JSON.stringify(replacement(kept + stubOf(tokens, turn))),
        }));
      });
    const shortened = applySplices(json, splices);
    return this.#shortened.set(key, shortened, shortened.length + key.length);
  }
}
