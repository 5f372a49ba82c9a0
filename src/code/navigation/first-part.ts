import { type Candidate, frame } from '../../context/index.ts';

type CountTokens = (text: string) => number;

export function tokensOf({ heading, language, text }: Candidate, countTokens: CountTokens): number {
  const { prefix, suffix } = frame(heading, language, text);
  return countTokens(prefix + text + suffix);
}

/** The number of a candidate's first lines that fit the room with its frame. A line inside a secret is undefined. */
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
  // The bound doubles before it is bisected, so that little of a huge file is counted.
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
