// A rule that keeps files out leaks them if it is mistyped, and nothing shows that. So such a rule is matched both as it
// is written and as it was plainly meant, and one whose meaning is unclear is refused.
import { homedir } from 'node:os';
import { posix } from 'node:path';
import { normalisePath } from './globs.ts';

const INVISIBLE = /\p{Cf}/gu;
const COMMENT = /\s+(?:#|\/\/\s).*/;
const BULLET = /^(?:[-‐–—•·]\s*|[*+]\s+)/;
const QUOTES = /^["'`´“”„‟‘’‚«»‹›＂＇]+|["'`´“”„‟‘’‚«»‹›＂＇]+$/g;
/** A comma inside braces belongs to the glob. */
const SEPARATOR = /[,;，、](?![^{]*\})/;
const EVERYTHING = /^(?!\.\.)[*/.]+$/;
const HOME = /^(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=\/)/;
const REGULAR_EXPRESSION = /^\^|^\.[*+]\\\.|\\\.[\w()|?]+\$$|\.[*+]\$$/;

/** Says why a rule cannot be read, if it cannot. */
export function problemWithRule(rule: string): string | undefined {
  if (/[\p{Cc}\u2028\u2029]/u.test(rule.replace(COMMENT, '').trim()))
    return 'has a line break or a control character, such as the \\t of a path in double quotes; write one path, with /';
  if (REGULAR_EXPRESSION.test(rule.trim())) return 'looks like a regular expression; write a glob, such as **/*.pem';
  if (intendedPaths(rule).some((path) => path === '..' || path.startsWith('../')))
    return 'leads out of its folder with .., where it can match nothing';
  return undefined;
}

/**
 * Gives the rules with their intended spellings added. `folder` is the one that they are relative to, so that an absolute
 * path into it can be read. A rule that starts with `!` lets files in, and so is taken only as it is written.
 */
export const withIntendedRules = (rules: readonly string[], folder?: string): string[] =>
  rules.flatMap((rule) => [...new Set([rule, ...intendedPaths(rule).map((path) => relativeTo(folder, path))])]);

function intendedPaths(rule: string): string[] {
  if (rule.startsWith('!')) return [];
  const whole = unwrap(rule.replace(INVISIBLE, '').replace(/\s/g, ' ').replace(COMMENT, ''));
  // A name may hold a comma or a space, so the whole counts beside its parts.
  const parts = whole
    .replace(/^\[(.*[,/].*)\]$/, '$1')
    .split(SEPARATOR)
    .map(unwrap);
  return (
    [whole, ...parts, ...parts.flatMap(pathsSideBySide)]
      .filter((path) => path !== '' && !path.startsWith('!'))
      .map(tidyPath)
      // Sound rules such as `*,v` and `-*` must not come to mean every file.
      .filter((path) => !EVERYTHING.test(path) || EVERYTHING.test(rule.trim().replace(QUOTES, '')))
  );
}

const unwrap = (text: string): string => text.trim().replace(BULLET, '').replace(QUOTES, '').trim();

/** Splits at spaces only if every word looks like a path, since "My Documents" is one name. */
function pathsSideBySide(text: string): string[] {
  const words = text.split(/(?<!\\) +(?![^{]*\})/).map(unwrap);
  return words.every((word) => /[/\\*]|^\./.test(word)) ? words : [];
}

function tidyPath(path: string): string {
  const slashed = path
    // In an ignore file, a backslash also escapes a space, and a # or ! at the start.
    .replace(/\\(?! )(?<!^\\(?=[#!]))/g, '/')
    .replace(HOME, () => normalisePath(homedir()))
    .replace(/\{[^{}]*\}/g, (choices) => choices.replace(/(?<=[{,]) +| +(?=[,}])/g, ''));
  const tidy = posix.normalize(slashed);
  // The leading ./ anchors a rule, so it stays.
  return slashed.startsWith('./') && !/^\.\.?(\/|$)/.test(tidy) ? `./${tidy}` : tidy;
}

function relativeTo(folder: string | undefined, path: string): string {
  const start = folder && `${normalisePath(folder)}/`;
  return start && path.startsWith(start) ? `./${path.slice(start.length)}` : path;
}
