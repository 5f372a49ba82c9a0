import { diffArrays } from 'diff/lib/diff/array.js';
import { groupBy } from '../../base/index.ts';

// Diffing takes time quadratic in the number of edits. With more than this, lines are paired by their text alone.
const MAX_EDITS = 3000;

/**
 * Applies the line endings of `original` to `text`. An unchanged line keeps its own, and a new line gets the commonest.
 */
export function withLineEndingsOf(original: string, text: string): string {
  if (!original.includes('\r')) return text;
  if (!original.includes('\n')) return text.replaceAll('\n', '\r');
  const endings: string[] = original.match(/\r?\n/g) ?? [];
  const crlfCount = endings.filter((ending) => ending === '\r\n').length;
  const prevailing = crlfCount * 2 > endings.length ? '\r\n' : '\n';
  if (crlfCount === 0 || crlfCount === endings.length) return text.replaceAll('\n', prevailing);

  const lines = text.split('\n');
  const origins = originsOf(original.split(/\r?\n/), lines);
  return lines
    .map((line, at) => (at === lines.length - 1 ? line : line + (endings[origins[at] ?? -1] ?? prevailing)))
    .join('');
}

/** Returns, for each line of `after`, its index in `before`, or undefined if it is new. */
function originsOf(before: string[], after: string[]): (number | undefined)[] {
  const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!changes) {
    const unused = groupBy([...before.keys()].reverse(), (at) => before[at]);
    return after.map((line) => unused.get(line)?.pop());
  }
  let next = 0;
  return changes.flatMap(({ added, removed, value }) => {
    const origins = value.map(() => (added ? undefined : next++));
    return removed ? [] : origins;
  });
}
