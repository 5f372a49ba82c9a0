import ignore, { type Ignore } from 'ignore';
import { readLinesIfAny } from '../../base/index.ts';

/** The patterns in force in one folder. Paths are relative to the top folder that the patterns started from. */
export class IgnoreRules {
  readonly #ignoreCase: boolean;
  readonly #patterns: Ignore | undefined;

  constructor(ignoreCase: boolean, patterns?: Ignore) {
    this.#ignoreCase = ignoreCase;
    this.#patterns = patterns;
  }

  /** Adds the patterns in `file`, which apply below `prefix` and overrule all earlier ones. */
  with(file: string, prefix: string): IgnoreRules {
    const lines = readPatterns(file);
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
 * Git matches bytes, and folds the case of ASCII only. So every other byte becomes a character for private use, which
 * has no case. Accents are composed first, as git does on the file systems that take them apart.
 */
const inBytes = (text: string): string =>
  /[^\p{ASCII}]/u.test(text)
    ? Array.from(Buffer.from(text.normalize('NFC')), (byte) =>
        String.fromCharCode(byte < 0x80 ? byte : 0xe000 + byte),
      ).join('')
    : text;

const readPatterns = (file: string): string[] => readLinesIfAny(file).filter((line) => !/^(#|!?\/?\s*$)/.test(line));

/**
 * Rewrites a pattern from the ignore file in `prefix` so that it is relative to the top folder. All patterns can then
 * share one list, which gives git's precedence even where a deeper file includes a folder again.
 */
function rebase(line: string, prefix: string): string {
  if (prefix === '') return line;
  const negation = line.startsWith('!') ? '!' : '';
  const pattern = line.slice(negation.length);
  const isAnchored = pattern.trimEnd().slice(0, -1).includes('/');
  const folder = prefix.replace(/[\\*?[\]]/g, '\\$&');
  return `${negation}/${folder}${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}
