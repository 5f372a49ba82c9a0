import { sum } from '../base/index.ts';
import { type Packet, type PacketItem, shownPathOf } from '../context/index.ts';

/** Something that a packet should show. */
export type Evidence =
  /** Any part of a file. */
  | { path: string }
  /** Lines of a file, each with its text, since an item may leave out lines within its range. */
  | { path: string; lines: readonly { number: number; text: string }[] }
  /** A text. With `id`, only the memory item or message of that id counts. */
  | { text: string; id?: string };

/** The fields of a packet that scoring reads. */
interface Shown {
  items: readonly Pick<PacketItem, 'kind' | 'part' | 'id' | 'path' | 'startLine' | 'endLine'>[];
  parts: readonly Pick<Packet['parts'][number], 'body'>[];
}

/** A shorter sentence could stand anywhere, so it counts only in a text that has no longer one. */
const SHORTEST_TELLING = 25;

/**
 * Gives the share of each piece of evidence that a packet shows, from 0 to 1. Only the packet's items count, so a
 * question cannot answer itself.
 *
 * @example
 * const [file, sentence] = scorePacket(packet, [{ path: 'src/cart.ts' }, { text: 'Refunds take 14 days.' }]);
 */
export function scorePacket({ items, parts }: Shown, evidence: readonly Evidence[]): number[] {
  const bodyOf = ({ part }: { part: number }): string => parts[part]?.body ?? '';
  return evidence.map((wanted) => {
    if ('text' in wanted) {
      const holders = items.filter(({ id }) => wanted.id === undefined || id === wanted.id);
      return holders.length > 0 ? shareOfText(holders.map(bodyOf).join('\n'), wanted.text) : 0;
    }
    const ofFile = items.filter((item) => shownPathOf(item) === wanted.path);
    if (!('lines' in wanted)) return Number(ofFile.length > 0);
    const shown = wanted.lines.filter(({ number, text }) =>
      ofFile.some(
        (item) =>
          (item.startLine ?? 1) <= number && number <= (item.endLine ?? 0) && bodyOf(item).includes(text.trim()),
      ),
    );
    return shown.length / Math.max(1, wanted.lines.length);
  });
}

const flatten = (text: string): string => text.normalize('NFC').trim().split(/\s+/).join(' ');

/** Counts the characters of the sentences and lines that are shown whole. */
function shareOfText(shown: string, text: string): number {
  const telling = text
    .split(/(?<=[.!?])\s|\n/)
    .map(flatten)
    .filter(({ length }) => length >= SHORTEST_TELLING);
  const pieces = telling.length > 0 ? telling : [flatten(text)];
  const haystack = flatten(shown);
  const found = pieces.filter((piece) => haystack.includes(piece));
  if (found.length === pieces.length) return 1;
  return sum(found, ({ length }) => length) / sum(pieces, ({ length }) => length);
}
