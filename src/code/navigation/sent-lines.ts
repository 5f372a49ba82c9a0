import { Lru } from '../../base/index.ts';
import type { LineRange } from '../outline/symbol.ts';

/** Bounds the memory used. A forgotten file is simply sent again, which costs tokens but is never wrong. */
const MAX_REMEMBERED_CHARACTERS = 16_000_000;
/**
 * The fewest lines that are left out of a range as already sent. Fewer would save less than the extra heading and fence
 * cost.
 */
const MIN_GAP_LINES = 4;

type MaskedLines = readonly (string | undefined)[];

/** Remembers the lines that were sent to one reader. A line counts as sent while its number and text are unchanged. */
export class SentLines {
  readonly #files = new Lru<Map<number, string | undefined>>(MAX_REMEMBERED_CHARACTERS);

  /** Marks a range as sent. `file` is any key that is unique across projects. */
  add(file: string, lines: MaskedLines, { start, end }: LineRange): void {
    const sent = this.#files.get(file) ?? new Map<number, string | undefined>();
    for (let line = start; line <= end; line++) sent.set(line, lines[line - 1]);
    let characters = file.length;
    for (const text of lines) characters += (text?.length ?? 0) + 1;
    this.#files.set(file, sent, characters);
  }

  /** Divides a range into the runs that must be sent and the runs that the reader already has. */
  divide(file: string, readLines: () => MaskedLines, range: LineRange): { fresh: LineRange[]; known: LineRange[] } {
    const sent = this.#files.get(file);
    if (!sent) return { fresh: [range], known: [] };
    const lines = readLines();
    const isSent = (line: number): boolean => sent.has(line) && sent.get(line) === lines[line - 1];
    // Packets trim blank lines at the ends of a range, so a blank line that was never sent does not count as new.
    const isNew = (line: number): boolean => !isSent(line) && (sent.has(line) || lines[line - 1]?.trim() !== '');
    const fresh: LineRange[] = [];
    const known: LineRange[] = [];
    let next = range.start;
    for (let start = range.start; start <= range.end; start++) {
      let end = start - 1;
      while (end < range.end && !isNew(end + 1)) end++;
      const isWhole = start === range.start && end === range.end;
      const had = Array.from({ length: end - start + 1 }, (_, at) => start + at).filter(isSent);
      if (had.length >= (isWhole ? 1 : MIN_GAP_LINES)) {
        if (next < start) fresh.push({ start: next, end: start - 1 });
        // The notice must list the same range as the earlier heading did, without the blank lines around it.
        known.push({ start: had[0] ?? start, end: had.at(-1) ?? end });
        next = end + 1;
      }
      start = Math.max(start, end);
    }
    if (next <= range.end) fresh.push({ start: next, end: range.end });
    return { fresh, known };
  }
}
