import type { Detection, TextRange } from './types.ts';

const splitsPair = (text: string, at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;

export function toWholeCharacters(text: string, detection: Detection): Detection {
  const { start, end } = detection;
  return {
    ...detection,
    start: splitsPair(text, start) ? start - 1 : start,
    end: splitsPair(text, end) ? end + 1 : end,
  };
}

/**
 * Sorts detections and merges those that overlap. If two cover the same range, the earlier in the list decides the
 * kind.
 */
export function mergeOverlaps(detections: readonly Detection[]): Detection[] {
  const merged: Detection[] = [];
  for (const next of detections.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (!last || next.start >= last.end) merged.push(next);
    else if (next.end > last.end) merged[merged.length - 1] = { kind: last.kind, start: last.start, end: next.end };
  }
  return merged;
}

/** Returns the parts of the detections outside the holes. Both lists must be sorted and free of overlaps. */
export function subtract(detections: readonly Detection[], holes: readonly TextRange[]): Detection[] {
  const parts: Detection[] = [];
  let index = 0;
  for (const detection of detections) {
    const { kind, end } = detection;
    let start = detection.start;
    for (let hole = holes[index]; hole && hole.start < end; hole = holes[++index]) {
      if (hole.start > start) parts.push({ kind, start, end: hole.start });
      start = Math.max(start, hole.end);
      if (hole.end > end) break;
    }
    if (start < end) parts.push(start === detection.start ? detection : { kind, start, end });
  }
  return parts;
}

/** Widens sorted detections to the whole lines that they touch. */
export function widenToLines(text: string, detections: readonly Detection[]): Detection[] {
  const lines: Detection[] = [];
  for (const { kind, start, end } of detections) {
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
