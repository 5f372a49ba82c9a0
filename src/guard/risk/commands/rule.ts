import type { RatedCall } from '../call.ts';
import type { PathAccess } from '../path-verdicts.ts';
import { READS, type RiskVerdict } from '../verdicts.ts';
import type { Arguments } from './arguments.ts';

export type { Arguments, RatedCall };

/** Records on the call whatever a declarative rule cannot express. */
export type CommandHandler = (call: RatedCall, args: Arguments) => unknown;

/** What a command does with an operand, or with the value of an option. */
export type OperandRole =
  | PathAccess
  | 'text'
  /** Creates the file or folder, or appends to it. Unlike `write`, this destroys no existing content. */
  | 'create'
  /** Reads the file and writes it back. */
  | 'edit'
  | 'upload'
  | 'sql'
  /** A shell script. */
  | 'script'
  /** A file that is run. */
  | 'program'
  /** The working directory. */
  | 'folder'
  /** The name of a script or task of the project. What it does is unknown, but its name may suggest a risk. */
  | 'task'
  /** A variable assignment of the form NAME=value. */
  | 'variable'
  /** This operand and all after it are a command and its arguments. */
  | 'command'
  /** This operand and all after it are joined into a shell script. */
  | 'line';

/** Describes how to rate one command. In each of its tables, a key is a space-separated list of names. */
export interface CommandRule {
  /** The command's verdict. If it has subcommands, this applies to those that are not listed. */
  verdict?: RiskVerdict;
  /** The verdict to use instead when the command has no operands. */
  withoutOperands?: RiskVerdict;
  /** Options that take a value which does not matter, but must not be mistaken for an operand. */
  valueOptions?: string;
  /** Like `valueOptions`, but inherited by subcommands. */
  sharedOptions?: string;
  /** A verdict that an option adds, or the role of its value. */
  options?: Record<string, RiskVerdict | OperandRole>;
  /** Options that change what the command does. The first listed one that is present overrides this rule's fields. */
  modes?: Record<string, CommandEntry>;
  /** The role of each operand, where the last role applies to all further ones, or a handler that reads them all. */
  operands?: OperandRole[] | CommandHandler;
  /** A handler for the first operand and all words after it, even those that look like options. */
  rest?: CommandHandler;
  subcommands?: CommandTable;
  /** A verdict that is added if any word of the command matches. */
  ifWord?: [RegExp, RiskVerdict];
  /** How the command treats its standard input. */
  input?: 'sql' | 'script';
  /** The origin mark that the command's output gets, such as `DECODED`. */
  outputOrigin?: string;
  /** A handler that runs in addition to the rest of the rule. */
  also?: CommandHandler;
}

export type CommandEntry = RiskVerdict | CommandRule;
export type CommandTable = Record<string, CommandEntry>;

export const isVerdict = (entry: CommandEntry): entry is RiskVerdict => 'score' in entry;

/** Builds the rule for a command with subcommands. Unlisted subcommands get `verdict`. */
export const group = (verdict: RiskVerdict | undefined, subcommands: CommandTable): CommandRule => ({
  verdict,
  subcommands,
});

/** Like `group`, for a program that only prints its usage without a subcommand. `sharedOptions` take a value. */
export function program(
  verdict: RiskVerdict | undefined,
  sharedOptions: string,
  subcommands: CommandTable,
): CommandRule {
  return { verdict, withoutOperands: READS, sharedOptions, subcommands };
}

export const ruleOf = (entry: CommandEntry): CommandRule => (isVerdict(entry) ? { verdict: entry } : entry);
