/** Finds numbers by their layout, and leaves the decision about each to a validator. */
import { matchAt, raw, WORD_START } from '../patterns.ts';
import type { Detector, Sighting } from '../types.ts';

/** A number must not be a piece of a longer one, of a decimal fraction or of an identifier. */
export const standingAlone = (layout: string): RegExp =>
  new RegExp(raw`${WORD_START}(?<!\d[.-]|_)(?:${layout})(?!\w|[.-]\d)`, 'g');

/** The fingerprint of a number does not depend on how it is grouped. */
export const compact = (number: string): string => number.replace(/[^A-Za-z\d]/g, '').toUpperCase();

/** `accept` returns the start of the candidate that is a valid number, if there is one. */
export function numberDetector(
  kind: string,
  layout: RegExp,
  accept: (candidate: string, text: string, start: number) => string | undefined,
): Detector {
  return (text) => {
    const sightings: Sighting[] = [];
    for (let from = 0; ; ) {
      const match = matchAt(layout, text, from);
      if (!match) return sightings;
      const number = accept(match[0], text, match.index);
      from = match.index + (number?.length ?? 1);
      if (number) sightings.push({ kind, start: match.index, end: from, secret: compact(number) });
    }
  };
}

/** A candidate may run on into the next number or word, so it is also tried without its last groups, longest first. */
export const shortenings = (candidate: string): string[] => [
  candidate,
  ...Array.from(candidate.matchAll(/(?<=\w) /g), ({ index }) => candidate.slice(0, index)).reverse(),
];
