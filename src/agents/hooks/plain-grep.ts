// Works out when a grep cannot print anything from a restricted file. A command that is not understood is assumed to
// print it.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { KEEPS_LINES } from './searches.ts';

interface Grep {
  letters: string;
  pattern: string;
}

/** Matches a word that the shell passes on unchanged, apart from removing its quotes. */
const WORD = String.raw`(?:'[^'\n]*'|"(?:[^"$\x60\\\n]|\\[|.b])*"|[\w./:@%+,=-])+`;
/**
 * Matches a file filter with an unquoted wildcard. It requires a `*`, so that no word matches both this pattern and
 * `WORD`, which would make a failed match slow.
 */
const FILE_FILTER = String.raw`--(?:include|exclude|exclude-dir)=[\w.-]*\*[\w*.-]*`;
const COMMAND = new RegExp(
  String.raw`^(?:cd [\w./-]+ && )?([ef]?)grep((?: +(?:${FILE_FILTER}|${WORD}))+)(?: 2>(?:&1|/dev/null))? *((?:\|[^|]+)*)$`,
);
/** Matches options that take no separate value and print no lines of a file without a match. */
const OPTION = /^-(?:[rRnHiIwxEFsolLcq]+|[ABCm]\d+)$|^--(?:recursive|line-number|(?:include|exclude|exclude-dir)=.*)$/;
const MAX_COMMAND_LENGTH = 1000;
const LIMITS = { files: 200, bytes: 256 * 1024 };

function readGrep(command: string): Grep | undefined {
  const [, variant = '', rest, pipes = ''] =
    (command.length <= MAX_COMMAND_LENGTH && COMMAND.exec(command.trim())) || [];
  if (
    rest === undefined ||
    !pipes
      .split('|')
      .slice(1)
      .every((filter) => KEEPS_LINES.test(filter.trim()))
  )
    return undefined;
  const words = (rest.replace(/ (-[ABCm]) (?=\d+ )/g, ' $1').match(/(?:'[^']*'|"[^"]*"|\S)+/g) ?? []).map((word) =>
    word === '--files-with-matches' ? '-l' : word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'),
  );
  const at = words.findIndex((word) => !word.startsWith('-'));
  const pattern = words[at];
  if (pattern === undefined || words.some((word) => word.startsWith('-') && !OPTION.test(word))) return undefined;
  // Some versions of grep treat an option after the pattern as a file name, so `-l` counts only before the pattern.
  const letters = words.filter((word, place) => /^-\w/.test(word) && (place < at || !/[lLcq]/.test(word)));
  if (words.slice(at).some((word) => /^-\w*[iEF]/.test(word) && !letters.includes(word))) return undefined;
  return { letters: variant.toUpperCase() + letters.join(''), pattern };
}

/**
 * Returns, for each alternative of a pattern, the literal texts that every match contains. Returns undefined if the
 * pattern is too complex.
 */
function literalsOf({ letters, pattern }: Grep): string[][] | undefined {
  const literal = letters.includes('E') ? /^[\w :;,=<>@#%&!'"/~-]*$/ : /^[\w :;,=<>@#%&!'"/~()-]*$/;
  const alternatives = pattern.split(/\\?\|/).map((one) => one.split(/\.\*|\\[b.]|[.^$]/));
  return alternatives.flat().every((text) => literal.test(text)) ? alternatives : undefined;
}

/**
 * Returns a test of whether `command` could print part of a restricted file, given the file's path relative to `root`.
 */
export function exposureOf(command: string | undefined, root: string): (path: string) => boolean {
  const grep = command === undefined ? undefined : readGrep(command);
  if (grep && /[lLcq]/.test(grep.letters)) return () => false;
  const alternatives = grep && literalsOf(grep);
  if (!grep || !alternatives) return () => true;

  const fold = (text: string) => (grep.letters.includes('i') ? text.toLowerCase() : text);
  const mayMatch = (file: string): boolean => {
    try {
      const stats = statSync(file);
      if (!stats.isFile() || stats.size > LIMITS.bytes) return true;
      // Zero bytes are removed, because some versions of grep decode UTF-16, in which ASCII letters alternate with zero
      // bytes.
      const content = fold(readFileSync(file, 'latin1').replaceAll('\0', ''));
      return alternatives.some((texts) => texts.every((text) => content.includes(fold(text))));
    } catch {
      return true;
    }
  };
  const known = new Map<string, boolean>();
  return (path) => {
    if (!known.has(path)) known.set(path, known.size >= LIMITS.files || mayMatch(join(root, path)));
    return known.get(path) ?? true;
  };
}
