import { basename, dirname } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { DocketError, problemWithRule, tryReadLines, withCorrectedRules } from '../../base/index.ts';

/**
 * The ignore patterns that apply in one folder. Paths are relative to the top folder, where the first patterns came
 * from.
 */
export class IgnoreRules {
  readonly #ignoreCase: boolean;
  readonly #patterns: Ignore | undefined;

  constructor(ignoreCase: boolean, patterns?: Ignore) {
    this.#ignoreCase = ignoreCase;
    this.#patterns = patterns;
  }

  /** Returns a copy with the patterns in `file` added. They apply below `prefix` and override all earlier ones. */
  with(file: string, prefix: string): IgnoreRules {
    const lines =
      basename(file) === '.docketignore'
        ? readDocketignore(file).flatMap(({ patterns }) => patterns)
        : tryReadLines(file).filter(isPattern);
    return this.withPatterns(lines, prefix);
  }

  withPatterns(lines: readonly string[], prefix: string): IgnoreRules {
    if (lines.length === 0) return this;
    const patterns = ignore({ ignorecase: this.#ignoreCase, allowRelativePaths: true })
      .add(this.#patterns ?? [])
      .add(lines.map((line) => inBytes(rebase(line, prefix))));
    return new IgnoreRules(this.#ignoreCase, patterns);
  }

  /** Whether the patterns cover a path. A folder's path must end with a slash. */
  ignores(path: string): boolean {
    return this.#patterns?.ignores(inBytes(path)) ?? false;
  }

  /** Whether the patterns cover a folder's children whatever their names, as both `build/` and `build/*` do. */
  ignoresAllIn(folder: string): boolean {
    return this.ignores(`${folder}\u0001/`);
  }
}

/**
 * Encodes text so that patterns match as they do in git, which compares bytes and folds only ASCII case. Each non-ASCII
 * byte becomes a private-use character, which has no case. Accents are composed first, as git does on file systems that
 * decompose them.
 */
const inBytes = (text: string): string =>
  /[^\p{ASCII}]/u.test(text)
    ? Array.from(Buffer.from(text.normalize('NFC')), (byte) =>
        String.fromCharCode(byte < 0x80 ? byte : 0xe000 + byte),
      ).join('')
    : text;

const isPattern = (line: string): boolean => !/^(#|!?\/?\s*$)/.test(line);

/**
 * Reads a .docketignore, and returns each rule with the patterns that it expands to. Git's own ignore files get no such
 * expansion.
 */
export function readDocketignore(file: string): { rule: string; line: number; patterns: string[] }[] {
  return tryReadLines(file).flatMap((rule, index) => {
    if (!isPattern(rule.trimStart())) return [];
    const problem =
      problemWithRule(rule) ?? (countExpansions(rule) > MAX_EXPANSIONS && 'has too many choices in braces');
    if (problem) throw new DocketError('invalid_input', `Invalid ${file}: the rule ${problem} (line ${index + 1})`);
    const patterns = withCorrectedRules([rule], dirname(file))
      .flatMap((pattern) => [pattern, ...(pattern.startsWith('!') ? [] : expandBraces(pattern))])
      .map((pattern) => pattern.replace(/^\.\/(?=.)/, '/'));
    return { rule, line: index + 1, patterns: [...new Set(patterns)].filter(isPattern) };
  });
}

const MAX_EXPANSIONS = 1000;

const countExpansions = (rule: string): number =>
  (rule.match(/\{[^{}]*\}/g) ?? []).reduce((count, choices) => count * choices.split(',').length, 1);

/** Expands `{a,b}`. The .gitignore syntax has no braces, but docket.yaml does, so people write them here too. */
function expandBraces(pattern: string): string[] {
  const [, before, choices, after] = /^([^{}]*)\{([^{}]*,[^{}]*)\}(.*)$/.exec(pattern) ?? [];
  if (choices === undefined) return [pattern];
  const ends = expandBraces(after ?? '');
  return choices.split(',').flatMap((choice) => ends.map((end) => `${before}${choice}${end}`));
}

/**
 * Rewrites a pattern from the ignore file in `prefix` so that it is relative to the top folder. All patterns can then
 * share one list, which keeps git's precedence even where a deeper file re-includes a folder.
 */
function rebase(line: string, prefix: string): string {
  if (prefix === '') return line;
  const negation = line.startsWith('!') ? '!' : '';
  const pattern = line.slice(negation.length);
  const isAnchored = pattern.trimEnd().slice(0, -1).includes('/');
  const folder = prefix.replace(/[\\*?[\]]/g, '\\$&');
  return `${negation}/${folder}${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}
