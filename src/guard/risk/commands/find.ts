import type { RatedCall } from '../call.ts';
import { UNKNOWN } from '../values.ts';
import type { Arguments } from './arguments.ts';

const NARROWS = /^-(i?name|i?path|i?regex|[amc](time|min)|newer|empty|size|user)$/;
const MAX_PATHS = 40;

/** Returns glob paths that represent what a search finds. Without a filter, that is everything below its roots. */
function foundBelow(roots: string[], names: string[], isNarrowed: boolean): string[] {
  const endings = names.length > 0 ? names.map((name) => `**/${name}`) : [isNarrowed ? `**/${UNKNOWN}` : '**'];
  return roots.slice(0, MAX_PATHS).flatMap((root) => endings.slice(0, MAX_PATHS).map((end) => `${root}/${end}`));
}

function runOnEach(call: RatedCall, command: string[], paths: string[]): void {
  for (const path of paths) {
    if (!call.scope.analysis.spend(command.join('').length * path.length)) return;
    call.runCommand(command.map((word) => word.split('{}').join(path)));
  }
}

export function find(call: RatedCall, { words: all }: Arguments): void {
  const start = all.findIndex((word) => !/^-([HLPEx]|O\d)$/.test(word));
  const words = all.slice(Math.max(0, start));
  const testsAt = words.findIndex((word) => /^[-(!]/.test(word));
  const given = testsAt < 0 ? words : words.slice(0, testsAt);
  const roots = given.length > 0 ? given : ['.'];
  for (const root of roots) call.touch('list', root);

  const isExcluded = (at: number) => /^(!|-not)$/.test(words[at - 1] ?? '') || words[at + 2] === '-prune';
  const names = words.flatMap((word, at) => (/^-i?name$/.test(word) && !isExcluded(at) ? (words[at + 1] ?? []) : []));
  const isNarrowed = words.some((word) => NARROWS.test(word));
  const paths = foundBelow(roots, names, isNarrowed);
  call.output = `${paths.join('\n')}\n`;

  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    if (word === '-delete') for (const path of paths) call.touch('delete-tree', path);
    else if (/^-f(print[f0]?|ls)$/.test(word)) call.write(words[++at] ?? '');
    else if (/^-(exec|ok)(dir)?$/.test(word)) {
      const from = at + 1;
      while (at < words.length && words[at] !== ';' && !(words[at] === '+' && words[at - 1] === '{}')) at++;
      runOnEach(call, words.slice(from, at), paths);
    }
  }
}

export function fd(call: RatedCall, { words, operands }: Arguments): void {
  const commandAt = words.findIndex((word) => /^(-[a-zA-Z]*[xX]|--exec(-batch)?)$/.test(word));
  const command = commandAt < 0 ? [] : words.slice(commandAt + 1);
  const given = operands.filter((word) => !command.includes(word)).slice(1);
  const roots = given.length > 0 ? given : ['.'];
  for (const root of roots) call.touch('list', root);
  const paths = foundBelow(roots, [], true);
  call.output = `${paths.join('\n')}\n`;
  if (command.length > 0) runOnEach(call, command.includes('{}') ? command : [...command, '{}'], paths);
}
