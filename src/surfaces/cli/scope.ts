import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { DocketError } from '../../base/index.ts';
import { isGitUrl } from '../../context/index.ts';
import type { TaskInput } from '../../index.ts';
import { readListFromStdin, readStdin } from './input.ts';
import type { GlobalOptions } from './output.ts';

type SameNamedFields = Pick<
  TaskInput,
  | 'diff'
  | 'tree'
  | 'target'
  | 'fill'
  | 'map'
  | 'all'
  | 'include'
  | 'exclude'
  | 'maxTokens'
  | 'maxItems'
  | 'memory'
  | 'documents'
  | 'recall'
>;

export interface ScopeOptions extends GlobalOptions, SameNamedFields {
  project?: string | false;
  file?: string[];
  root?: string[];
  remote?: boolean;
}

export const privacyOf = ({ remote }: { remote?: boolean }): TaskInput['privacy'] =>
  remote ? 'remote_allowed' : undefined;

/**
 * Rejects `--remote OWNER/REPO`, which is how Repomix names a repository. Docket would take the name for the task, and
 * allow the packet to leave the machine.
 */
export function assertNoRepositoryName({ remote, project }: ScopeOptions, word = ''): void {
  const isName = /^[\w.-]+\/[\w.-]+$/.test(word);
  if (!remote || !(isName || (isGitUrl(word) && !/\s|:\d+(-\d+)?$/.test(word)))) return;
  if (existsSync(resolve(project || '.', word))) return;
  throw new DocketError('invalid_input', '--remote takes no repository: it allows a packet to go to a remote model', {
    hint: `To pack a repository, use docket context --all --project ${isName ? `https://github.com/${word}` : 'URL'}`,
  });
}

/**
 * Converts the scope flags to task fields. A field without a flag is undefined, except for the project, which defaults
 * to the current folder.
 */
export async function scopeFrom(options: ScopeOptions, task?: string) {
  const { project = '.', file, root, diff, tree, target, fill, include, exclude, maxTokens, maxItems } = options;
  assertNoRepositoryName(options, task);
  const listIsPiped = file?.includes('-') ?? false;
  if (task === '-' && listIsPiped)
    throw new DocketError('invalid_input', 'The task and the list of files cannot both come from stdin');
  return {
    project: project === false ? undefined : project,
    files: listIsPiped ? file?.filter((path) => path !== '-').concat(await readListFromStdin()) : file,
    roots: root,
    privacy: privacyOf(options),
    memory: options.memory === false ? false : undefined,
    documents: options.documents === false ? false : undefined,
    recall: options.recall === false ? false : undefined,
    diff,
    tree,
    target,
    fill,
    map: options.map,
    all: options.all,
    include,
    exclude,
    maxTokens,
    maxItems,
  };
}

/** Returns an argument's text, or reads stdin if the argument is `-`. */
export const textFrom = (given: string): Promise<string> | string => (given === '-' ? readStdin() : given);
