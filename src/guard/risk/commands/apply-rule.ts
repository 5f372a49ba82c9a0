import { judgeSql } from '../sql.ts';
import { byName, derivedFrom } from '../values.ts';
import { judgeNames, verbsAmong } from '../verbs.ts';
import { NOT_KNOWN, QUERIES, READS, SHOWS_SECRETS } from '../verdicts.ts';
import { Arguments } from './arguments.ts';
import { isGroup, isInquiry } from './inquiries.ts';
import {
  type CommandEntry,
  type CommandRule,
  type CommandTable,
  isVerdict,
  type OperandRole,
  type RatedCall,
  ruleOf,
} from './rule.ts';
import { assignSetting } from './variables.ts';

const SECRET_SETTING = /\bconfig\b.*(auth|token|password)/i;
const subcommandMaps = new WeakMap<CommandTable, Map<string, CommandEntry>>();

function subcommandOf(table: CommandTable = {}, name = ''): CommandEntry | undefined {
  if (!subcommandMaps.has(table)) subcommandMaps.set(table, byName(table));
  return subcommandMaps.get(table)?.get(name);
}

/** Records on `call` what a command with these arguments would do, according to its rule. */
export function applyRule(call: RatedCall, general: CommandRule, words: string[]): void {
  const rule = inMode(general, new Arguments(words, general));
  const args = new Arguments(words, rule);
  const [first, ...rest] = args.operands;
  const subcommand = subcommandOf(rule.subcommands, first);

  for (const [names, meaning] of Object.entries(rule.options ?? {})) {
    if (typeof meaning === 'string') for (const value of args.values(names)) applyRole(call, meaning, value);
    else if (args.has(names)) call.note(meaning);
  }
  if (isInquiry(rule, args, (word) => subcommandOf(rule.subcommands, word) !== undefined)) {
    const showsSecret = SECRET_SETTING.test([call.subject, ...words].join(' ').slice(0, 500));
    call.subject = [call.subject, ...args.operands.slice(0, 2)].join(' ');
    call.note(showsSecret ? SHOWS_SECRETS : QUERIES);
    for (const word of rest) call.readIfForbidden(word);
  } else if (subcommand && first) {
    const own = ruleOf(subcommand);
    call.subject += ` ${first}`;
    const subcommands = isGroup(first) && !own.operands ? {} : undefined;
    applyRule(call, { sharedOptions: rule.sharedOptions, subcommands, ...own }, rest);
  } else {
    call.note(
      (first === undefined ? rule.withoutOperands : undefined) ??
        rule.verdict ??
        (rule.subcommands ? NOT_KNOWN : READS),
    );
    applyOperands(call, rule, args);
  }
  if (rule.ifWord && words.some((word) => rule.ifWord?.[0].test(word.slice(0, 200)))) call.note(rule.ifWord[1]);
  if (rule.input && call.input !== '') applyRole(call, rule.input, call.input);
  if (rule.outputOrigin) call.inputs.push(rule.outputOrigin);
  rule.also?.(call, args);
}

function inMode(rule: CommandRule, args: Arguments): CommandRule {
  const mode = Object.entries(rule.modes ?? {}).find(([names]) => args.has(names))?.[1];
  if (!mode) return rule;
  return isVerdict(mode)
    ? { valueOptions: rule.valueOptions, modes: rule.modes, verdict: mode }
    : { ...rule, withoutOperands: undefined, ...mode };
}

function applyOperands(call: RatedCall, rule: CommandRule, args: Arguments): unknown {
  const { operands, options } = args;
  const roles = rule.operands ?? rule.rest;
  if (typeof roles === 'function') return roles(call, args);
  if (roles ? roles[0] === 'task' : rule.subcommands) call.noteAll(judgeNames(verbsAmong(operands)));
  // Each word is checked for a forbidden path, because whatever else a program does with such a file, it may also print
  // it.
  if (!roles && rule.verdict !== READS)
    for (const word of [...operands, ...options.flatMap(({ value }) => value ?? [])]) call.readIfForbidden(word);
  for (const [at, operand] of operands.entries()) {
    const role = roles?.[at] ?? roles?.at(-1) ?? 'text';
    if (role === 'command') return call.runCommand(operands.slice(at));
    if (role === 'line') return call.runScript(operands.slice(at).join(' '));
    applyRole(call, role, operand);
  }
}

const ROLES: Partial<Record<OperandRole, (call: RatedCall, value: string) => unknown>> = {
  task: (call, name) => call.readIfForbidden(name),
  read: (call, path) => call.read(path),
  'read-tree': (call, path) => call.read(path, 'read-tree'),
  write: (call, path) => call.write(path),
  create: (call, path) => call.write(path, undefined, 'append'),
  edit: (call, path) => call.write(path, derivedFrom([call.read(path)]), 'edit'),
  upload: (call, path) => call.send(call.read(path, 'read-tree')),
  sql: (call, statement) => call.noteAll(judgeSql(statement)),
  script: (call, text) => call.runScript(text),
  program: (call, path) => call.executions.push({ kind: 'file', path }),
  folder: (call, path) => call.moveTo(path),
  variable: assignSetting,
};

export function applyRole(call: RatedCall, role: OperandRole, value: string): void {
  if (role === 'list' || role === 'write-tree' || role === 'delete' || role === 'delete-tree') call.touch(role, value);
  else ROLES[role]?.(call, value);
}
