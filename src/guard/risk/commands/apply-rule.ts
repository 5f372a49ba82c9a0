import type { Call } from '../call.ts';
import { judgeSql } from '../sql.ts';
import { byName, derivedFrom } from '../values.ts';
import { NOT_KNOWN, READS } from '../verdicts.ts';
import { Arguments } from './arguments.ts';
import { type Entry, isVerdict, type Role, type Rule, type Table } from './rule.ts';
import { assignSetting } from './variables.ts';

const subcommandMaps = new WeakMap<Table, Map<string, Entry>>();

function subcommandOf(table: Table, name: string): Entry | undefined {
  const map = subcommandMaps.get(table) ?? byName(table);
  subcommandMaps.set(table, map);
  return map.get(name);
}

export function applyRule(call: Call, entry: Entry, words: string[]): void {
  if (words.length === 1 && words[0] === '--help') {
    call.note(READS);
    return;
  }
  const general: Rule = isVerdict(entry) ? { is: entry } : entry;
  const rule = inMode(general, new Arguments(words, general));
  const args = new Arguments(words, rule);

  for (const [names, meaning] of Object.entries(rule.options ?? {})) {
    if (typeof meaning === 'string') for (const value of args.values(names)) applyRole(call, meaning, value);
    else if (args.has(names)) call.note(meaning);
  }

  const [first, ...rest] = args.operands;
  const subcommand = rule.subcommands && first !== undefined ? subcommandOf(rule.subcommands, first) : undefined;
  if (subcommand) {
    call.subject += ` ${first}`;
    const own = isVerdict(subcommand) ? { is: subcommand } : subcommand;
    applyRule(call, { shared: rule.shared, ...own }, rest);
  } else {
    const fallback = rule.subcommands ? NOT_KNOWN : READS;
    call.note((first === undefined ? rule.bare : undefined) ?? rule.is ?? fallback);
    applyOperands(call, rule, args);
  }
  rule.also?.(call, args);
}

function inMode(rule: Rule, args: Arguments): Rule {
  const mode = Object.entries(rule.modes ?? {}).find(([names]) => args.has(names))?.[1];
  if (!mode) return rule;
  return isVerdict(mode) ? { valued: rule.valued, modes: rule.modes, is: mode } : { ...rule, bare: undefined, ...mode };
}

function applyOperands(call: Call, { operands: roles, is }: Rule, { operands, options }: Arguments): void {
  if (!roles) {
    // Whatever else a program does with a forbidden file, it may well show it.
    if (is === READS) return;
    for (const word of [...operands, ...options.flatMap(({ value }) => value ?? [])]) call.mention(word);
    return;
  }
  for (const [at, operand] of operands.entries()) {
    const role = roles[at] ?? roles.at(-1) ?? 'text';
    if (role === 'command') call.runCommand(operands.slice(at));
    else if (role === 'line') call.runScript(operands.slice(at).join(' '));
    else applyRole(call, role, operand);
    if (role === 'command' || role === 'line') return;
  }
}

export function applyRole(call: Call, role: Role, value: string): void {
  switch (role) {
    case 'text':
    case 'rest':
      break;
    case 'read':
    case 'read-tree':
      call.read(value, role);
      break;
    case 'write':
      call.write(value);
      break;
    case 'edit':
      call.write(value, derivedFrom([call.read(value)]));
      break;
    case 'upload':
      call.send(call.read(value, 'read-tree'));
      break;
    case 'sql':
      for (const found of judgeSql(value)) call.note(found);
      break;
    case 'script':
    case 'line':
    case 'command':
      call.runScript(value);
      break;
    case 'program':
      call.jobs.push({ kind: 'file', path: value });
      break;
    case 'folder':
      call.moveTo(value);
      break;
    case 'variable':
      assignSetting(call, value);
      break;
    default:
      call.touch(role, value);
  }
}
