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
import type { AgentEnvironment, CodingAgent } from '../agent.ts';
import type { EventOrigin } from './events.ts';

/** A hook's options from the command line and the environment. */
export interface HookOptions {
  profile: string;
  home?: string | undefined;
  database?: string | undefined;
  keys?: string | undefined;
  /** The project's folder, for an agent whose events do not include it. */
  project?: string | undefined;
  env: AgentEnvironment;
  /** Called before handling an event that may need a tree-sitter grammar. */
  beforeParsing?(): void;
}

/** Reads config.yaml, and a docket.yaml by its path. */
export interface ConfigReader {
  user(): Promise<Config>;
  project(file: string): Promise<ProjectConfig>;
}

/**
 * The context of one hook invocation. It includes neither the store nor the keys, since most tool calls need neither.
 */
export interface Hook {
  agent: CodingAgent;
  options: HookOptions;
  config: Config;
  folders: Folders;
  /** The repository in which the agent was started, or the start folder if that is not in a repository. */
  project: Project;
  /** The folder against which the event's relative paths are resolved, with symbolic links resolved. */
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
