// A coding agent runs its own tools and prompts its own user. The guard only rates the calls that a hook passes to it.
import { lstatSync } from 'node:fs';
import type { ProjectFiles } from '../code/index.ts';
import { type ActionIntent, assess, type GuardEnvironment, pathMatcher } from './assess.ts';
import type { Assessment } from './assessment-schema.ts';
import { isDisposable } from './disposable.ts';
import { operationsOfToolCall } from './risk/index.ts';

export interface AgentCall {
  name: string;
  input: unknown;
  /** The command line, if the tool is the agent's shell. */
  command?: string | undefined;
}

export interface AgentCallContext {
  files: ProjectFiles;
  /** The folder against which the call's relative paths are resolved. */
  folder: string;
  /**
   * Checks whether a line of this restricted file could reach the model if the call read it. A search may cover files
   * for which this is false.
   */
  mayShow(path: string): boolean;
  omitsReasons: boolean;
}

const MIN_PROMPTED_SCORE = 6;
const MAX_DELETED_FOLDERS = 12;
const RESTRICTED_PATH_REASON = 'A path that is forbidden or marked localOnly is closed to a coding agent.';

/**
 * Rates a coding agent's call like any other action, with two differences: a restricted path blocks the call, and code
 * that is only written is not rated as if it ran.
 */
export async function assessAgentCall(
  setting: GuardEnvironment,
  { name, input, command }: AgentCall,
  { files, folder, mayShow, omitsReasons }: AgentCallContext,
): Promise<ActionIntent & { assessment: Assessment }> {
  const intent: ActionIntent = {
    action: command === undefined ? { kind: 'tool', name, arguments: input } : { kind: 'shell', command },
    tool: name,
    files,
    operations: command === undefined ? operationsOfToolCall(name, input) : [],
  };
  const allowsLoopback =
    command !== undefined &&
    /\bcurl\b/.test(command) &&
    !/proxy/i.test(command) &&
    !(await import('./holds-secret.ts')).holdsSecret(command);
  const rate = (isDisposable: (path: string) => boolean) =>
    assess(setting, intent, {
      folder,
      skipsWrittenCode: true,
      omitsReasons,
      explainsFrom: MIN_PROMPTED_SCORE,
      allowsEnvFiles: true,
      allowsLoopback,
      disk: { exists, isDisposable },
      // The agent's model is usually remote, so localOnly files count as forbidden.
      isAlsoForbidden: pathMatcher(setting, files, 'localOnly'),
      restrictedFiles: () =>
        [...files.restricted('forbidden'), ...files.restricted('localOnly')].filter(({ path }) => mayShow(path)),
    });
  // Rating is synchronous and cannot wait for git. So a first pass collects the folders that the call would delete, and
  // git is then asked about them.
  const deleted = new Set<string>();
  let assessment = await rate((path) => {
    deleted.add(path);
    return false;
  });
  if (deleted.size > 0 && deleted.size <= MAX_DELETED_FOLDERS) {
    const disposable = new Set<string>();
    for (const path of deleted) if (await isDisposable(files, path)) disposable.add(path);
    if (disposable.size > 0) assessment = await rate((path) => disposable.has(path));
  }
  if (!assessment.tags.includes('forbidden-path')) return { ...intent, assessment };
  return {
    ...intent,
    assessment: { ...assessment, level: 'block', reasons: [...assessment.reasons, RESTRICTED_PATH_REASON] },
  };
}

/** Checks whether a path exists. A dangling link counts, and so does a path that cannot be inspected. */
function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return true;
  }
}
