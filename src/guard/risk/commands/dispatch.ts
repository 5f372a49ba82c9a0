import { posix } from 'node:path';
import { byName, DECODED, FETCHED, isKnown } from '../values.ts';
import { judgeNames, verbsAmong } from '../verbs.ts';
import { COMPUTED, NOT_KNOWN, READS, RUNS_DECODED, RUNS_STREAM, verdict } from '../verdicts.ts';
import { hasWildcard, patternMatches } from '../wildcards.ts';
import { applyRule } from './apply-rule.ts';
import { BUILTINS } from './builtins.ts';
import { CLOUD } from './cloud.ts';
import { CONTAINERS } from './containers.ts';
import { DATABASES } from './databases.ts';
import { DOCKET } from './docket.ts';
import { FILES } from './files.ts';
import { GIT } from './git.ts';
import { asksVersionOrHelp } from './inquiries.ts';
import { INTERPRETERS } from './interpreters.ts';
import { NETWORK } from './network.ts';
import { PACKAGES } from './packages.ts';
import { type RatedCall, ruleOf } from './rule.ts';
import { SYSTEM } from './system.ts';
import { TEXT } from './text.ts';
import { TOOLCHAINS } from './toolchains.ts';
import { WRAPPERS } from './wrappers.ts';

const SHELL_TABLES = [BUILTINS, WRAPPERS, TEXT, FILES, NETWORK, SYSTEM, INTERPRETERS];
const COMMANDS = byName(...SHELL_TABLES, GIT, PACKAGES, TOOLCHAINS, CONTAINERS, CLOUD, DATABASES, DOCKET);

const PROGRAM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin$/;
const VARIANT = /^(mkfs|fsck|newfs)[._].*|(?<=[a-z])[-@]?\d[\d.]{0,12}$|@latest$/;
const MAX_MATCHES = 20;
const NAMED_BY_PATTERN = verdict(6, 'names a program by a wildcard', 'obfuscated');

/**
 * Normalises a program's name for the rule tables. Some file systems ignore case, and many names include a version or
 * variant.
 */
function tableNameOf(word: string): string {
  const file = posix.basename(word).toLowerCase();
  const name = file.replace(/\.(exe|cmd)$/, '');
  return COMMANDS.has(name) ? name : name.replace(VARIANT, '$1');
}

export const isKnownCommand = (word: string): boolean => COMMANDS.has(tableNameOf(word));

/** Finds the rule for a command and applies it. A command without a rule is rated by its name. */
export function dispatch(call: RatedCall, [word = '', ...words]: string[]): void {
  const name = tableNameOf(word);
  const entry = COMMANDS.get(name);
  const isOwnFile = word.includes('/') && !PROGRAM_FOLDER.test(posix.dirname(word));

  if (word.includes(FETCHED)) call.note(RUNS_STREAM);
  else if (word.includes(DECODED)) call.note(RUNS_DECODED);
  else if (!isKnown(word)) call.note(COMPUTED);
  else if (isOwnFile || (word.includes('/') && call.scope.analysis.contents.has(word))) {
    call.executions.push({ kind: 'file', path: word });
  }

  if (entry) {
    if (asksVersionOrHelp(words, ruleOf(entry), call.input !== '')) call.note(READS);
    else applyRule(call, ruleOf(entry), words);
  } else if (hasWildcard(name)) {
    call.note(NAMED_BY_PATTERN);
    if (!call.scope.analysis.spend(COMMANDS.size * 10)) return;
    const matches = [...COMMANDS.keys()].filter((known) => known.length < 10 && patternMatches(name, known));
    if (matches.length <= MAX_MATCHES) for (const match of matches) call.runCommand([match, ...words]);
  } else {
    if (!isOwnFile) call.note(NOT_KNOWN);
    call.noteAll(judgeNames([name, ...verbsAmong(words)]));
    for (const each of words) call.readIfForbidden(each.replace(/^-[\w-]*=?/, ''));
  }
}
