import { posix } from 'node:path';
import type { RatingContext, RiskAnalysis } from './analysis.ts';
import { isWithin, locationOf, type PathLocation, projectOf, resolvePath } from './locations.ts';
import { judgePath, type PathAccess } from './path-verdicts.ts';
import { type ReadFilters, restrictedFileReached } from './read-filters.ts';
import type { ShellStep } from './shell/steps.ts';
import { CREDENTIAL, derivedFrom, FETCHED, isKnown, SECRET, SESSION, UNKNOWN, UNSET } from './values.ts';
import type { RiskFinding } from './verdicts.ts';
import { LEAKS, REMOTE_SHELL, type RiskVerdict, SENDS, SHOWS_SECRETS, TOO_LARGE, verdict } from './verdicts.ts';
import { hasWildcard } from './wildcards.ts';

/** The state of one shell. */
export interface ShellScope {
  analysis: RiskAnalysis;
  folder: string;
  variables: Map<string, string>;
  functions: Map<string, { body: ShellStep; forks: boolean; isRunning: boolean }>;
}

export function newScope(analysis: RiskAnalysis): ShellScope {
  const { context } = analysis;
  const variables = new Map(Object.entries({ HOME: context.home, IFS: ' ', TMPDIR: '/tmp' }));
  const folder = resolvePath(context.folder ?? '.', projectOf(context), context);
  return { analysis, folder, variables, functions: new Map() };
}

export function subshellOf(scope: ShellScope): ShellScope {
  scope.analysis.spend(scope.variables.size + scope.functions.size);
  return { ...scope, variables: new Map(scope.variables), functions: new Map(scope.functions) };
}

/** Something that a call would run in turn, and that must be rated too. */
export type Execution = { input?: string } & (
  | { kind: 'command'; words: string[] }
  | { kind: 'script'; text: string; parameters?: string[]; inSameShell?: boolean }
  | { kind: 'code'; text: string; language: string | undefined; isInline?: boolean }
  | { kind: 'file'; path: string; language?: string }
  | { kind: 'content'; text: string; path: string }
);

const OVERWRITES = verdict(6, 'overwrites a file that git could not bring back', 'discards-work');
const MAX_PATH_LENGTH = 4096;
/**
 * The verdict for a call that might reach a forbidden file. It does not mark the output as secret, because a file
 * filter that the guard does not understand should lead to a confirmation, not a block.
 */
const MAY_READ_FORBIDDEN = verdict(6, 'may read a forbidden path', 'forbidden-path');

/**
 * A command, function call or file operation that is being rated. Rules call its methods to record what it would do.
 * Nothing is actually executed.
 */
export class RatedCall {
  subject: string;
  scope: ShellScope;
  readonly input: string;
  readonly context: RatingContext;
  readonly executions: Execution[] = [];
  /** What the call prints, if a rule can work that out. */
  output: string | undefined;
  /** Everything that the call has read. If `output` is not set, the output is derived from these values. */
  readonly inputs: string[];

  constructor(subject: string, scope: ShellScope, input = '') {
    this.subject = subject;
    this.scope = scope;
    this.input = input;
    this.context = scope.analysis.context;
    this.inputs = [input];
  }

  note(found: RiskVerdict, path?: string, condition?: RiskFinding['condition']): void {
    this.scope.analysis.note(this.subject, found, path, condition);
    if (found.tags.includes('network')) this.inputs.push(FETCHED);
    if (found === SHOWS_SECRETS) this.inputs.push(SECRET);
  }

  noteAll(verdicts: RiskVerdict[]): void {
    for (const found of verdicts) this.note(found);
  }

  resolve(path: string): string {
    return resolvePath(path, this.scope.folder, this.context).slice(0, MAX_PATH_LENGTH);
  }

  locationOf(path: string): PathLocation {
    return locationOf(this.resolve(path), this.context);
  }

  /** Changes the working directory for this call's later paths and for what it runs. */
  moveTo(folder: string): void {
    this.scope = { ...this.scope, folder: this.resolve(folder) };
  }

