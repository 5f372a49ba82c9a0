import { resolve } from 'node:path';
import {
  type Config,
  type Folders,
  openProject,
  type Project,
  type ProjectConfig,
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
  /** Called for the events whose tool calls may need a grammar. */
  beforeParsing?(): void;
}

/** Reads config.yaml, and a docket.yaml by its path. */
export interface ConfigReader {
  user(): Promise<Config>;
  project(file: string): Promise<ProjectConfig>;
}

/** Reads config.yaml, and a docket.yaml by its path. */
export interface ConfigReader {
  user(): Promise<Config>;
  project(file: string): Promise<ProjectConfig>;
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
  readProjectConfig: ConfigReader['project'];
}

export async function openHook(
  agent: CodingAgent,
  options: HookOptions,
  origin: EventOrigin,
  readerIn: (folders: Folders) => ConfigReader,
): Promise<Hook> {
  const folders = resolveFolders(options.home);
  const reader = readerIn(folders);
  const start = resolve(origin.startFolder ?? options.project ?? origin.folder);
  return {
    agent,
    options,
    folders,
    config: await reader.user(),
    project: await openProject(repositoryOf(start) ?? start, reader.project),
    readProjectConfig: reader.project,
    folder: realPathOf(resolve(origin.folder)) ?? origin.folder,
  };
}
