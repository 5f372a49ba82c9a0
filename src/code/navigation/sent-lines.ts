import { Lru } from '../../base/index.ts';
import type { LineRange } from '../outline/symbol.ts';

/** A file that is forgotten is only sent again, so the bound costs tokens and never correctness. */
const REMEMBERED_CHARACTERS = 16_000_000;
/** Leaving out fewer lines than this would save less than the extra heading and fence cost. */
const SHORTEST_GAP = 4;

type MaskedLines = readonly (string | undefined)[];

/** Remembers the lines that one reader was sent. A line counts as sent while its number and its text are the same. */
export class SentLines {
  readonly #files = new Lru<Map<number, string | undefined>>(REMEMBERED_CHARACTERS);

  /** `file` is any key that tells the file from those of other projects. */
  add(file: string, lines: MaskedLines, { start, end }: LineRange): void {
    const sent = this.#files.get(file) ?? new Map<number, string | undefined>();
    for (let line = start; line <= end; line++) sent.set(line, lines[line - 1]);
    let characters = file.length;
    for (const text of lines) characters += (text?.length ?? 0) + 1;
    this.#files.set(file, sent, characters);
  }

  /** Divides a range into the runs that must be sent and those that the reader has already. */
  divide(file: string, readLines: () => MaskedLines, range: LineRange): { fresh: LineRange[]; known: LineRange[] } {
    const sent = this.#files.get(file);
    if (!sent) return { fresh: [range], known: [] };
    const lines = readLines();
    const isSent = (line: number): boolean => sent.has(line) && sent.get(line) === lines[line - 1];
    // Packets trim the blank lines at the ends of a range, so a blank line that was never sent is not news.
    const isNews = (line: number): boolean => !isSent(line) && (sent.has(line) || lines[line - 1]?.trim() !== '');
    const fresh: LineRange[] = [];
    const known: LineRange[] = [];
    let next = range.start;
    for (let start = range.start; start <= range.end; start++) {
      let end = start - 1;
      while (end < range.end && !isNews(end + 1)) end++;
      const isWhole = start === range.start && end === range.end;
      const had = Array.from({ length: end - start + 1 }, (_, at) => start + at).filter(isSent);
      if (had.length >= (isWhole ? 1 : SHORTEST_GAP)) {
        if (next < start) fresh.push({ start: next, end: start - 1 });
        // The notice must name the lines as their heading did, without the blank lines around them.
        known.push({ start: had[0] ?? start, end: had.at(-1) ?? end });
        next = end + 1;
      }
      start = Math.max(start, end);
    }
    if (next <= range.end) fresh.push({ start: next, end: range.end });
    return { fresh, known };
  }
}