  /** Records an access to a path, and returns the verdicts for it. */
  touch(access: PathAccess, path: string, filters: ReadFilters = {}): RiskVerdict[] {
    const { analysis } = this.scope;
    if (path === '' || !analysis.spend(100 + path.length + this.scope.folder.length)) return [];
    if (path.length > MAX_PATH_LENGTH) this.note(TOO_LARGE);
    const absolute = this.resolve(path);
    const isCleanUp = access === 'delete-tree' && this.#isDisposable(absolute);
    const found = judgePath(isCleanUp ? 'delete' : access, absolute, this.context);
    const ifEmpty = path.replaceAll(UNSET, '');
    if (access.endsWith('-tree') && access !== 'read-tree' && ifEmpty !== path && ifEmpty !== '') {
      found.push(...judgePath(access, this.resolve(ifEmpty), this.context));
    }
    for (const each of found) this.note(each, each.score > 0 ? path : undefined);
    if (isKnown(path) && !['stream', 'socket'].includes(locationOf(absolute, this.context))) {
      const name = this.#fromProject(path);
      (access === 'list' || access.startsWith('read') ? analysis.reads : analysis.writes).add(name);
      if (access.startsWith('read')) analysis.opens.add(name);
    }
    if (access.startsWith('read') && !found.some(({ tags }) => tags.includes('forbidden-path'))) {
      const reached = restrictedFileReached(absolute, access === 'read-tree' ? filters : undefined, analysis);
      if (reached === undefined) return found;
      this.note(MAY_READ_FORBIDDEN, reached);
      for (const paths of [analysis.reads, analysis.opens]) paths.add(reached);
    }
    return found;
  }

  /**
   * Checks whether a folder is safe to delete. The answer is no once the action has written any file, because the
   * action may have moved something into the folder that is not yet there on disk.
   */
  #isDisposable(absolute: string): boolean {
    const { context, contents } = this.scope.analysis;
    if (!context.disk || contents.size > 0 || !isKnown(absolute) || hasWildcard(absolute)) return false;
    return locationOf(absolute, context) === 'project' && context.disk.isDisposable(absolute);
  }

  /** Returns a path as written or, if the shell has moved to another known folder, relative to the project. */
  #fromProject(path: string): string {
    const [{ folder }, project] = [this.scope, projectOf(this.context)];
    if (folder === project || !isKnown(folder) || /^([/~]|[a-z]:[\\/])/i.test(path)) return path;
    const absolute = this.resolve(path);
    return isWithin(absolute, project) ? posix.relative(project, absolute) || '.' : absolute;
  }

  /** Records a read, and returns what is known of the file's content. */
  read(path: string, access: PathAccess = 'read', filters?: ReadFilters): string {
    if (path === '-' || path === '/dev/stdin') return this.input;
    const tags = this.touch(access, path, filters).flatMap((found) => found.tags);
    const unseen = tags.includes('network') ? FETCHED : tags.includes('secrets') ? SECRET : UNKNOWN;
    const content = this.scope.analysis.contents.get(this.resolve(path)) ?? unseen;
    this.scope.analysis.spend(content.length);
    this.inputs.push(content, unseen);
    return content;
  }

  /** Handles a word that may or may not be a path. It is recorded as a read only if it names a forbidden path. */
  readIfForbidden(word: string): void {
    const { analysis } = this.scope;
    if (word === '' || /\s|:\/\//.test(word) || !analysis.spend(100 + word.length)) return;
    const found = judgePath('read', this.resolve(word), this.context);
    if (found.some(({ tags }) => tags.includes('forbidden-path'))) this.read(word);
  }

  /** Records a write. Only the mode `replace` can lose the file's content, because an edit builds on it. */
  write(path: string, content = derivedFrom(this.inputs), mode: 'replace' | 'edit' | 'append' = 'replace'): void {
    if (path === '-') return;
    const { analysis } = this.scope;
    this.touch('write', path);
    const [absolute, location] = [this.resolve(path), this.locationOf(path)];
    if (location === 'socket') this.send(content);
    if (location === 'stream' || !analysis.spend(content.length)) return;
    if (mode === 'replace') this.noteOverwrite(path);
    analysis.contents.set(absolute, (mode === 'append' ? (analysis.contents.get(absolute) ?? '') : '') + content);
    if (this.context.skipsWrittenCode) return;
    if (isKnown(content.slice(0, 1))) this.executions.push({ kind: 'content', text: content, path });
  }

  noteOverwrite(path: string, source?: string): void {
    const [absolute, { repository }] = [this.resolve(path), this.context];
    const from = source && this.resolve(source);
    if (repository && this.locationOf(path).startsWith('project') && isKnown(absolute))
      this.note(OVERWRITES, path, () => repository.holdsUnsavedFile(absolute, from));
  }

  print(text: string): void {
    if (text.includes(CREDENTIAL)) this.note(SHOWS_SECRETS);
    this.output = text;
  }

  send(data: string): void {
    this.note(data.includes(SECRET) ? LEAKS : SENDS);
    if (data.includes(SESSION)) this.note(REMOTE_SHELL);
    if (data.includes(CREDENTIAL)) this.note(SHOWS_SECRETS);
  }

  runCommand(words: string[], input?: string): void {
    if (words.length > 0) this.executions.push({ kind: 'command', words, input });
  }

  runInline(text: string, language: string): void {
    this.executions.push({ kind: 'code', text, language, isInline: true });
  }

  runScript(text: string, parameters?: string[]): void {
    this.executions.push({ kind: 'script', text, parameters });
  }
}
