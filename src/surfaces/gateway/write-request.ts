import type { Splice } from '../../base/index.ts';
import type { Dialect } from './dialects.ts';
import type { ReadRequest } from './read-request.ts';

/** The request with its masked pieces in place, and memory if there is any. With neither, it is the very same bytes. */
export function writeRequest(bytes: Buffer, { pieces }: ReadRequest, dialect: Dialect, memory: string): Buffer {
  const splices = pieces.flatMap(({ start, end, masked }): Splice[] =>
    masked === undefined ? [] : [{ start, end, text: masked }],
  );
  const added = memory === '' ? undefined : memorySplice(bytes, pieces, dialect, memory);
  const all = added
    ? [added, ...splices.filter(({ start, end }) => start !== added.start || end !== added.end)]
    : splices;
  if (all.length === 0) return bytes;
  let done = 0;
  const chunks = all
    .sort((a, b) => a.start - b.start || a.end - b.end)
    .flatMap(({ start, end, text }) => {
      const before = bytes.subarray(done, start);
      done = end;
      return [before, Buffer.from(text)];
    });
  return Buffer.concat([...chunks, bytes.subarray(done)]);
}

/** After the client's own system prompt, which keeps its place at the start of a cached prefix. */
function memorySplice(
  bytes: Buffer,
  pieces: ReadRequest['pieces'],
  { system }: Dialect,
  memory: string,
): Splice | undefined {
  const textOf = ({ start, end, masked }: (typeof pieces)[number]) => masked ?? bytes.toString('utf8', start, end);
  const insert = (at: number, text: string) => ({ start: at, end: at, text });
  if (!system) {
    const first = pieces.find((piece) => piece.isItem && !/^(system|developer)$/.test(JSON.parse(textOf(piece))?.role));
    return first && insert(first.start, `${JSON.stringify({ role: 'system', content: memory })},`);
  }
  const piece = pieces.findLast(({ field }) => field === system);
  if (!piece) return insert(bytes.indexOf('{') + 1, `"${system}":${JSON.stringify(memory)},`);
  const old = textOf(piece).trimEnd();
  const block = JSON.stringify({ type: 'text', text: memory });
  const text = /^\[\s*[^\s\]]/.test(old)
    ? `${old.slice(0, -1)},${block}]`
    : old.startsWith('"')
      ? old.slice(0, -1) + JSON.stringify(`\n\n${memory}`).slice(1)
      : JSON.stringify(memory);
  return { start: piece.start, end: piece.end, text };
}
