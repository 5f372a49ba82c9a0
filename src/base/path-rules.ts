// A mistyped rule for keeping files out would silently let them through. Such a rule is therefore matched both as it is
// written and as it was evidently meant, and a rule whose meaning is unclear is refused.
import { homedir } from 'node:os';
import { posix } from 'node:path';
import { normalisePath } from './globs.ts';

const INVISIBLE = /\p{Cf}/gu;
const COMMENT = /\s+(?:#|\/\/\s).*/;
const BULLET = /^(?:[-‐–—•·]\s*|[*+]\s+)/;
const QUOTES = /^["'`´“”„‟‘’‚«»‹›＂＇]+|["'`´“”„‟‘’‚«»‹›＂＇]+$/g;
/** Matches a separator between paths. A comma inside braces is skipped, because it belongs to the glob. */
const SEPARATOR = /[,;，、](?![^{]*\})/;
const EVERYTHING = /^(?!\.\.)[*/.]+$/;
const HOME = /^(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=\/)/;
const REGULAR_EXPRESSION = /^\^|^\.[*+]\\\.|\\\.[\w()|?]+\$$|\.[*+]\$$/;

/** Returns the reason why a rule is invalid, or undefined if it is valid. */
export function problemWithRule(rule: string): string | undefined {
  if (/[\p{Cc}\u2028\u2029]/u.test(rule.replace(COMMENT, '').trim()))
    return 'has a line break or a control character, such as the \\t of a path in double quotes; write one path, with /';
  if (REGULAR_EXPRESSION.test(rule.trim())) return 'looks like a regular expression; write a glob, such as **/*.pem';
  if (intendedPaths(rule).some((path) => path === '..' || path.startsWith('../')))
    return 'leads out of its folder with .., where it can match nothing';
  return undefined;
}

/**
 * Returns the rules together with their corrected forms. An absolute path into `folder` is made relative to it. A rule
 * that starts with `!` lets files in, so it is never corrected.
 */
export const withCorrectedRules = (rules: readonly string[], folder?: string): string[] =>
  rules.flatMap((rule) => [...new Set([rule, ...intendedPaths(rule).map((path) => relativeTo(folder, path))])]);

function intendedPaths(rule: string): string[] {
  if (rule.startsWith('!')) return [];
  const whole = unwrap(rule.replace(INVISIBLE, '').replace(/\s/g, ' ').replace(COMMENT, ''));
  // A file name may hold a comma or a space, so the whole rule is kept as well as its parts.
  const parts = whole
    .replace(/^\[(.*[,/].*)\]$/, '$1')
    .split(SEPARATOR)
    .map(unwrap);
  return (
    [whole, ...parts, ...parts.flatMap(splitAtSpaces)]
      .filter((path) => path !== '' && !path.startsWith('!'))
      .map(tidyPath)
      // Correcting a valid rule such as `*,v` or `-*` must not make it match every file.
      .filter((path) => !EVERYTHING.test(path) || EVERYTHING.test(rule.trim().replace(QUOTES, '')))
  );
}

const unwrap = (text: string): string => text.trim().replace(BULLET, '').replace(QUOTES, '').trim();

/** Splits at spaces only if every word looks like a path, since "My Documents" is one name. */
function splitAtSpaces(text: string): string[] {
  const words = text.split(/(?<!\\) +(?![^{]*\})/).map(unwrap);
  return words.every((word) => /[/\\*]|^\./.test(word)) ? words : [];
}

function tidyPath(path: string): string {
  const slashed = path
    // Backslashes become slashes, except those that escape a space or a leading # or !, as they do in an ignore file.
    .replace(/\\(?! )(?<!^\\(?=[#!]))/g, '/')
    .replace(HOME, () => normalisePath(homedir()))
    .replace(/\{[^{}]*\}/g, (choices) => choices.replace(/(?<=[{,]) +| +(?=[,}])/g, ''));
  const tidy = posix.normalize(slashed);
  // A leading ./ anchors a rule, so it is kept.
  return slashed.startsWith('./') && !/^\.\.?(\/|$)/.test(tidy) ? `./${tidy}` : tidy;
}

function relativeTo(folder: string | undefined, path: string): string {
  const start = folder && `${normalisePath(folder)}/`;
  return start && path.startsWith(start) ? `./${path.slice(start.length)}` : path;
}
