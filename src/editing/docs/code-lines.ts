import { escapeRegExp } from '../../base/index.ts';
import { ownName } from './convention.ts';

const MODIFIER =
  '(?:export|default|declare|pub(?:\\([\\w: ]+\\))?|public|private|protected|static|final|abstract|async|unsafe)';
const KEYWORD = '(?:def|class|function\\*?|func|fn|interface|struct|enum|trait|record|impl|type|const|let|var)';

const CODE = [
  new RegExp(
    `^(?:${MODIFIER} )*${KEYWORD} (?:\\(|[\\w$]+ ?[(<[{:=;]|[\\w$]+ (?:extends|implements|struct|interface)\\b)`,
  ),
  new RegExp(`^(?:${MODIFIER} )+.*[({=;]`),
  /^(import [\w.{*"'(].*['";(]$|import [\w.]+( as \w+)?$|from [\w.]+ import |package [\w.]+;?$|use \w+::|#!?\[|#include)/,
  /^(if|elif|for|while|with|try|else|except)\b.*:$/,
  /^(return|raise|throw|yield|await|assert) (\S+$|.*[)\]};]$)|^(pass|return|\.\.\.)$/,
  /^[\w$.[\]]+(, \w+)* (:|[-+*|])?= \S/,
  /^[\w$.:!]+\(.*[(),;]$|^@[\w.]+(\(.*)?$/,
  /\{$|[)\]]\s*;$|=>$|^[\s()[\]{};,]+$/,
];
const MAX_LINE_LENGTH = 400;

/** Guesses whether a line is code. It uses no parser, since a weak model's code seldom parses. */
export function looksLikeCode(line: string): boolean {
  const words = line.trim();
  if (words.length > MAX_LINE_LENGTH || /^@(param|returns?|throws|example|remarks|see)\b/.test(words)) return false;
  return CODE.some((pattern) => pattern.test(words));
}

/** Returns the index of the line that starts the definition of `name`, or -1. */
export function indexOfDefinition(lines: readonly string[], name: string): number {
  const own = `(?<![\\w$.])${escapeRegExp(ownName(name))}(?![\\w$])`;
  const opening = new RegExp(`\\b${KEYWORD} (\\([^()]*\\) )?${own}|^[\\w\\s<>[\\],.?*]*${own} ?[(<=]`);
  return lines.findIndex((line) => looksLikeCode(line) && opening.test(line));
}
