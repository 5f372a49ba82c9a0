/** Runs a detector on a text with some pieces left out, and gives what it finds in offsets of the whole text. */
import type { Detector, Sighting } from './types.ts';

export interface Omission {
  start: number;
  end: number;
  /** What the detector reads in its place. */
  standIn?: string;
}

/** A stretch between two omissions: where it starts without them, and how much further on it is with them. */
interface Stretch {
  start: number;
  shift: number;
}

function offsetInWhole(stretches: readonly Stretch[], at: number): number {
  let [low, high] = [0, stretches.length];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if ((stretches[middle]?.start ?? 0) <= at) low = middle;
    else high = middle;
  }
  return at + (stretches[low]?.shift ?? 0);
}

/** The omissions must be in order and must not overlap. */
export function detectWithout(omissions: readonly Omission[], text: string, detect: Detector): Sighting[] {
  const stretches: Stretch[] = [{ start: 0, shift: 0 }];
  let shown = '';
  let at = 0;
  for (const { start, end, standIn = '' } of omissions) {
    shown += text.slice(at, start) + standIn;
    stretches.push({ start: shown.length, shift: end - shown.length });
    at = end;
  }
  shown += text.slice(at);
  return detect(shown).map(({ kind, start, end, secret }) => ({
    kind,
    start: offsetInWhole(stretches, start),
    end: offsetInWhole(stretches, end - 1) + 1,
    secret: secret ?? shown.slice(start, end),
  }));
}
