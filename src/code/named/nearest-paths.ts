import { posix } from 'node:path';
import { compareText } from '../../base/index.ts';
import { oneLine } from '../../context/index.ts';

const MAX_PATHS = 5;
const MIN_SIMILARITY = 0.5;
/** A path that scores more than this below the best one is not suggested, because it would only distract. */
const MAX_GAP = 0.25;

function letterPairs(text: string): Set<string> {
  const padded = ` ${text.toLowerCase()} `;
  return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)));
}

/** Returns a function that computes Dice's coefficient between a text and the wanted one, from 0 to 1. */
function similarityTo(wanted: string): (text: string) => number {
  const own = [...letterPairs(wanted)];
  return (text) => {
    const other = letterPairs(text);
    return (2 * own.filter((pair) => other.has(pair)).length) / (own.length + other.size);
  };
}

/**
 * Finds the paths most similar to one that does not exist, best first. The file's name counts more than its folders.
 */
export function nearestPaths(wanted: string, paths: Iterable<string>): string[] {
  const [byName, byPath] = [similarityTo(posix.parse(wanted).name), similarityTo(wanted)];
  const scored = [...paths]
    .flatMap((path) => {
      const similarity = byName(posix.parse(path).name);
      return similarity >= MIN_SIMILARITY ? { path, score: similarity + byPath(path) / 2 } : [];
    })
    .sort((a, b) => b.score - a.score || compareText(a.path, b.path));
  const minScore = (scored[0]?.score ?? 0) - MAX_GAP;
  return scored.slice(0, MAX_PATHS).flatMap(({ path, score }) => (score >= minScore ? path : []));
}

/** Returns "Did you mean …? " with the nearest paths and a trailing space, or an empty string if none is near. */
export function suggestPaths(wanted: string, paths: Iterable<string>): string {
  const nearest = nearestPaths(wanted, paths);
  return nearest.length > 0 ? `Did you mean ${nearest.map(oneLine).join(', ')}? ` : '';
}
