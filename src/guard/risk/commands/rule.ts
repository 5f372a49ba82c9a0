import type { Call } from '../call.ts';
import type { Access } from '../path-verdicts.ts';
import type { Verdict } from '../verdicts.ts';
import type { Arguments } from './arguments.ts';

/** What a command does with an operand, or with the value of an option. */
export type Role =
  | Access
  | 'text'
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
  /** A setting of the form NAME=value. */
  | 'variable'
  /** This operand and all after it are a command and its arguments. */
  | 'command'
  /** This operand and all after it are joined into a line for a shell. */
  | 'line'
  /** This operand and all after it are left to the rule's `also`, even if they look like options. */
  | 'rest';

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
  /** The last role holds for all further operands. */
  operands?: Role[];
  subcommands?: Table;
  /** For what a table cannot say. */
  also?: (call: Call, args: Arguments) => void;
}

export type Entry = Verdict | Rule;
export type Table = Record<string, Entry>;

export const isVerdict = (entry: Entry): entry is Verdict => 'score' in entry;
