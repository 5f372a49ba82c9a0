import type { AgentName } from '../sessions/index.ts';
import type { HookAnswer, HookEvent } from './hooks/events.ts';

export type Scope = 'project' | 'user';

/** A program and its arguments. */
export interface Launch {
  command: string;
  args: string[];
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where Docket is to be installed, and how the agent can start it. */
export interface InstallTarget {
  scope: Scope;
  /** The project's folder. Files of the user's scope never name it. */
  project: string;
  /** The user's home folder. */
  userHome: string;
  /** The variables by which an agent's own folder can be moved. */
  env: Environment;
  /** Gives the command line of a Docket command, such as `launch('mcp')`. */
  launch(...words: string[]): Launch;
}

/** What Docket adds to one of an agent's files. A file that does not exist has the empty text. */
export interface FilePart {
  path: string;
  purpose: 'MCP server' | 'hooks' | 'instructions';
  /** Gives the text with this part added or brought up to date. */
  add(text: string): string;
  /** Gives the text without this part. The result is empty if nothing else is left. */
  remove(text: string): string;
}

/** Everything that is particular to one coding agent: its settings files and its hook protocol. */
export interface CodingAgent {
  /** The name on the command line. */
  name: AgentName;
  title: string;
  /** The name of the event, or a pattern of names, whose hook must deny the call when Docket fails. */
  guardEvents: RegExp;
  /** Matches text in a settings file that the agent would replace with a variable's value. */
  variables?: RegExp;
  /** Built-in tools that only steer the agent itself, although their names sound risky to the guard. */
  ownTools?: RegExp;
  /** Matches the paths, from the user's home folder, where the agent keeps its own plans and notes. */
  ownNotes?: RegExp;
  /** Set if no hook can change what a command printed once it has exited with an error. */
  skipsHookOnFailure?: boolean;
  parts(target: InstallTarget): FilePart[];
  /** What the user must still do, or should know, before the installed hooks run. */
  obstacles?(target: InstallTarget): string[];
  /** Translates an event. Gives undefined for one that Docket does not handle. */
  readEvent(event: Record<string, unknown>, env: Environment): HookEvent | undefined;
  writeAnswer(answer: HookAnswer, event: Record<string, unknown>): object;
}
