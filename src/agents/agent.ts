import type { AgentName } from '../sessions/index.ts';
import type { HookAnswer, HookEvent } from './hooks/events.ts';

export type InstallScope = 'project' | 'user';

/** A program and its arguments. */
export interface Launch {
  command: string;
  args: string[];
}

export type AgentEnvironment = Readonly<Record<string, string | undefined>>;

/** Where Docket is to be installed, and how the agent can start it. */
export interface InstallTarget {
  scope: InstallScope;
  /** The project's folder. Files of the user's scope never name it. */
  project: string;
  /** The user's home folder. */
  userHome: string;
  /** The environment, whose variables can relocate an agent's config folder. */
  env: AgentEnvironment;
  /** Returns the command line of a Docket command, such as `launch('mcp')`. */
  launch(...words: string[]): Launch;
}

/** What Docket adds to one of an agent's files. A missing file is treated as an empty string. */
export interface FilePart {
  path: string;
  purpose: 'MCP server' | 'hooks' | 'instructions';
  /** Returns the text with this part added or updated. */
  add(text: string): string;
  /** Returns the text without this part. The result is empty if nothing else is left. */
  remove(text: string): string;
}

/** Everything that is particular to one coding agent: its settings files and its hook protocol. */
export interface CodingAgent {
  /** The agent's name on Docket's command line. */
  name: AgentName;
  title: string;
  /** Matches the names of the events whose hook must deny the call when Docket fails. */
  guardEvents: RegExp;
  /** Matches text in a settings file that the agent would replace with a variable's value. */
  variables?: RegExp;
  /** Matches built-in tools that only control the agent itself, although their names look risky to the guard. */
  ownTools?: RegExp;
  /** Matches the paths, relative to the user's home folder, where the agent keeps its own plans and notes. */
  ownNotes?: RegExp;
  /** Set if hooks cannot change the output of a command that exited with an error. */
  skipsHookOnFailure?: boolean;
  parts(target: InstallTarget): FilePart[];
  /** Lists what the user must still do, or should know, before the installed hooks run. */
  obstacles?(target: InstallTarget): string[];
  /** Translates the agent's event. Returns undefined for an event that Docket does not handle. */
  readEvent(event: Record<string, unknown>, env: AgentEnvironment): HookEvent | undefined;
  writeAnswer(answer: HookAnswer, event: Record<string, unknown>): object;
}
