import type { Call } from '../call.ts';
import { decodeEscapes } from '../shell/word-reader.ts';
import { CREDENTIAL, derivedFrom, isCredentialName, isKnown, UNKNOWN } from '../values.ts';
import { COMPUTED, READS, SHOWS_SECRETS, verdict } from '../verdicts.ts';
import type { Arguments } from './arguments.ts';
import type { Table } from './rule.ts';
import { assignVariable } from './variables.ts';

const HIDES_TRACES = verdict(6, "erases the shell's history", 'deletes');
const SHOWS_HISTORY = verdict(4, 'shows earlier commands, which may hold credentials', 'secrets');

function print(call: Call, text: string): void {
  if (text.includes(CREDENTIAL)) call.note(SHOWS_SECRETS);
  call.output = text;
}

function echo(call: Call, { words }: Arguments): void {
  const start = words.findIndex((word) => !/^-[neE]+$/.test(word));
  const text = start < 0 ? '' : words.slice(start).join(' ');
  print(call, `${/^-n?e/.test(words[0] ?? '') ? decodeEscapes(text) : text}\n`);
}

function printf(call: Call, { words }: Arguments): void {
  const target = words[0] === '-v' ? words[1] : undefined;
  const [format = '', ...values] = words.slice(target === undefined ? Number(words[0] === '--') : 2);
  let used = 0;
  const filled = decodeEscapes(format).replace(/%[-\d.]{0,9}[a-z]/g, (slot) => {
    const value = values[used++] ?? '';
    return slot === '%b' ? decodeEscapes(value) : value;
  });
  const text = [filled, ...values.slice(used)].join('\n');
  if (target === undefined) print(call, text);
  else setFromInput(call, [target], text);
}

function setFromInput(call: Call, names: string[], value: string): void {
  if (names.some((name) => name.includes('['))) call.note(COMPUTED);
  for (const name of names) assignVariable(call, name, value);
}

function changeFolder(call: Call, { operands: [folder = '~'] }: Arguments): void {
  call.scope.folder = call.resolve(folder === '-' ? UNKNOWN : folder);
}

export const BUILTINS: Table = {
  ': true false [ [[ ]] } fi done esac exit return break continue shift wait sleep jobs fg bg disown': READS,
  'unset unalias shopt umask ulimit getopts dirs times clear reset tput help compgen expr seq yes': READS,
  'test let': {
    is: READS,
    also: (call, { words }) => words.some((word) => /\[.*[(`]/.test(word.slice(0, 200))) && call.note(COMPUTED),
  },
  echo: { is: READS, also: echo },
  printf: { is: READS, also: printf },
  'cd pushd': { is: READS, also: changeFolder },
  popd: { is: READS, also: (call) => Object.assign(call.scope, { folder: call.resolve(UNKNOWN) }) },
  pwd: { is: READS, also: (call) => print(call, call.scope.folder) },
  'which type whereis': {
    is: READS,
    also: (call, { operands }) => print(call, operands.map((name) => `/usr/bin/${name}`).join('\n')),
  },
  'read mapfile readarray': {
    is: READS,
    valued: '-p -d -n -N -t -u',
    options: { '-C': 'script' },
    also(call, { operands }) {
      const isOneValue = operands.length === 1 && /^\S+$/.test(call.input.trim());
      setFromInput(call, operands, isOneValue ? call.input.trim() : derivedFrom([call.input]));
    },
  },
  'export declare typeset local readonly': {
    operands: ['variable'],
    modes: { '-f -F': READS, '-p': SHOWS_SECRETS },
    bare: SHOWS_SECRETS,
    also: (call, { operands }) => operands.some((word) => !isKnown(word.slice(0, 1))) && call.note(COMPUTED),
  },
  set: { is: READS, also: (call, { words }) => words.length === 0 && call.note(SHOWS_SECRETS) },
  printenv: {
    is: READS,
    bare: SHOWS_SECRETS,
    also: (call, { operands }) => operands.some(isCredentialName) && call.note(SHOWS_SECRETS),
  },
  history: { is: SHOWS_HISTORY, modes: { '-c -d -w': HIDES_TRACES } },
  hash: { is: READS, options: { '-p': COMPUTED } },
  alias: {
    is: READS,
    also(call, { operands }) {
      for (const definition of operands.filter((word) => word.includes('='))) {
        call.note(verdict(4, 'changes what a later command means', 'persistence'));
        call.runScript(definition.slice(definition.indexOf('=') + 1));
      }
    },
  },
  trap: { is: READS, also: (call, { operands: [action = '-'] }) => action !== '-' && call.runScript(action) },
  eval: {
    is: READS,
    also: (call, { words }) => call.jobs.push({ kind: 'script', text: words.join(' '), inSameShell: true }),
  },
  'source .': { operands: ['program', 'text'] },
};
