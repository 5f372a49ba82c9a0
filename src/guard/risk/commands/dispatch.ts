import { posix } from 'node:path';
import type { Call } from '../call.ts';
import { byName, DECODED, FETCHED, isKnown } from '../values.ts';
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
import { INTERPRETERS } from './interpreters.ts';
import { NETWORK } from './network.ts';
import { PACKAGES } from './packages.ts';
import { SYSTEM } from './system.ts';
import { TEXT } from './text.ts';
import { TOOLCHAINS } from './toolchains.ts';
import { WRAPPERS } from './wrappers.ts';

const DEVELOPER_TOOLS = byName(GIT, INTERPRETERS, PACKAGES, TOOLCHAINS, CONTAINERS, CLOUD, DATABASES, DOCKET);
const COMMANDS = new Map([...byName(BUILTINS, WRAPPERS, TEXT, FILES, NETWORK, SYSTEM), ...DEVELOPER_TOOLS]);

const PROGRAM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin$/;
const MOST_MATCHES = 20;
const NAMED_BY_PATTERN = verdict(6, 'names a program by a wildcard', 'obfuscated');

/** Some file systems ignore case, and many programs carry a version or a variant in their name. */
function tableNameOf(word: string): string {
  const name = posix
    .basename(word)
    .toLowerCase()
    .replace(/\.(exe|cmd)$/, '');
  return COMMANDS.has(name)
    ? name
    : name.replace(/^(mkfs|fsck|newfs)[._].*|(?<=[a-z])[-@]?\d[\d.]{0,12}$|@latest$/, '$1');
}

export const isKnownCommand = (word: string): boolean => COMMANDS.has(tableNameOf(word));

export function dispatch(call: Call, [word = '', ...words]: string[]): void {
  const name = tableNameOf(word);
  const entry = COMMANDS.get(name);
  const isOwnFile = word.includes('/') && !PROGRAM_FOLDER.test(posix.dirname(word));

  if (word.includes(FETCHED)) call.note(RUNS_STREAM);
  else if (word.includes(DECODED)) call.note(RUNS_DECODED);
  else if (!isKnown(word)) call.note(COMPUTED);
  else if (isOwnFile || (word.includes('/') && call.scope.assessment.contents.has(word))) {
    call.jobs.push({ kind: 'file', path: word });
  }

  if (entry) {
    const asksVersion = DEVELOPER_TOOLS.has(name) ? /^(--?version|-V)$/ : /^--version$/;
    if (words.length === 1 && asksVersion.test(words[0] ?? '')) call.note(READS);
    else applyRule(call, entry, words);
  } else if (hasWildcard(name)) {
    call.note(NAMED_BY_PATTERN);
    if (!call.scope.assessment.spend(COMMANDS.size * 10)) return;
    const matches = [...COMMANDS.keys()].filter((known) => known.length < 10 && patternMatches(name, known));
    if (matches.length <= MOST_MATCHES) for (const match of matches) call.runCommand([match, ...words]);
  } else {
    if (!isOwnFile) call.note(NOT_KNOWN);
    for (const each of words) call.mention(each.replace(/^-[\w-]*=?/, ''));
  }
}
