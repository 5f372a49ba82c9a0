/** This file recognises commands that only ask a known program for its version, its help or a listing. */
import { setOf } from '../values.ts';
import { isReadOnlyVerb } from '../verbs.ts';
import type { Arguments, CommandRule } from './rule.ts';

/**
 * The only words that may come before the verb. After any other word, `list` could be a name, as in `brew install
 * list`.
 */
const GROUPS = setOf(`
  plugin plugins extension extensions cache component target toolchain override tool python self source repo repository
  group module env vars config machine profile hook pm pkg bundle services context builder buildx image container network
  volume system workload package addons box repoquery channel alias registry remote settings access token workspace krew
`);
const ALSO_CHANGES = /^--(fix|write|update|upgrade|install|delete|clean|repair|output-file|exec)(=|$)/;

export const isGroup = (word: string): boolean => GROUPS.has(word);

/**
 * Checks for a lone version or help flag. Short flags need care: `shutdown -h` halts, `bash -h` runs its input, and
 * `pytest -v` runs the tests.
 */
export function asksVersionOrHelp([word = '', ...more]: string[], rule: CommandRule, hasInput: boolean): boolean {
  if (more.length > 0) return false;
  if (/^--(version|help)$/.test(word)) return true;
  if (hasInput || (rule.verdict?.score ?? 0) >= 8 || word in (rule.options ?? {})) return false;
  if (rule.subcommands && /^(-v|--info|--list-\w+)$/.test(word)) return !rule.operands || word === '-v';
  return /^-(V|h|version|help)$/.test(word);
}

/** Checks whether a program with subcommands is only queried, as in `plugin list` or `clean --help`. */
export function isInquiry(
  rule: CommandRule,
  { operands, words }: Arguments,
  isListed: (word: string) => boolean,
): boolean {
  const [first = '', flag = '', ...more] = operands;
  // For a task runner, only help on a listed subcommand counts, because it passes every word that it does not know to
  // the project's code.
  if (!rule.subcommands || rule.operands) return isListed(first) && /^(-h|--help)$/.test(flag) && more.length === 0;
  // A listed subcommand is rated by its own rule. After an unknown option, the first operand may be that option's
  // value.
  const isTaken = isListed(first) || (words[0] !== first && operands.some(isListed));
  const verbAt = isTaken ? 0 : operands.findIndex((word, at) => !isGroup(word) || operands[at + 1] === '--help');
  const [verb = '', next = '', ...later] = operands.slice(verbAt);
  // An alias or a plugin may give `-h` any meaning, so it counts only after a listed subcommand.
  if (/^--(help(-\w+)?|list)$/.test(next) || (next === '-h' && isListed(verb)))
    return /^[a-z][a-z-]*$/.test(verb) && later.length === 0;
  const setsVersion = verb === 'version' && /^[^-]/.test(next);
  return !isTaken && !setsVersion && isReadOnlyVerb(verb) && !words.some((word) => ALSO_CHANGES.test(word));
}
