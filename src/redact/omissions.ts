/** Runs a detector on a text with some ranges left out, and maps its results back to offsets in the whole text. */
import type { Detection, Detector } from './types.ts';

export interface Omission {
  start: number;
  end: number;
  /** The text that the detector reads instead of the range. */
  replacement?: string;
}

/**
 * The text between two omissions: its start in the shortened text, and the amount to add to get offsets in the whole
 * text.
 */
interface Segment {
  start: number;
  shift: number;
}

function offsetInWhole(segments: readonly Segment[], at: number): number {
  let [low, high] = [0, segments.length];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if ((segments[middle]?.start ?? 0) <= at) low = middle;
    else high = middle;
  }
  return at + (segments[low]?.shift ?? 0);
}

/** Runs `detect` without the omissions, which must be sorted and must not overlap. */
export function detectWithout(omissions: readonly Omission[], text: string, detect: Detector): Detection[] {
  const segments: Segment[] = [{ start: 0, shift: 0 }];
  let shown = '';
  let at = 0;
  for (const { start, end, replacement = '' } of omissions) {
    shown += text.slice(at, start) + replacement;
    segments.push({ start: shown.length, shift: end - shown.length });
    at = end;
  }
  shown += text.slice(at);
  return detect(shown).map(({ kind, start, end, secret }) => ({
    kind,
    start: offsetInWhole(segments, start),
    end: offsetInWhole(segments, end - 1) + 1,
    secret: secret ?? shown.slice(start, end),
  }));
}
