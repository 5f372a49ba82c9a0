import type { Call } from '../call.ts';
import type { Access } from '../path-verdicts.ts';
import { READS, type Verdict } from '../verdicts.ts';
import type { Arguments } from './arguments.ts';

export type { Arguments, Call };

/** Records on the call what a table cannot say. */
export type Handler = (call: Call, args: Arguments) => unknown;

/** What a command does with an operand, or with the value of an option. */
export type Role =
  | Access
  | 'text'
  /** Makes the file or folder, or adds to it. Unlike `write`, it destroys nothing that is there. */
  | 'create'
  /** Reads the file and writes it back. */
  | 'edit'
  | 'upload'
  | 'sql'
  /** A line for a shell. */
  | 'script'
  /** A file that is run. */
  | 'program'
  /** The folder to work in. */
  | 'folder'
  /** The name of a script or task of the project. What it does is not known, but its name can warn. */
  | 'task'
  /** A setting of the form NAME=value. */
  | 'variable'
  /** This operand and all after it are a command and its arguments. */
  | 'command'
  /** This operand and all after it are joined into a line for a shell. */
  | 'line';

/** In every table here, a key lists one or more names with blanks between them. */
export interface Rule {
  /** With subcommands, it stands for those that are not listed. */
  is?: Verdict;
  /** Stands for `is` when there are no operands. */
  bare?: Verdict;
  /** Options whose value is of no interest, but must not be taken for an operand. */
  valued?: string;
  /** Like `valued`, and for its subcommands too. */
  shared?: string;
  /** A verdict that an option adds, or the role of its value. */
  options?: Record<string, Verdict | Role>;
  /** Options that make it another command. The first that is given overrides this rule's members. */
  modes?: Record<string, Entry>;
  /** The last role holds for all further operands. A handler reads them all itself. */
  operands?: Role[] | Handler;
  /** Reads the first operand and all words after it, even those that look like options. */
  rest?: Handler;
  subcommands?: Table;
  /** A verdict that is added if any word of the command matches. */
  ifWord?: [RegExp, Verdict];
  /** What it does with its standard input. */
  input?: 'sql' | 'script';
  /** The origin that its output takes on, such as `DECODED`. */
  yields?: string;
  also?: Handler;
}

export type Entry = Verdict | Rule;
export type Table = Record<string, Entry>;

export const isVerdict = (entry: Entry): entry is Verdict => 'score' in entry;

/** A program or group whose unlisted subcommands have the verdict `is`. */
export const group = (is: Verdict | undefined, subcommands: Table): Rule => ({ is, subcommands });

/** A program that only prints its usage when it is given no subcommand. Its `shared` options take a value. */
export function program(is: Verdict | undefined, shared: string, subcommands: Table): Rule {
  return { is, bare: READS, shared, subcommands };
}

export const ruleOf = (entry: Entry): Rule => (isVerdict(entry) ? { is: entry } : entry);
