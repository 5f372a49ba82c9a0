// A coding agent runs its own tools and asks its own questions. The guard only rates the calls that a hook shows it.
import type { ProjectFiles } from '../code/index.ts';
import { assess, type Intent, pathMatcher, type Setting } from './assess.ts';
import type { Assessment } from './assessment-schema.ts';
import { operationsOfToolCall } from './risk/index.ts';

export interface AgentCall {
  name: string;
  input: unknown;
  /** The command line, if the tool is the agent's shell. */
  command?: string | undefined;
}

export interface AgentCallPlace {
  files: ProjectFiles;
  /** The folder at which the call's relative paths start. */
  folder: string;
  /** Whether the lines of barred files will be taken out of what the call prints, so that a search may pass over them. */
  isFiltered: boolean;
  omitsReasons: boolean;
}

const BARRED = 'A path that is forbidden or marked localOnly is closed to a coding agent.';

/** Rates a call as the guard rates any action, except that a barred path blocks it and that writing code is not running it. */
export async function assessAgentCall(
  setting: Setting,
  { name, input, command }: AgentCall,
  { files, folder, isFiltered, omitsReasons }: AgentCallPlace,
): Promise<Intent & { assessment: Assessment }> {
  const intent: Intent = {
    action: command === undefined ? { kind: 'tool', name, arguments: input } : { kind: 'shell', command },
    tool: name,
    files,
    operations: command === undefined ? operationsOfToolCall(name, input) : [],
  };
  const assessment = await assess(setting, intent, {
    folder,
    skipsWrittenCode: true,
    omitsReasons,
    // The agent's model is on another machine as a rule.
    isAlsoForbidden: pathMatcher(setting, files, 'localOnly'),
    barredFiles: () => (isFiltered ? [] : [...files.barred('forbidden'), ...files.barred('localOnly')]),
  });
  if (!assessment.tags.includes('forbidden-path')) return { ...intent, assessment };
  return { ...intent, assessment: { ...assessment, level: 'block', reasons: [...assessment.reasons, BARRED] } };
}
