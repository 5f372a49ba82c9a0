import type { Call } from '../call.ts';
import type { Access } from '../path-verdicts.ts';
import { READS, type Verdict } from '../verdicts.ts';
import type { Arguments } from './arguments.ts';

export type { Arguments, Call };

/** Records on the call whatever a declarative rule cannot express. */
export type Handler = (call: Call, args: Arguments) => unknown;

/** What a command does with an operand, or with the value of an option. */
export type Role =
  | Access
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
export interface Rule {
  /** The command's verdict. If it has subcommands, this applies to those that are not listed. */
  is?: Verdict;
  /** The verdict to use instead when the command has no operands. */
  bare?: Verdict;
  /** Options that take a value which does not matter, but must not be mistaken for an operand. */
  valued?: string;
  /** Like `valueOptions`, but inherited by subcommands. */
  shared?: string;
  /** A verdict that an option adds, or the role of its value. */
  options?: Record<string, Verdict | Role>;
  /** Options that change what the command does. The first listed one that is present overrides this rule's fields. */
  modes?: Record<string, Entry>;
  /** The role of each operand, where the last role applies to all further ones, or a handler that reads them all. */
  operands?: Role[] | Handler;
  /** A handler for the first operand and all words after it, even those that look like options. */
  rest?: Handler;
  subcommands?: Table;
  /** A verdict that is added if any word of the command matches. */
  ifWord?: [RegExp, Verdict];
  /** How the command treats its standard input. */
  input?: 'sql' | 'script';
  /** The origin mark that the command's output gets, such as `DECODED`. */
  yields?: string;
  /** A handler that runs in addition to the rest of the rule. */
  also?: Handler;
}

export type Entry = Verdict | Rule;
export type Table = Record<string, Entry>;

export const isVerdict = (entry: Entry): entry is Verdict => 'score' in entry;

/** Builds the rule for a command with subcommands. Unlisted subcommands get `verdict`. */
export const group = (is: Verdict | undefined, subcommands: Table): Rule => ({ is, subcommands });

/** Like `group`, for a program that only prints its usage without a subcommand. `sharedOptions` take a value. */
export function program(is: Verdict | undefined, shared: string, subcommands: Table): Rule {
  return { is, bare: READS, shared, subcommands };
}

export const ruleOf = (entry: Entry): Rule => (isVerdict(entry) ? { is: entry } : entry);
