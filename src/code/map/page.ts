import { sum } from '../../base/index.ts';
import { type Candidate, formatOf, type SourceRequest } from '../../context/index.ts';
import type { Redactor } from '../../redact/index.ts';

/** The heading of one item of the map, and the file that the item describes. */
export interface MapEntry {
  heading: string;
  path?: string;
}

const ELLIPSIS = '…';

/**
 * Tracks the tokens that a map has left, so that the map can be chosen line by line and still be offered as whole
 * items.
 */
export class MapPage {
  readonly redact: Redactor;
  readonly #request: SourceRequest;
  #room: number;

  constructor(request: SourceRequest, budget: number) {
    this.redact = request.redact;
    this.#request = request;
    this.#room = budget;
  }

  get room(): number {
    return this.#room;
  }

  /** Reserves tokens for some lines, and for the frame of a new entry. Returns false if they do not all fit. */
  take(lines: readonly string[], entry?: MapEntry): boolean {
    const cost = sum(lines, (line) => this.#costOf(line)) + (entry ? this.#frameCost(entry) : 0);
    if (cost > this.#room) return false;
    this.#room -= cost;
    return true;
  }

  /** Reserves and returns as many leading lines as fit in `maxTokens`. An ellipsis marks where the rest was cut off. */
  takeOpening(lines: readonly string[], entry: MapEntry, maxTokens: number): string[] {
    let left = Math.min(maxTokens, this.#room) - this.#frameCost(entry) - this.#costOf(ELLIPSIS);
    const kept: string[] = [];
    for (const line of lines) {
      const cost = this.#costOf(line);
      if (cost > left) {
        // A paragraph is often one long line, so its start is kept rather than nothing.
        const start = line.slice(0, Math.floor((line.length * Math.max(left - 2, 0)) / cost)).replace(/\S*$/, '');
        if (start.length > 30) kept.push(start + ELLIPSIS);
        else {
          while (kept.length > 1 && /^(?:#+ |```\w)/.test(kept.at(-1) ?? '')) kept.pop();
          if (kept.length > 0) kept.push(ELLIPSIS);
        }
        break;
      }
      kept.push(line);
      left -= cost;
    }
    return kept.length > 0 && this.take(kept, entry) ? kept : [];
  }

  candidate(
    { heading, path }: MapEntry,
    lines: readonly string[],
    { score = 1, reason, symbols }: { score?: number; reason: string; symbols?: string[] },
  ): Candidate {
    const ofFile = path === undefined ? {} : { origin: { path, symbols }, references: [`file:${path}`] };
    return { kind: 'map', trust: 'agent', heading, text: lines.join('\n'), score, reason, ...ofFile };
  }

  #costOf(line: string): number {
    return this.#request.countTokens(`${line}\n`);
  }

  #frameCost({ heading, path }: MapEntry): number {
    const { task, countTokens } = this.#request;
    const { prefix, suffix } = formatOf(task).estimate({ kind: 'map', heading, text: '', origin: { path } }).own;
    return countTokens(prefix) + countTokens(suffix.trimStart());
  }
}
