import {
  type Caller,
  type Config,
  canonicalJson,
  DocketError,
  isRemoteModel,
  isTokenizerFile,
  loadTokenCounter,
  type ModelConfig,
  o200k,
  openProject,
  type ProjectConfig,
  type TokenCounter,
} from '../base/index.ts';
import type { ProfileKit } from '../ledger/index.ts';
import type { SourceRequest } from './source.ts';
import type { Task, TaskFields } from './task.ts';
import { resolveTaskType } from './task-types.ts';

interface Policy extends Pick<SourceRequest, 'project' | 'redact' | 'tighten'> {
  policyHash(): string;
}

/** A task and the policy in force for it. */
export interface Plan extends Policy {
  task: Task;
  counter: TokenCounter;
  /** Where policy overruled what was asked for. */
  notes: string[];
}

export async function planTask(input: TaskFields, config: Config, caller: Caller, kit: ProfileKit): Promise<Plan> {
  assertAnswerable(input);
  // Trust is read by session, so a packet must not be filed under another than its caller's.
  if (caller.sessionId && input.sessionId && caller.sessionId !== input.sessionId) {
    throw new DocketError('invalid_input', "The task names another session than its caller's");
  }
  const policy = await projectPolicy(input.project, kit);
  const { project, redact } = policy;
  const typeName = input.taskType ?? 'general';
  const type = resolveTaskType(typeName, config, project);
  const model = input.model === undefined ? undefined : modelNamed(input.model, config);

  if (input.local && caller.role === 'agent' && (!model || isRemoteModel(model))) {
    throw new DocketError('forbidden', 'An agent cannot ask for localOnly content', {
      hint: 'Name a local model, or ask the owner.',
    });
  }

  const mustStayBecause = [
    type.neverLeaves && `a ${typeName} task never leaves this machine`,
    project?.configs.some(({ config }) => config.privacy) && "the project's docket.yaml says so",
    input.local && 'it may hold localOnly content',
  ].find(Boolean);
  const asked = input.privacy ?? config.privacy;
  const privacy = mustStayBecause ? 'local_only' : asked;

  const mask = (text: string): string => redact(text).text;
  const subject = {
    type: typeName,
    summary: mask(tidySummary(input.summary ?? '')),
    files: (input.files ?? []).map(mask),
    diff: input.diff === true ? 'HEAD' : input.diff ? mask(input.diff) : null,
    tree: input.tree ?? false,
    target: input.target ? mask(input.target) : null,
  };
  const task: Task = {
    ...subject,
    // Without an id, repeats of one task share one, so that they can be listed together.
    id: input.taskId ? kit.redact(input.taskId).text : `task-${kit.hashTerm(canonicalJson(subject)).toString(36)}`,
    project: project?.root ?? null,
    privacy,
    local: input.local ?? (privacy === 'local_only' && model !== undefined && !isRemoteModel(model)),
    roots: (input.roots ?? []).map(mask),
    include: (input.include ?? []).map(mask),
    exclude: (input.exclude ?? []).map(mask),
    maxTokens: input.maxTokens ?? Math.min(type.maxTokens, model?.contextWindow ?? type.maxTokens),
    maxItems: input.maxItems ?? type.maxItems ?? null,
    sessionId: input.sessionId ?? caller.sessionId,
    recall: input.recall ?? true,
    recallTools: input.recallTools ?? false,
    model: input.model ?? null,
  };
  const notes = privacy === asked ? [] : [`The packet is local_only, because ${mustStayBecause}.`];
  return { ...policy, task, counter: await counterFor(input, model, caller), notes };
}

/** Opens the project, if there is one, and adds its rules to the profile's. */
export async function projectPolicy(path: string | undefined, kit: ProfileKit): Promise<Policy> {
  const project = path === undefined ? undefined : await openProject(path);
  const inForce: { config: ProjectConfig }[] = [];
  const tighten: Policy['tighten'] = async (configs) => {
    inForce.push(...configs);
    return inForce.length > 0 ? kit.redactorWith(inForce.map(({ config }) => config.redaction)) : kit.redact;
  };
  const policyHash = () => kit.policyHash(inForce.length > 0 ? inForce : undefined);
  return { project, redact: await tighten(project?.configs ?? []), tighten, policyHash };
}

/** One task reads the same from a flag, a pipe or a file saved on any system. */
export const tidySummary = (summary: string): string => summary.replaceAll('\r\n', '\n').normalize('NFC').trim();

function assertAnswerable({ summary, project, files, diff, tree, target }: TaskFields): void {
  const namesCode = Boolean(files?.length || diff || tree || target);
  if (!namesCode && !summary?.trim()) {
    throw new DocketError('invalid_input', 'The task has no summary', {
      hint: 'Say what the packet is for, or name files, a diff, a target or the tree.',
    });
  }
  if (namesCode && project === undefined) {
    throw new DocketError('invalid_input', 'The task names code but no project', {
      hint: "Give the project's folder.",
    });
  }
}

function modelNamed(name: string, { models, roles }: Config): ModelConfig {
  const byName = new Map(Object.entries(models));
  const model = byName.get(name) ?? byName.get(roles[name] ?? '');
  if (model) return model;
  const hint = byName.size > 0 ? `Use one of ${[...byName.keys()].join(', ')}.` : 'Add it under models in config.yaml.';
  throw new DocketError('invalid_input', `Unknown model "${name}"`, { hint });
}

function counterFor(input: TaskFields, model: ModelConfig | undefined, caller: Caller): Promise<TokenCounter> {
  if (input.tokenizer && isTokenizerFile(input.tokenizer) && caller.role === 'agent') {
    throw new DocketError('forbidden', 'An agent cannot name a tokenizer file', {
      hint: 'Name a model whose config has the tokenizer.',
    });
  }
  const margin = input.tokenMargin ?? model?.tokenMargin;
  // Anthropic publishes no tokenizer.
  const fallback = margin !== undefined || model?.api === 'anthropic' ? 'estimate' : o200k.name;
  return loadTokenCounter(input.tokenizer ?? model?.tokenizer ?? fallback, margin);
}
