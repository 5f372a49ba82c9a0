import picomatch from 'picomatch';

export type PathMatcher = (path: string) => boolean;

/** A path as Docket compares it: with `/`, composed accents, and no `./` before or `/` after. */
export function normalisePath(path: string): string {
  const slashed = process.platform === 'win32' ? path.replaceAll('\\', '/') : path;
  return slashed
    .normalize('NFC')
    .replace(/^(\.\/)+/, '')
    .replace(/(?<=.)\/+$/, '');
}

export const isGlob = (pattern: string): boolean => picomatch.scan(pattern).isGlob;

/**
 * Matches as people expect from .gitignore: a pattern without a slash matches at any depth, a folder stands for all
 * that is in it, and `!pattern` takes back what earlier patterns matched.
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
  const spellings = [bare, bare.replace(/[()[\]]/g, '\\$&')].map((glob) => (anchored ? glob : `**/${glob}`));
  const globs = [...new Set(spellings)].flatMap((glob) => [glob, `${glob}/**`]);
  // Without the `s` flag a line break in a name would slip past every rule.
  const isMatch = picomatch(globs, { dot: true, windows: false, nonegate: true, flags: ignoreCase ? 'is' : 's' });
  return (path) => isMatch(path);
}

/** In a pattern of names, `*` stands for any text. */
export const matchesName = (pattern: string, name: string): boolean =>
  new RegExp(
    `^${pattern
      .split('*')
      .map((text) => text.replace(/[^\w]/g, (character) => `\\${character}`))
      .join('.*')}$`,
  ).test(name);
