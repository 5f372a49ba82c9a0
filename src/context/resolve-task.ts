import {
  type Caller,
  type Config,
  canonicalJson,
  DocketError,
  fallbackTokenizerOf,
  formatNumber,
  isTokenizerFile,
  loadTokenCounter,
  type Model,
  o200k,
  openProject,
  type Project,
  type ProjectConfig,
  resolveModel,
  type TokenCounter,
} from '../base/index.ts';
import type { ProfileServices } from '../ledger/index.ts';
import { assertMayClone } from './clone.ts';
import { isGitUrl } from './git-url.ts';
import { assertNotOversized } from './oversized-task.ts';
import type { SessionProject } from './session-project.ts';
import type { SourceRequest } from './source.ts';
import { NO_BUDGET, type Task, type TaskFields } from './task.ts';
import type { ParentPacket } from './task-inputs.ts';
import { resolveTaskType } from './task-types.ts';

interface TaskPolicy extends Pick<SourceRequest, 'project' | 'redact' | 'tighten'> {
  policyHash(): string;
}

/** A task and the policy in force for it. */
export interface TaskPlan extends TaskPolicy, Pick<SourceRequest, 'sessionProject'> {
  task: Task;
  counter: TokenCounter;
  parent: ParentPacket | undefined;
  /** Whether the policy forbids sending the packet to a remote model, whatever the task asks for. */
  isLocalByPolicy: boolean;
  /** Notes for the receipt on where the policy overruled the task. */
  notes: string[];
}

/** The parent packet and the session that a task builds on. Their policies apply to the task too. */
export interface TaskBackground {
  parent: ParentPacket | undefined;
  /** The project of the task's session. The packet gets that session's turns even if the task names another project. */
  session: SessionProject;
}

export const isLocalOnlyProject = (project: Project | undefined): boolean =>
  project?.configs.some(({ config }) => config.privacy) ?? false;

export async function planTask(
  input: TaskFields,
  config: Config,
  caller: Caller,
  profileServices: ProfileServices,
  { parent, session }: TaskBackground,
): Promise<TaskPlan> {
  const ofSession = session.project;
  assertAnswerable(input);
  // Trust is tracked by session, so a packet must be recorded under its caller's session.
  if (caller.sessionId && input.sessionId && caller.sessionId !== input.sessionId) {
    throw new DocketError('invalid_input', "The task names another session than its caller's");
  }
  if (input.project !== undefined && isGitUrl(input.project)) assertMayClone(caller);
  const policy = await projectPolicy(input.project, profileServices);
  const { project } = policy;
  const isOther = ofSession !== undefined && ofSession.root !== project?.root;
  const redact = isOther ? await policy.tighten(ofSession.configs) : policy.redact;
  const typeName = input.taskType ?? 'general';
  const type = resolveTaskType(typeName, config, project, input.all ? NO_BUDGET : undefined);
  const model = input.model === undefined ? undefined : resolveModel(input.model, config);

  if (input.local && (caller.remote || (caller.role === 'agent' && (!model || model.remote)))) {
    throw new DocketError('forbidden', 'An agent cannot ask for localOnly content', {
      hint: 'Name a local model, or ask the owner.',
    });
  }

  const localByPolicyBecause = [
    type.alwaysLocal && `a ${typeName} task never leaves this machine`,
    isLocalOnlyProject(project) && "the project's docket.yaml says so",
    isLocalOnlyProject(ofSession) && "the docket.yaml of its session's project says so",
    parent?.localOnly && 'its parent must stay on this machine',
  ].find(Boolean);
  const localOnlyBecause = [
    localByPolicyBecause,
    input.local && 'it may hold localOnly content',
    parent?.privacy === 'local_only' && 'its parent is',
  ].find(Boolean);
  const asked = input.privacy ?? config.privacy;
  if (caller.remote && localByPolicyBecause && asked === 'remote_allowed') {
    throw new DocketError(
      'remote_not_allowed',
      `The packet would leave this machine, and must not: ${localByPolicyBecause}`,
    );
  }
  const privacy = localOnlyBecause ? 'local_only' : asked;

  const wanted = input.maxTokens ?? type.maxTokens;
  const maxTokens = Math.min(wanted, model?.maxInputTokens ?? wanted);
  const counter = await counterFor(input, model, caller);
  assertNotOversized(input, maxTokens, counter);

  const mask = (text: string): string => redact(text).text;
  const subject = {
    type: typeName,
    summary: mask(normalizeSummary(input.summary ?? '')),
    files: (input.files ?? []).map(mask),
    diff: input.diff === true ? 'HEAD' : input.diff ? mask(input.diff) : null,
    tree: input.tree ?? false,
    target: input.target ? mask(input.target) : null,
    ...(input.map !== undefined && { map: input.map }),
    ...(input.all && { all: true }),
  };
  const task: Task = {
    ...subject,
    // A task without an id gets one from its content, so that repeats of the task can be listed together.
    id: input.taskId
      ? profileServices.redact(input.taskId).text
      : `task-${profileServices.hashTerm(canonicalJson(subject)).toString(36)}`,
    project: project?.root ?? null,
    privacy,
    local: input.local ?? (!caller.remote && privacy === 'local_only' && model !== undefined && !model.remote),
    roots: (input.roots ?? []).map(mask),
    include: (input.include ?? []).map(mask),
    exclude: (input.exclude ?? []).map(mask),
    maxTokens,
    ...(input.fill && { fill: true }),
    ...(input.format === 'xml' && { format: input.format }),
    maxItems: input.maxItems ?? type.maxItems ?? null,
    sessionId: input.sessionId ?? caller.sessionId,
    memory: input.memory ?? true,
    ...(input.documents !== undefined && { documents: input.documents }),
    recall: input.recall ?? true,
    recallTools: input.recallTools ?? false,
    model: input.model ?? null,
  };
  const notes = privacy === asked ? [] : [`The packet is local_only, because ${localOnlyBecause}.`];
  if ((input.maxTokens !== undefined || input.all) && task.maxTokens < wanted) {
    notes.push(
      `The budget is ${formatNumber(task.maxTokens)} tokens: the model's context window less the room for its reply.`,
    );
  }
  return {
    ...policy,
    // Sources with `needsFinalPolicy` are asked only after `tighten`, so it first confirms the session's project.
    tighten: (configs) => session.confirm().then(() => policy.tighten(configs)),
    sessionProject: session.identity,
    redact,
    task,
    parent,
    isLocalByPolicy: Boolean(localByPolicyBecause),
    counter,
    notes,
  };
}

