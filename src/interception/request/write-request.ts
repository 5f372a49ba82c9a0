import type { Splice } from '../../base/index.ts';
import type { ProviderProtocol } from '../protocols/protocol.ts';
import { splitRequest } from './split-request.ts';
import type { ReadRequest } from './types.ts';

/**
 * Returns the request body with its pieces masked and memory added. If nothing changes, the same buffer is returned.
 */
export function writeRequest({ body, pieces }: ReadRequest, protocol: ProviderProtocol, memory: string): Buffer {
  const splices = pieces.flatMap(({ start, end, masked }): Splice[] =>
    masked === undefined ? [] : [{ start, end, text: masked }],
  );
  const added = memory === '' ? undefined : memorySplice(body, pieces, protocol, memory);
  const others = splices.filter(({ start, end }) => start !== added?.start || end !== added.end);
  return splicedBytes(body, added ? [added, ...others] : others);
}

/** Returns the request body with its pieces masked and its history replaced by `items`. */
export function withHistory({ body, pieces }: ReadRequest, items: readonly string[]): Buffer {
  const old = pieces.filter(({ isItem }) => isItem);
  const others = pieces
    .filter(({ isItem }) => !isItem)
    .flatMap(({ start, end, masked }): Splice[] => (masked === undefined ? [] : [{ start, end, text: masked }]));
  return splicedBytes(body, [...others, { start: old[0]?.start ?? 0, end: old.at(-1)?.end ?? 0, text: items.join() }]);
}

/** Inserts items at the start of a request's history, which may be a list, a plain string or missing. */
export function withItemsFirst(body: Buffer, history: string, items: readonly unknown[]): Buffer {
  const pieces = splitRequest(body, history, () => undefined);
  const first = pieces.find(({ field }) => field === history);
  const listed = JSON.stringify(items).slice(1, -1);
  // The history is appended as a new key. When a JSON key occurs twice the later one wins, so this also replaces an
  // empty list.
  if (!first) return splicedBytes(body, [insertion(body.lastIndexOf('}'), `,"${history}":[${listed}]`)]);
  const { start, end, isItem } = first;
  const asList = { start, end, text: `[${listed},{"role":"user","content":${body.subarray(start, end)}}]` };
  return splicedBytes(body, [isItem ? insertion(start, `${listed},`) : asList]);
}

const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });

function splicedBytes(bytes: Buffer, splices: Splice[]): Buffer {
  if (splices.length === 0) return bytes;
  let done = 0;
  const chunks = splices
    .sort((a, b) => a.start - b.start || a.end - b.end)
    .flatMap(({ start, end, text }) => {
      const before = bytes.subarray(done, start);
      done = end;
      return [before, Buffer.from(text)];
    });
  return Buffer.concat([...chunks, bytes.subarray(done)]);
}

/** Places memory after the client's own system prompt, so that the prompt stays at the start of the cached prefix. */
function memorySplice(
  body: Buffer,
  pieces: ReadRequest['pieces'],
  { system, withSystemText }: ProviderProtocol,
  memory: string,
): Splice | undefined {
  const parsed = ({ start, end, masked }: (typeof pieces)[number]) =>
    JSON.parse(masked ?? body.toString('utf8', start, end));
  if (!withSystemText) {
    const first = pieces.find((piece) => piece.isItem && !/^(system|developer)$/.test(parsed(piece)?.role));
    return first && insertion(first.start, `${JSON.stringify({ role: 'system', content: memory })},`);
  }
  const piece = pieces.findLast(({ field }) => system.includes(field));
  const text = JSON.stringify(withSystemText(piece && parsed(piece), memory));
  return piece
    ? { start: piece.start, end: piece.end, text }
    : insertion(body.indexOf('{') + 1, `"${system[0]}":${text},`);
}
