import { judgeSql } from '../sql.ts';
import { byName, derivedFrom } from '../values.ts';
import { judgeNames, verbsAmong } from '../verbs.ts';
import { NOT_KNOWN, QUERIES, READS, SHOWS_SECRETS } from '../verdicts.ts';
import { Arguments } from './arguments.ts';
import { isGroup, isInquiry } from './inquiries.ts';
import { type Call, type Entry, isVerdict, type Role, type Rule, ruleOf, type Table } from './rule.ts';
import { assignSetting } from './variables.ts';

const SECRET_SETTING = /\bconfig\b.*(auth|token|password)/i;
const subcommandMaps = new WeakMap<Table, Map<string, Entry>>();

function subcommandOf(table: Table = {}, name = ''): Entry | undefined {
  if (!subcommandMaps.has(table)) subcommandMaps.set(table, byName(table));
  return subcommandMaps.get(table)?.get(name);
}

/** Records on `call` what a command with these arguments would do, according to its rule. */
export function applyRule(call: Call, general: Rule, words: string[]): void {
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
    for (const word of rest) call.mention(word);
  } else if (subcommand && first) {
    const own = ruleOf(subcommand);
    call.subject += ` ${first}`;
    const subcommands = isGroup(first) && !own.operands ? {} : undefined;
    applyRule(call, { shared: rule.shared, subcommands, ...own }, rest);
  } else {
    call.note((first === undefined ? rule.bare : undefined) ?? rule.is ?? (rule.subcommands ? NOT_KNOWN : READS));
    applyOperands(call, rule, args);
  }
  if (rule.ifWord && words.some((word) => rule.ifWord?.[0].test(word.slice(0, 200)))) call.note(rule.ifWord[1]);
  if (rule.input && call.input !== '') applyRole(call, rule.input, call.input);
  if (rule.yields) call.intake.push(rule.yields);
  rule.also?.(call, args);
}

function inMode(rule: Rule, args: Arguments): Rule {
  const mode = Object.entries(rule.modes ?? {}).find(([names]) => args.has(names))?.[1];
  if (!mode) return rule;
  return isVerdict(mode) ? { valued: rule.valued, modes: rule.modes, is: mode } : { ...rule, bare: undefined, ...mode };
}

function applyOperands(call: Call, rule: Rule, args: Arguments): unknown {
  const { operands, options } = args;
  const roles = rule.operands ?? rule.rest;
  if (typeof roles === 'function') return roles(call, args);
  if (roles ? roles[0] === 'task' : rule.subcommands) call.noteAll(judgeNames(verbsAmong(operands)));
  // Whatever else a program does with a forbidden file, it may also print it.
  if (!roles && rule.is !== READS)
    for (const word of [...operands, ...options.flatMap(({ value }) => value ?? [])]) call.mention(word);
  for (const [at, operand] of operands.entries()) {
    const role = roles?.[at] ?? roles?.at(-1) ?? 'text';
    if (role === 'command') return call.runCommand(operands.slice(at));
    if (role === 'line') return call.runScript(operands.slice(at).join(' '));
    applyRole(call, role, operand);
  }
}

const ROLES: Partial<Record<Role, (call: Call, value: string) => unknown>> = {
  task: (call, name) => call.mention(name),
  read: (call, path) => call.read(path),
  'read-tree': (call, path) => call.read(path, 'read-tree'),
  write: (call, path) => call.write(path),
  create: (call, path) => call.write(path, undefined, 'append'),
  edit: (call, path) => call.write(path, derivedFrom([call.read(path)]), 'edit'),
  upload: (call, path) => call.send(call.read(path, 'read-tree')),
  sql: (call, statement) => call.noteAll(judgeSql(statement)),
  script: (call, text) => call.runScript(text),
  program: (call, path) => call.jobs.push({ kind: 'file', path }),
  folder: (call, path) => call.moveTo(path),
  variable: assignSetting,
};

export function applyRole(call: Call, role: Role, value: string): void {
  if (role === 'list' || role === 'write-tree' || role === 'delete' || role === 'delete-tree') call.touch(role, value);
  else ROLES[role]?.(call, value);
}
