import { resolve } from 'node:path';
import {
  type Caller,
  type Config,
  callerFactory,
  type Folders,
  loadConfig,
  openProject,
  type Project,
  repositoryOf,
  resolveFolders,
} from '../../base/index.ts';
import { realPathOf } from '../../code/index.ts';
import type { CodingAgent, Environment } from '../agent.ts';
import type { EventOrigin } from './events.ts';

/** What the command line and the environment tell a hook. */
export interface HookOptions {
  profile: string;
  home?: string | undefined;
  database?: string | undefined;
  keys?: string | undefined;
  /** The project's folder, for an agent whose events do not name it. */
  project?: string | undefined;
  env: Environment;
}

/** One run of a hook. It opens neither the store nor the keys, since most tool calls need neither. */
export interface Hook {
  agent: CodingAgent;
  options: HookOptions;
  config: Config;
  folders: Folders;
  /** The whole repository in which the agent was started, or else that folder. */
  project: Project;
  /** The folder at which the event's relative paths start, with links resolved. */
  folder: string;
}

export async function openHook(agent: CodingAgent, options: HookOptions, origin: EventOrigin): Promise<Hook> {
  const folders = resolveFolders(options.home);
  const start = resolve(origin.startFolder ?? options.project ?? origin.folder);
  return {
    agent,
    options,
    folders,
    config: await loadConfig(folders.config, undefined),
    project: await openProject(repositoryOf(start) ?? start),
    folder: realPathOf(resolve(origin.folder)) ?? origin.folder,
  };
}

export const callerOf = ({ agent, options: { profile } }: Hook, sessionId?: string): Caller =>
  callerFactory({ profile, role: 'agent', actor: agent.name, surface: 'hook', remote: true, sessionId })();
