import { type Candidate, frame } from '../../context/index.ts';

type CountTokens = (text: string) => number;

/** Counts a candidate's tokens, including its heading and code fence. */
export function tokensOf({ heading, language, text }: Candidate, countTokens: CountTokens): number {
  const { prefix, suffix } = frame(heading, language, text);
  return countTokens(prefix + text + suffix);
}

/**
 * Counts how many of a candidate's first lines fit in `room` tokens with its frame. Lines inside a secret are
 * undefined.
 */
export function linesThatFit(
  candidate: Candidate,
  lines: readonly (string | undefined)[],
  room: number,
  countTokens: CountTokens,
): number {
  const fits = (count: number): boolean => {
    const text = lines
      .slice(0, count)
      .filter((line) => line !== undefined)
      .join('\n');
    return tokensOf({ ...candidate, text }, countTokens) <= room;
  };
  // The bound is doubled before it is bisected, so that only a small part of a huge file is tokenized.
  let [fitting, tooMany] = [0, 1];
  while (tooMany <= lines.length && fits(tooMany)) [fitting, tooMany] = [tooMany, tooMany * 2];
  tooMany = Math.min(tooMany, lines.length + 1);
  while (tooMany - fitting > 1) {
    const middle = (fitting + tooMany) >> 1;
    if (fits(middle)) fitting = middle;
    else tooMany = middle;
  }
  return fitting;
}
