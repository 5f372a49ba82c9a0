import type { Range, Sighting } from './types.ts';

const splitsPair = (text: string, at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;

export function toWholeCharacters(text: string, sighting: Sighting): Sighting {
  const { start, end } = sighting;
  return {
    ...sighting,
    start: splitsPair(text, start) ? start - 1 : start,
    end: splitsPair(text, end) ? end + 1 : end,
  };
}

/**
 * Sorts detections and merges those that overlap. If two cover the same range, the earlier in the list decides the
 * kind.
 */
export function mergeOverlaps(sightings: readonly Sighting[]): Sighting[] {
  const merged: Sighting[] = [];
  for (const next of sightings.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (!last || next.start >= last.end) merged.push(next);
    else if (next.end > last.end) merged[merged.length - 1] = { kind: last.kind, start: last.start, end: next.end };
  }
  return merged;
}

/** Returns the parts of the detections outside the holes. Both lists must be sorted and free of overlaps. */
export function subtract(sightings: readonly Sighting[], holes: readonly Range[]): Sighting[] {
  const parts: Sighting[] = [];
  let index = 0;
  for (const sighting of sightings) {
    const { kind, end } = sighting;
    let start = sighting.start;
    for (let hole = holes[index]; hole && hole.start < end; hole = holes[++index]) {
      if (hole.start > start) parts.push({ kind, start, end: hole.start });
      start = Math.max(start, hole.end);
      if (hole.end > end) break;
    }
    if (start < end) parts.push(start === sighting.start ? sighting : { kind, start, end });
  }
  return parts;
}

/** Widens sorted detections to the whole lines that they touch. */
export function widenToLines(text: string, sightings: readonly Sighting[]): Sighting[] {
  const lines: Sighting[] = [];
  for (const { kind, start, end } of sightings) {
    if (end <= (lines.at(-1)?.end ?? 0)) continue;
    const lineEnd = text.indexOf('\n', end);
    lines.push({
      kind,
      start: Math.min(start, text.lastIndexOf('\n', start) + 1),
      end: lineEnd < 0 ? text.length : lineEnd,
    });
  }
  return mergeOverlaps(lines);
}
