export const hasWildcard = (text: string): boolean => /[*?]|\[./.test(text);

type Fits = (wanted: string, item: string) => boolean;

/**
 * Matches items against a pattern in which `any` matches any number of items. Backtracking only to the last `any` keeps
 * a hostile pattern from being slow.
 */
function matchesAll(pattern: ArrayLike<string>, items: ArrayLike<string>, any: string, fits: Fits): boolean {
  let [inPattern, lastAny, resumeAt] = [0, -1, 0];
  for (let at = 0; at < items.length; ) {
    const wanted = pattern[inPattern];
    if (wanted === any) [lastAny, resumeAt] = [inPattern++, at];
    else if (wanted !== undefined && fits(wanted, items[at] ?? '')) [inPattern, at] = [inPattern + 1, at + 1];
    else if (lastAny >= 0) [inPattern, at] = [lastAny + 1, ++resumeAt];
    else return false;
  }
  while (pattern[inPattern] === any) inPattern++;
  return inPattern === pattern.length;
}

const characterFits: Fits = (wanted, given) => wanted === '?' || wanted === given;

/** Checks whether a shell pattern matches a name. A set in brackets is assumed to match any character. */
export const patternMatches = (pattern: string, name: string): boolean =>
  matchesAll(pattern.replace(/\[[^\]]{1,60}\]+/g, '?'), name, '*', characterFits);

export const nameMatches: Fits = (wanted, name) =>
  wanted === name || (!(name.startsWith('.') && /^[*?]/.test(wanted)) && patternMatches(wanted, name));

/**
 * Matches a glob against a path, both split into segments. `**` matches any number of folders, and `*` or `?` does not
 * match a leading dot.
 */
export const pathMatches = (glob: string[], names: string[]): boolean => matchesAll(glob, names, '**', nameMatches);
