import { decodeEscapes } from '../shell/word-reader.ts';
import { CREDENTIAL_NAME, derivedFrom, isKnown, UNKNOWN } from '../values.ts';
import * as V from '../verdicts.ts';
import type { Arguments, CommandTable, RatedCall } from './rule.ts';
import { assignVariable } from './variables.ts';

const HIDES_TRACES = V.verdict(6, "erases the shell's history", 'deletes');
const SHOWS_HISTORY = V.verdict(4, 'shows earlier commands, which may hold credentials', 'secrets');

function echo(call: RatedCall, { words }: Arguments): void {
  const start = words.findIndex((word) => !/^-[neE]+$/.test(word));
  const text = start < 0 ? '' : words.slice(start).join(' ');
  call.print(`${/^-n?e/.test(words[0] ?? '') ? decodeEscapes(text) : text}\n`);
}

function printf(call: RatedCall, { words }: Arguments): void {
  const target = words[0] === '-v' ? words[1] : undefined;
  const [format = '', ...values] = words.slice(target === undefined ? Number(words[0] === '--') : 2);
  let used = 0;
  const filled = decodeEscapes(format).replace(/%[-\d.]{0,9}[a-z]/g, (slot) => {
    const value = values[used++] ?? '';
    return slot === '%b' ? decodeEscapes(value) : value;
  });
  const text = [filled, ...values.slice(used)].join('\n');
  if (target === undefined) call.print(text);
  else setFromInput(call, [target], text);
}

function setFromInput(call: RatedCall, names: string[], value: string): void {
  if (names.some((name) => name.includes('['))) call.note(V.COMPUTED);
  for (const name of names) assignVariable(call, name, value);
}

const moveShell = (call: RatedCall, folder: string) => Object.assign(call.scope, { folder: call.resolve(folder) });

export const BUILTINS: CommandTable = {
  ': true false [ [[ ]] } fi done esac exit return break continue shift wait sleep jobs fg bg disown': V.READS,
  'unset unalias shopt umask ulimit getopts dirs times clear reset tput help compgen expr seq yes': V.READS,
  'test let': { verdict: V.READS, ifWord: [/\[.*[(`]/, V.COMPUTED] },
  echo: { operands: echo },
  printf: { operands: printf },
  'cd pushd': { operands: (call, { operands: [folder = '~'] }) => moveShell(call, folder === '-' ? UNKNOWN : folder) },
  popd: { operands: (call) => moveShell(call, UNKNOWN) },
  pwd: { operands: (call) => call.print(call.scope.folder) },
  'which type whereis': {
    operands: (call, { operands }) => call.print(operands.map((name) => `/usr/bin/${name}`).join('\n')),
  },
  'read mapfile readarray': {
    valueOptions: '-p -d -n -N -t -u',
    options: { '-C': 'script' },
    operands(call, { operands }) {
      const isOneValue = operands.length === 1 && /^\S+$/.test(call.input.trim());
      setFromInput(call, operands, isOneValue ? call.input.trim() : derivedFrom([call.input]));
    },
  },
  'export declare typeset local readonly': {
    operands: ['variable'],
    modes: { '-f -F': V.READS, '-p': V.SHOWS_SECRETS },
    withoutOperands: V.SHOWS_SECRETS,
    also: (call, { operands }) => operands.some((word) => !isKnown(word.slice(0, 1))) && call.note(V.COMPUTED),
  },
  set: { operands: (call, { words }) => words.length === 0 && call.note(V.SHOWS_SECRETS) },
  printenv: { verdict: V.READS, withoutOperands: V.SHOWS_SECRETS, ifWord: [CREDENTIAL_NAME, V.SHOWS_SECRETS] },
  history: { verdict: SHOWS_HISTORY, modes: { '-c -d -w': HIDES_TRACES } },
  hash: { verdict: V.READS, options: { '-p': V.COMPUTED } },
  alias: {
    ifWord: [/=/, V.verdict(4, 'changes what a later command means', 'persistence')],
    operands: (call, { operands }) => operands.map((word) => call.runScript(word.replace(/^[^=]*=?/, ''))),
  },
  trap: { operands: (call, { operands: [action = '-'] }) => action !== '-' && call.runScript(action) },
  eval: {
    operands: (call, { words }) => call.executions.push({ kind: 'script', text: words.join(' '), inSameShell: true }),
  },
  'source .': { operands: ['program', 'text'] },
};
