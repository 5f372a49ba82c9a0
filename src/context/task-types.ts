import { type Config, DocketError, type Project } from '../base/index.ts';

export interface TaskType {
  maxTokens: number;
  maxItems?: number | undefined;
  /** Packets of this type are local_only, whatever the task or the config says. */
  alwaysLocal?: boolean;
  /** Packets of this type go to a remote model only with an approval. */
  remoteNeedsApproval?: boolean;
}

const GENERAL: TaskType = { maxTokens: 8000 };

const BUILT_IN = new Map<string, TaskType>([
  ['general', GENERAL],
  ['docstring.fix', { maxTokens: 5000, maxItems: 5 }],
  ['header.fix', { maxTokens: 5000, maxItems: 5 }],
  ['test.generate', { maxTokens: 16_000 }],
  ['code.generate', { maxTokens: 24_000, remoteNeedsApproval: true }],
  ['refactor', { maxTokens: 24_000, remoteNeedsApproval: true }],
  ['memory.learn', GENERAL],
  ['memory.summarise', GENERAL],
  ['session.digest', GENERAL],
  ['security.audit', { ...GENERAL, alwaysLocal: true }],
  ['secrets.scan', { ...GENERAL, alwaysLocal: true }],
]);

export const needsApprovalForRemote = (name: string): boolean => BUILT_IN.get(name)?.remoteNeedsApproval ?? false;

/**
 * Looks up a task type. The user's config can set its default budget or add a type, and `budget` replaces that default.
 * A project's config can only lower the result.
 */
export function resolveTaskType(name: string, config: Config, project: Project | undefined, budget?: number): TaskType {
  if (!BUILT_IN.has(name) && !Object.hasOwn(config.taskTypes, name)) {
    const known = [...new Set([...BUILT_IN.keys(), ...Object.keys(config.taskTypes)])].join(', ');
    throw new DocketError('invalid_input', `Unknown task type "${name}"`, {
      hint: `Use one of ${known}, or add it under taskTypes in config.yaml.`,
    });
  }
  const builtIn = BUILT_IN.get(name) ?? GENERAL;
  let maxTokens = budget ?? config.taskTypes[name]?.maxTokens ?? builtIn.maxTokens;
  let maxItems = config.taskTypes[name]?.maxItems ?? builtIn.maxItems;
  for (const { config: projectConfig } of project?.configs ?? []) {
    const lower = projectConfig.taskTypes[name];
    maxTokens = Math.min(maxTokens, lower?.maxTokens ?? maxTokens);
    if (lower?.maxItems !== undefined) maxItems = Math.min(maxItems ?? lower.maxItems, lower.maxItems);
  }
  return { ...builtIn, maxTokens, maxItems };
}
