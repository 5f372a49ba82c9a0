import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import {
  type Config,
  type Folders,
  globMatcher,
  LEVELS,
  type Level,
  normalisePath,
  type Trust,
  withCorrectedRules,
} from '../base/index.ts';
import { type ProjectFiles, pathWithin, realPathOf } from '../code/index.ts';
import { isForbiddenPath } from '../redact/index.ts';
import type { Assessment } from './assessment-schema.ts';
import { repositoryAt } from './repository.ts';
import { type Action, type RatingContext, type Risk, rateAction } from './risk/index.ts';

/** The action of sending a packet to a remote model. */
export interface RemoteSend {
  kind: 'remote';
  hash: string;
  host: string;
  model: string;
}

/** An action that a caller wants to take, with the context that is needed to rate it. */
export interface ActionIntent {
  action: Action | RemoteSend;
  /** The tool that would perform the action. */
  tool?: string | undefined;
  /**
   * Further operation types that rules and grants match the action by, such as `file.write` for a call of an editing
   * tool.
   */
  operations?: string[] | undefined;
  files?: ProjectFiles | undefined;
  /** The trust level of the packet that led to the action. */
  trust?: Trust | undefined;
}

export interface GuardEnvironment {
  config: Config;
  folders: Folders;
}

/** The lowest score of each level after `allow`. */
const LEVEL_THRESHOLDS = [2, 4, 6, 8, 9];
const REMOTE_SEND_RISK: Risk = {
  score: 5,
  tags: ['network'],
  reasons: ['It sends code to a model on another machine.'],
};

export const rankOf = (level: Level): number => LEVELS.indexOf(level);

const levelOf = (score: number): Level =>
  LEVELS[LEVEL_THRESHOLDS.filter((threshold) => score >= threshold).length] ?? 'block';

/** Returns the operation types by which a rule's or a grant's `op` can match the action, broadest first. */
export const operationsOf = ({ action, operations = [] }: ActionIntent): string[] =>
  action.kind === 'file' ? ['file', `file.${action.operation}`] : [action.kind, ...operations];

export const toolOf = ({ action, tool }: ActionIntent): string | undefined =>
  tool ?? (action.kind === 'tool' ? action.name : undefined);

/** A caller's overrides of the default context for a rating. */
interface Adjustments extends Omit<RatingContext, 'project' | 'home' | 'isForbidden' | 'allowedCommands'> {
  isAlsoForbidden?(absolutePath: string): boolean;
}

export async function assess(
  environment: GuardEnvironment,
  intent: ActionIntent,
  adjustments: Adjustments = {},
): Promise<Assessment> {
  const { action, files, trust } = intent;
  const { score, tags, reasons } =
    action.kind === 'remote'
      ? REMOTE_SEND_RISK
      : await rateAction(action, ratingContextOf(environment, files, adjustments));
  const assessment = { score, level: levelOf(score), tags: [...tags], reasons: [...reasons] };
  const raise = (level: Level, reason: string) => {
    if (rankOf(level) <= rankOf(assessment.level)) return;
    assessment.level = level;
    assessment.reasons.push(reason);
  };
  // External content raises the level, except for `allow`, which covers plain reads. It never raises it as far as
  // `verify`.
  if (trust === 'external' && assessment.level !== 'allow') {
    assessment.tags.push('external');
    raise(
      assessment.level === 'log' ? 'confirm' : 'confirm_sensitive',
      'The model had seen external content, which may have steered it.',
    );
  }
  for (const { op, tool, tag, level } of [environment.config, ...(files?.configs ?? [])].flatMap(
    ({ guard }) => guard.rules,
  )) {
    const applies =
      (op === undefined || operationsOf(intent).includes(op)) &&
      (tool === undefined || tool === toolOf(intent) || (tool === '*' && toolOf(intent) !== undefined)) &&
      (tag === undefined || assessment.tags.includes(tag));
    if (applies) raise(level, `A rule in config sets ${[op, tool, tag].filter(Boolean).join(' and ')} to ${level}.`);
  }
  return assessment;
}

function ratingContextOf(
  environment: GuardEnvironment,
  files: ProjectFiles | undefined,
  { isAlsoForbidden, ...adjustments }: Adjustments,
): RatingContext {
  const isForbidden = pathMatcher(environment, files, 'forbidden');
  const { data, config, cache } = environment.folders;
  const own = [join(data, 'keys.json'), join(data, 'store.db'), join(config, 'config.y'), join(cache, 'rules')];
  return {
    project: files?.project.root,
    home: homedir(),
    allowedCommands: environment.config.guard.allowCommands,
    repository: files && repositoryAt(files.project.root),
    restrictedFiles: () => files?.restricted('forbidden') ?? [],
    isForbidden: (path) =>
      own.some((start) => path.startsWith(start)) || isForbidden(path) || Boolean(isAlsoForbidden?.(path)),
    ...adjustments,
  };
}

/**
 * Returns a test of whether a path, or the target of its symbolic link, is forbidden or localOnly. Outside a project,
 * the globs in config match at any depth.
 */
export function pathMatcher(
  { config }: GuardEnvironment,
  files: ProjectFiles | undefined,
  key: 'forbidden' | 'localOnly',
): (path: string) => boolean {
  const globs = withCorrectedRules(config[key]);
  const matchesGlob = globs.length > 0 ? globMatcher(globs, { ignoreCase: true }) : () => false;
  const matches = (absolute: string): boolean => {
    const inner = files && pathWithin(files.project.root, absolute);
    if (files && inner)
      return key === 'forbidden' ? files.rules.blockingCause(inner) === 'forbidden' : files.rules.isLocalOnly(inner);
    const names = normalisePath(absolute).split('/').filter(Boolean);
    return (
      (key === 'forbidden' && isForbiddenPath(names.join('/'))) ||
      names.some((_, at) => matchesGlob(names.slice(at).join('/')))
    );
  };
  return (path) => {
    const absolute = resolve(files?.project.root ?? '/', path.replace(/^(~|\$HOME)(?=\/)/, homedir));
    return matches(absolute) || (files !== undefined && matches(realPathOf(absolute) ?? absolute));
  };
}
