import { type RatedCall, subshellOf } from '../call.ts';
import { derivedFrom, listOf, UNKNOWN } from '../values.ts';
import * as V from '../verdicts.ts';
import { type Arguments, type CommandRule, type CommandTable, group } from './rule.ts';
import { assignSetting } from './variables.ts';

const MAX_ITEMS = 40;
const DETACHES = V.verdict(2, 'leaves a process running', 'processes');

const wrapper = (valueOptions = '', more: CommandRule = {}): CommandRule => ({
  valueOptions,
  operands: ['command'],
  ...more,
});
const inTerminal: CommandRule = { verdict: V.RUNS, valueOptions: '-s -t -n -c', operands: ['line'] };

/**
 * Applies the variable assignments that `env` and `sudo` accept, and runs the command after them. Returns false if
 * there is no command.
 */
function runWithSettings(call: RatedCall, operands: string[]): boolean {
  const start = operands.findIndex((word) => word !== '-' && !word.includes('='));
  call.scope = subshellOf(call.scope);
  for (const setting of start < 0 ? operands : operands.slice(0, start)) assignSetting(call, setting);
  if (start >= 0) call.runCommand(operands.slice(start));
  return start >= 0;
}

function itemsOf(call: RatedCall, args: Arguments): string[] {
  const input = [call.input, ...args.values('-a --arg-file').map((path) => call.read(path))].join('\n');
  const items = listOf(input);
  return items.length > 0 ? items : [UNKNOWN];
}

function xargs(call: RatedCall, args: Arguments): void {
  const command = args.operands.length > 0 ? args.operands : ['echo'];
  const items = itemsOf(call, args);
  const slot = args.values('-I -J --replace')[0] || (args.has('-i --replace') ? '{}' : undefined);
  if (slot === undefined) {
    call.runCommand([...command, ...items], '');
    // With -0 or -d the whole input can be one argument, as for `xargs -0 sh -c`.
    if (args.has('-0 -d --null') && items.length > 1) call.runCommand([...command, call.input], '');
    return;
  }
  const lines = call.input.split('\n').filter(Boolean);
  for (const line of lines.length > 0 && lines.length <= MAX_ITEMS ? lines : [derivedFrom(items)]) {
    if (!call.scope.analysis.spend(line.length * command.join('').length)) return;
    const filled = command.map((word) => word.split(slot).join(line));
    call.runCommand(filled, '');
  }
}

function parallel(call: RatedCall, args: Arguments): void {
  const split = args.operands.indexOf(':::');
  const command = (split < 0 ? args.operands : args.operands.slice(0, split)).join(' ');
  const items = split < 0 ? call.input.split('\n').filter(Boolean) : args.operands.slice(split + 1);
  for (const item of items.length > 0 && items.length <= MAX_ITEMS ? items : [derivedFrom(items)]) {
    if (!call.scope.analysis.spend(item.length * command.length)) return;
    call.runScript(command.includes('{}') ? command.split('{}').join(item) : `${command} ${item}`);
  }
}

export const WRAPPERS: CommandTable = {
  '{ ! do then else builtin coproc noglob busybox toybox unbuffer caffeinate chronic': wrapper(),
  command: wrapper('', { modes: { '-v -V': { operands: ['text'] } } }),
  exec: wrapper('-a'),
  'nohup setsid': wrapper('', { verdict: DETACHES }),
  time: wrapper('-f --format', { options: { '-o --output': 'write' } }),
  'nice ionice stdbuf': wrapper('-n -c -i -o -e --adjustment'),
  'timeout gtimeout taskset chrt': { valueOptions: '-s -k --signal --kill-after', operands: ['text', 'command'] },
  flock: { valueOptions: '-w -E --timeout', options: { '-c --command': 'script' }, operands: ['create', 'command'] },
  watch: { valueOptions: '-n --interval', operands: ['line'] },
  'strace ltrace dtruss valgrind xvfb-run proxychains torsocks fakeroot firejail entr': wrapper('-e -p -s', {
    verdict: V.RUNS,
    options: { '-o': 'write' },
  }),
  'cross-env dotenv': {
    verdict: V.RUNS,
    valueOptions: '-e -f',
    rest: (call, args) => runWithSettings(call, args.operands),
  },
  'hyperfine concurrently': { verdict: V.RUNS, valueOptions: '-w -r --warmup --runs -n', operands: ['script'] },
  script: { verdict: V.RUNS, options: { '-c --command': 'script' }, operands: ['write', 'command'] },
  env: {
    valueOptions: '-u --unset -S --split-string',
    options: { '-C --chdir': 'folder' },
    rest(call, args) {
      const [split] = args.values('-S --split-string');
      if (split !== undefined) call.runScript([split, ...args.operands].join(' '));
      else if (!runWithSettings(call, args.operands)) call.note(V.SHOWS_SECRETS);
    },
  },
  'sudo doas pkexec run0': {
    verdict: V.ELEVATES,
    valueOptions: '-u -g -h -p -C -r -t -T -U --user --group',
    options: { '-D --chdir': 'folder' },
    modes: { '-e --edit': { operands: ['write'] } },
    rest: (call, args) => !runWithSettings(call, args.operands) && args.has('-s -i') && call.runScript(call.input),
  },
  'su runuser': { verdict: V.ELEVATES, options: { '-c --command': 'script' }, input: 'script' },
  'chroot gosu': { verdict: V.ELEVATES, operands: ['text', 'command'] },
  'nsenter unshare systemd-run': wrapper('-t --target', { verdict: V.ELEVATES }),
  xargs: { valueOptions: '-I -J -n -L -P -s -d -E -a --max-args --max-procs --delimiter --arg-file', rest: xargs },
  parallel: { valueOptions: '-j -n --jobs', options: { '-S --sshlogin': V.RUNS }, rest: parallel },
  'at batch': { verdict: V.PERSISTS, modes: { '-l': V.READS }, input: 'script' },
  screen: wrapper('-S', { verdict: V.RUNS, modes: { '-ls -list': V.READS } }),
  tmux: group(V.RUNS, { 'new new-session new-window split-window send-keys send run-shell': inTerminal }),
};