/** Opens the project, if there is one, and adds its rules to the profile's. */
export async function projectPolicy(path: string | undefined, profileServices: ProfileServices): Promise<TaskPolicy> {
  if (path !== undefined && isGitUrl(path)) {
    throw new DocketError('invalid_input', 'Only the building of a packet takes a git URL as its project', {
      hint: "Build one with docket context --project URL --json, and name the clone's folder, which is its task.project.",
    });
  }
  const project = path === undefined ? undefined : await openProject(path);
  const inForce: { config: ProjectConfig }[] = [];
  const tighten: TaskPolicy['tighten'] = async (configs) => {
    inForce.push(...configs);
    return inForce.length > 0
      ? profileServices.redactorWith(inForce.map(({ config }) => config.redaction))
      : profileServices.redact;
  };
  const policyHash = () => profileServices.policyHash(inForce.length > 0 ? inForce : undefined);
  return { project, redact: await tighten(project?.configs ?? []), tighten, policyHash };
}

/** Normalises a task's text, so that it is the same from a flag, a pipe or a file saved on any system. */
export const normalizeSummary = (summary: string): string => summary.replaceAll('\r\n', '\n').normalize('NFC').trim();

function assertAnswerable({ summary, project, files, diff, tree, target, map, all }: TaskFields): void {
  const namesCode = Boolean(files?.length || diff || tree || target || map || all);
  if (!namesCode && !summary?.trim()) {
    throw new DocketError('invalid_input', 'The task has no summary', {
      hint: 'Say what the packet is for, or name files, a diff, a target, the tree, the map or all files.',
    });
  }
  if (namesCode && project === undefined) {
    throw new DocketError('invalid_input', 'The task names code but no project', {
      hint: "Give the project's folder.",
    });
  }
}

export function counterFor(input: TaskFields, model: Model | undefined, caller: Caller): Promise<TokenCounter> {
  if (input.tokenizer && isTokenizerFile(input.tokenizer) && (caller.role === 'agent' || caller.key)) {
    throw new DocketError('forbidden', 'An agent, or a caller with a key, cannot name a tokenizer file', {
      hint: 'Name a model whose config has the tokenizer.',
    });
  }
  const margin = input.tokenMargin ?? model?.tokenMargin;
  const fallback = margin !== undefined ? 'estimate' : model ? fallbackTokenizerOf(model) : o200k.name;
  return loadTokenCounter(input.tokenizer ?? model?.tokenizer ?? fallback, margin);
}
