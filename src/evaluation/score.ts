import { sum } from '../base/index.ts';
import { type Packet, type PacketItem, shownPathOf } from '../context/index.ts';

/** A piece of evidence that a packet is expected to contain. */
export type Evidence =
  /** Any part of a file. */
  | { path: string }
  /** Specific lines of a file. Each line comes with its text, because an item may omit lines inside its range. */
  | { path: string; lines: readonly { number: number; text: string }[] }
  /** A text. If `id` is set, the text counts only in the memory item or message with that id. */
  | { text: string; id?: string };

/** The fields of a packet that scoring reads. */
interface ScoredPacket {
  items: readonly Pick<PacketItem, 'kind' | 'part' | 'id' | 'path' | 'startLine' | 'endLine'>[];
  parts: readonly Pick<Packet['parts'][number], 'body'>[];
}

/**
 * A sentence with fewer characters than this could match by chance, so it is ignored when scoring a text that also has
 * longer sentences.
 */
const MIN_SENTENCE_LENGTH = 25;

/**
 * Returns the share of each piece of evidence that a packet contains, from 0 to 1. Only the packet's items are
 * searched, so the question's own text never counts as evidence.
 *
 * @example
 * import { scorePacket } from 'docket-context';
 *
 * const packet = await client.context.get('last');
 * const [file, sentence] = scorePacket(packet, [{ path: 'src/cookie.ts' }, { text: 'Refunds take 14 days.' }]);
 */
export function scorePacket({ items, parts }: ScoredPacket, evidence: readonly Evidence[]): number[] {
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

/** Returns the share of a text, by characters, whose sentences and lines appear complete in `shown`. */
function shareOfText(shown: string, text: string): number {
  const longSentences = text
    .split(/(?<=[.!?])\s|\n/)
    .map(flatten)
    .filter(({ length }) => length >= MIN_SENTENCE_LENGTH);
  const pieces = longSentences.length > 0 ? longSentences : [flatten(text)];
  const haystack = flatten(shown);
  const found = pieces.filter((piece) => haystack.includes(piece));
  if (found.length === pieces.length) return 1;
  return sum(found, ({ length }) => length) / sum(pieces, ({ length }) => length);
}
