import { groupBy, plural } from '../../base/index.ts';
import { type Exclusion, type Offer, oneLine } from '../../context/index.ts';
import type { Claim } from '../claims.ts';
import type { LineRange } from '../outline/symbol.ts';
import { describeLines } from './masking.ts';

/** Lists claims as one line for each file, with adjacent ranges joined. */
export const describeClaims = (claims: readonly Claim[]): string[] =>
  [...groupBy(claims, ({ file }) => file.path)].map(([path, own]) => {
    const ranges: LineRange[] = [];
    for (const { start, end } of own.sort((a, b) => a.start - b.start)) {
      const last = ranges.at(-1);
      if (last && start <= last.end + 1) last.end = Math.max(last.end, end);
      else ranges.push({ start, end });
    }
    return `${path}:${ranges.map(({ start, end }) => describeLines(start, end)).join(', ')}`;
  });

/** Builds the receipt's entries for lines that were offered and then removed. */
export const exclusionsOf = (claims: readonly Claim[], reason: string, detail: string): Exclusion[] =>
  claims.map(({ file, start, end }) => ({
    kind: 'code',
    path: file.path,
    startLine: start,
    endLine: end,
    reason,
    detail,
  }));

/** Builds a section that lists files and says what to do about them. Files that do not fit are only counted. */
export function offerNotice(
  section: string,
  { places, advice, excluded }: { places: readonly string[]; advice: string; excluded: Exclusion[] },
  room: number,
  countTokens: (text: string) => number,
): Offer {
  const listed: string[] = [];
  let left = room;
  for (const place of places.map(oneLine)) {
    left -= countTokens(place) + 1;
    if (left < 0 && listed.length > 0) break;
    listed.push(place);
  }
  const more = places.length > listed.length ? [`and ${plural(places.length - listed.length, 'more file')}`] : [];
  const text = [...listed, ...more, advice].join('\n');
  const notice = { kind: 'notice', trust: 'agent', heading: '', text, score: 1, required: true } as const;
  return {
    section,
    excluded,
    candidates: places.length > 0 ? [{ ...notice, reason: 'it names what is not shown' }] : [],
  };
}
