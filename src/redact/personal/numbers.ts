/** Finds numbers by their layout, and lets a validator decide on each. */
import { matchAt, raw, WORD_START } from '../patterns.ts';
import type { Detection, Detector } from '../types.ts';

/** Builds a pattern for a number that is not part of a longer number, a decimal fraction or an identifier. */
export const standingAlone = (layout: string): RegExp =>
  new RegExp(raw`${WORD_START}(?<!\d[.-]|_)(?:${layout})(?!\w|[.-]\d)`, 'g');

/** Removes separators, so that a number's fingerprint does not depend on how it is grouped. */
export const compact = (number: string): string => number.replace(/[^A-Za-z\d]/g, '').toUpperCase();

/** Builds a detector. `accept` returns the prefix of the candidate that is a valid number, if there is one. */
export function numberDetector(
  kind: string,
  layout: RegExp,
  accept: (candidate: string, text: string, start: number) => string | undefined,
): Detector {
  return (text) => {
    const detections: Detection[] = [];
    for (let from = 0; ; ) {
      const match = matchAt(layout, text, from);
      if (!match) return detections;
      const number = accept(match[0], text, match.index);
      from = match.index + (number?.length ?? 1);
      if (number) detections.push({ kind, start: match.index, end: from, secret: compact(number) });
    }
  };
}

/**
 * Returns the candidate and its prefixes without the last groups, longest first, because it may run on into the next
 * number or word.
 */
export const shortenings = (candidate: string): string[] => [
  candidate,
  ...Array.from(candidate.matchAll(/(?<=\w) /g), ({ index }) => candidate.slice(0, index)).reverse(),
];
