import picomatch from 'picomatch';

export type PathMatcher = (path: string) => boolean;

/** Normalises a path for comparison: `/` as the separator, composed accents, and no leading `./` or trailing `/`. */
export function normalisePath(path: string): string {
  const slashed = process.platform === 'win32' ? path.replaceAll('\\', '/') : path;
  return slashed
    .normalize('NFC')
    .replace(/^(\.\/)+/, '')
    .replace(/(?<=.)\/+$/, '');
}

export const isGlob = (pattern: string): boolean => picomatch.scan(pattern).isGlob;

/**
 * Returns a matcher that works like .gitignore: a pattern without a slash matches at any depth, a folder matches
 * everything in it, and `!pattern` excludes what earlier patterns matched.
 */
export function globMatcher(patterns: readonly string[], { ignoreCase = false } = {}): PathMatcher {
  const rules = patterns.map((pattern) => {
    const negated = pattern.startsWith('!');
    return { negated, matches: compile(negated ? pattern.slice(1) : pattern, ignoreCase) };
  });
  const unmatched = rules[0]?.negated ?? false;
  return (path) => {
    const rule = rules.findLast(({ matches }) => matches(path.normalize('NFC')));
    return rule ? !rule.negated : unmatched;
  };
}

function compile(pattern: string, ignoreCase: boolean): PathMatcher {
  const bare = normalisePath(pattern).replace(/^\//, '');
  if (bare === '' || bare === '.') return () => true;
  const anchored = /^\.?\//.test(pattern) || bare.includes('/');
  // Names such as app/(shop)/[id] are common, so a pattern also matches as a literal.
  const variants = [bare, bare.replace(/[()[\]]/g, '\\$&')].map((glob) => (anchored ? glob : `**/${glob}`));
  const globs = [...new Set(variants)].flatMap((glob) => [glob, `${glob}/**`]);
  // Without the `s` flag, a file with a line break in its name would match no rule.
  const isMatch = picomatch(globs, { dot: true, windows: false, nonegate: true, flags: ignoreCase ? 'is' : 's' });
  return (path) => isMatch(path);
}

/** Whether a name matches a pattern in which `*` matches any text. */
export const matchesName = (pattern: string, name: string): boolean =>
  new RegExp(
    `^${pattern
      .split('*')
      .map((text) => text.replace(/[^\w]/g, (character) => `\\${character}`))
      .join('.*')}$`,
  ).test(name);
