/** Fits a request's history into a budget: old tool results become stubs, and older turns fold into a digest. */
import { Lru, o200k, spliced, sum, type Trust } from '../../base/index.ts';
import type { Folded } from '../../context/index.ts';
import { Compaction, clipped, type HistoryItem, STUB_TOKENS, stubOf } from '../../sessions/index.ts';
import { fieldsOf, type Protocol } from '../protocols/protocol.ts';
import type { Turn } from '../records/turn.ts';
import { fieldsIn } from './fields.ts';
import type { ReadPiece, ReadRequest } from './read-request.ts';

export interface CompactHistory {
  /** The JSON of each item that goes out, masked. */
  items: string[];
  /** Undefined while the whole history fits. */
  folded: Folded | undefined;
  /** The lowest trust of what the digest stands for. */
  trust: Trust;
}

const CACHED_TOKENS = 4_000_000;
const CACHED_STUB_BYTES = 4 * 1024 * 1024;
/** One result may take this share of the room, and is cut in the middle beyond it. */
const LARGEST_RESULT = 0.5;
const ITEMS_THAT_IDENTIFY = 3;

const isSystem = ({ turns }: ReadPiece): boolean =>
  turns.length > 0 && turns.every(({ message }) => message?.role === 'system');
const isResult = ({ message }: Turn): boolean => message?.role === 'tool';

function itemOf({ turns }: ReadPiece, largest: number): HistoryItem {
  const sizeWith = (most: number) => sum(turns, (turn) => (isResult(turn) ? Math.min(turn.tokens, most) : turn.tokens));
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

/** Gives an item with a text before or after what it says. Some providers refuse two messages in a row from the user. */
export function withText(
  { parts }: Protocol,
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

  /** `since` is the day on which the conversation began, if that is known. */
  compact({ body, pieces }: ReadRequest, protocol: Protocol, room: number, since: string | undefined): CompactHistory {
    const all = pieces.filter(({ isItem }) => isItem);
    const history = all.filter((piece) => !isSystem(piece));
    const compaction = this.#compactionOf(history, room);
    const { folded, stubbed, digest } = compaction;
    const jsonOf = ({ masked, start, end }: ReadPiece) => masked ?? body.toString('utf8', start, end);

    const items: string[] = [];
    let [index, results] = [0, 0];
    for (const piece of all) {
      const at = isSystem(piece) ? undefined : index++;
      if (at === undefined) items.push(jsonOf(piece));
      if (at === undefined || at < folded) continue;
      const turn = compaction.turnOf(at);
      const most =
        at < stubbed ? 2 * STUB_TOKENS : (room * LARGEST_RESULT) / Math.max(1, piece.turns.filter(isResult).length);
      const large = piece.turns.filter((one) => isResult(one) && one.tokens > most);
      results += large.length;
      const json =
        large.length > 0 ? this.#shorten(piece, jsonOf, protocol, { most, turn, isStub: at < stubbed }) : jsonOf(piece);
      if (at > folded || folded === 0) items.push(json);
      else if (itemOf(piece, room).role === 'user') items.push(withText(protocol, json, digest.text(since), 'before'));
      else items.push(withText(protocol, undefined, digest.text(since), 'before'), json);
    }
    const isChanged = folded > 0 || results > 0;
    const digestTokens = folded > 0 ? o200k.count(digest.text(since)) : 0;
    return {
      items,
      trust: digest.trust,
      folded: isChanged ? { turns: digest.lastTurn, messages: folded, digestTokens, results } : undefined,
    };
  }

  /** Goes on from the conversation's last request if this one only adds to it, and otherwise starts again. */
  #compactionOf(history: readonly ReadPiece[], room: number): Compaction {
    const name = `${room} ${history.slice(0, ITEMS_THAT_IDENTIFY).map(({ key }) => key)}`;
    const known = this.#known.get(name);
    const isContinued = known?.keys.every((key, at) => history[at]?.key === key);
    const state =
      known && isContinued ? known : this.#known.set(name, { compaction: new Compaction(room), keys: [] }, room);
    for (const piece of history.slice(state.keys.length)) {
      state.compaction.add(itemOf(piece, room * LARGEST_RESULT));
      state.keys.push(piece.key);
    }
    return state.compaction;
  }

  #shorten(
    piece: ReadPiece,
    jsonOf: (piece: ReadPiece) => string,
    protocol: Protocol,
    { most, turn, isStub }: { most: number; turn: number; isStub: boolean },
  ): string {
    const key = `${turn} ${most} ${piece.key} ${piece.turns.map(({ digest }) => digest)}`;
    const known = this.#shortened.get(key);
    if (known !== undefined) return known;
    const json = jsonOf(piece);
    const turns = piece.turns.filter(isResult);
    const splices = fieldsIn(json, piece.field, protocol)
      .filter((field) => field.kind === 'result')
      .flatMap(({ outputs }, at) => {
        const { tokens = 0, message } = turns[at] ?? {};
        if (tokens <= most) return [];
        const content = message?.content ?? '';
        const kept = isStub
          ? ''
          : `${clipped(content, Math.floor((content.length * (most - 2 * STUB_TOKENS) * 0.8) / tokens), (text) => ({ text, findings: [] }))}\n`;
        return outputs.map(({ node, standIn }) => ({
          start: node.start,
          end: node.end,
          text: JSON.stringify(standIn(kept + stubOf(tokens, turn))),
        }));
      });
    const shortened = spliced(json, splices);
    return this.#shortened.set(key, shortened, shortened.length + key.length);
  }
}
