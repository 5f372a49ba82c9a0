import { posix } from 'node:path';
import type { Assessment, Finding, Surroundings } from './assessment.ts';
import { type Access, judgePath } from './path-verdicts.ts';
import { isWithin, type Place, placeOf, projectOf, resolvePath } from './places.ts';
import { barredFileMet, type Reach } from './reach.ts';
import type { Step } from './shell/steps.ts';
import { CREDENTIAL, derivedFrom, FETCHED, isKnown, SECRET, SESSION, UNKNOWN, UNSET } from './values.ts';
import { LEAKS, REMOTE_SHELL, SENDS, SHOWS_SECRETS, TOO_LARGE, type Verdict, verdict } from './verdicts.ts';
import { hasWildcard } from './wildcards.ts';

/** The state of one shell. */
export interface Scope {
  assessment: Assessment;
  folder: string;
  variables: Map<string, string>;
  functions: Map<string, { body: Step; forks: boolean; isRunning: boolean }>;
}

export function newScope(assessment: Assessment): Scope {
  const { surroundings } = assessment;
  const variables = new Map(Object.entries({ HOME: surroundings.home, IFS: ' ', TMPDIR: '/tmp' }));
  const folder = resolvePath(surroundings.folder ?? '.', projectOf(surroundings), surroundings);
  return { assessment, folder, variables, functions: new Map() };
}

export function subshellOf(scope: Scope): Scope {
  scope.assessment.spend(scope.variables.size + scope.functions.size);
  return { ...scope, variables: new Map(scope.variables), functions: new Map(scope.functions) };
}

/** Something that a call would run in turn, and that must be rated too. */
export type Job = { input?: string } & (
  | { kind: 'command'; words: string[] }
  | { kind: 'script'; text: string; parameters?: string[]; inSameShell?: boolean }
  | { kind: 'code'; text: string; language: string | undefined; isInline?: boolean }
  | { kind: 'file'; path: string; language?: string }
  | { kind: 'content'; text: string; path: string }
);

const OVERWRITES = verdict(6, 'overwrites a file that git could not bring back', 'discards-work');
const LONGEST_PATH = 4096;
/**
 * This verdict does not mark the output as secret, because a filter that the rater does not understand should lead to a
 * confirmation, not a block.
 */
const MEETS_FORBIDDEN = verdict(6, 'may read a forbidden path', 'forbidden-path');

/**
 * One command, function call or file operation, on which a rule records what it would do. Nothing is actually executed.
 */
export class Call {
  subject: string;
  scope: Scope;
  readonly input: string;
  readonly surroundings: Surroundings;
  readonly jobs: Job[] = [];
  /** What the call prints, if a rule can work that out. */
  output: string | undefined;
  /** Everything that the call has read. If `output` is not set, the output is derived from these values. */
  readonly intake: string[];

  constructor(subject: string, scope: Scope, input = '') {
    this.subject = subject;
    this.scope = scope;
    this.input = input;
    this.surroundings = scope.assessment.surroundings;
    this.intake = [input];
  }

  note(found: Verdict, path?: string, condition?: Finding['condition']): void {
    this.scope.assessment.note(this.subject, found, path, condition);
    if (found.tags.includes('network')) this.intake.push(FETCHED);
    if (found === SHOWS_SECRETS) this.intake.push(SECRET);
  }

  noteAll(verdicts: Verdict[]): void {
    for (const found of verdicts) this.note(found);
  }

  resolve(path: string): string {
    return resolvePath(path, this.scope.folder, this.surroundings).slice(0, LONGEST_PATH);
  }

  placeOf(path: string): Place {
    return placeOf(this.resolve(path), this.surroundings);
  }

  /** Changes the working directory for this call's later paths and for what it runs. */
  moveTo(folder: string): void {
    this.scope = { ...this.scope, folder: this.resolve(folder) };
  }

  /** Records an access to a path, and returns the verdicts for it. */
  touch(access: Access, path: string, reach: Reach = {}): Verdict[] {
    const { assessment } = this.scope;
    if (path === '' || !assessment.spend(100 + path.length + this.scope.folder.length)) return [];
    if (path.length > LONGEST_PATH) this.note(TOO_LARGE);
    const absolute = this.resolve(path);
    const isCleanUp = access === 'delete-tree' && this.#isDisposable(absolute);
    const found = judgePath(isCleanUp ? 'delete' : access, absolute, this.surroundings);
    const ifEmpty = path.replaceAll(UNSET, '');
    if (access.endsWith('-tree') && access !== 'read-tree' && ifEmpty !== path && ifEmpty !== '') {
      found.push(...judgePath(access, this.resolve(ifEmpty), this.surroundings));
    }
    for (const each of found) this.note(each, each.score > 0 ? path : undefined);
    if (isKnown(path) && !['stream', 'socket'].includes(placeOf(absolute, this.surroundings))) {
      const name = this.#fromProject(path);
      (access === 'list' || access.startsWith('read') ? assessment.reads : assessment.writes).add(name);
      if (access.startsWith('read')) assessment.opens.add(name);
    }
    if (access.startsWith('read') && !found.some(({ tags }) => tags.includes('forbidden-path'))) {
      const met = barredFileMet(absolute, access === 'read-tree' ? reach : undefined, assessment);
      if (met === undefined) return found;
      this.note(MEETS_FORBIDDEN, met);
      for (const paths of [assessment.reads, assessment.opens]) paths.add(met);
    }
    return found;
  }

  /**
   * Checks whether a folder is safe to delete. Once the action has written any file, the disk is no guide, since it may
   * have moved something there.
   */
  #isDisposable(absolute: string): boolean {
    const { surroundings, contents } = this.scope.assessment;
    if (!surroundings.disk || contents.size > 0 || !isKnown(absolute) || hasWildcard(absolute)) return false;
    return placeOf(absolute, surroundings) === 'project' && surroundings.disk.isDisposable(absolute);
  }

  /** Returns a path as written or, if the shell has moved to another known folder, relative to the project. */
  #fromProject(path: string): string {
    const [{ folder }, project] = [this.scope, projectOf(this.surroundings)];
    if (folder === project || !isKnown(folder) || /^([/~]|[a-z]:[\\/])/i.test(path)) return path;
    const absolute = this.resolve(path);
    return isWithin(absolute, project) ? posix.relative(project, absolute) || '.' : absolute;
  }

  /** Records a read, and returns what is known of the file's content. */
  read(path: string, access: Access = 'read', reach?: Reach): string {
    if (path === '-' || path === '/dev/stdin') return this.input;
    const tags = this.touch(access, path, reach).flatMap((found) => found.tags);
    const unseen = tags.includes('network') ? FETCHED : tags.includes('secrets') ? SECRET : UNKNOWN;
    const content = this.scope.assessment.contents.get(this.resolve(path)) ?? unseen;
    this.scope.assessment.spend(content.length);
    this.intake.push(content, unseen);
    return content;
  }

  /** Handles a word that may or may not be a path. It is recorded as a read only if it names a forbidden path. */
  mention(word: string): void {
    const { assessment } = this.scope;
    if (word === '' || /\s|:\/\//.test(word) || !assessment.spend(100 + word.length)) return;
    const found = judgePath('read', this.resolve(word), this.surroundings);
    if (found.some(({ tags }) => tags.includes('forbidden-path'))) this.read(word);
  }

  /** Records a write. Only the mode `replace` can lose the file's content, because an edit builds on it. */
  write(path: string, content = derivedFrom(this.intake), mode: 'replace' | 'edit' | 'append' = 'replace'): void {
    if (path === '-') return;
    const { assessment } = this.scope;
    this.touch('write', path);
    const [absolute, place] = [this.resolve(path), this.placeOf(path)];
    if (place === 'socket') this.send(content);
    if (place === 'stream' || !assessment.spend(content.length)) return;
    if (mode === 'replace') this.noteOverwrite(path);
    assessment.contents.set(absolute, (mode === 'append' ? (assessment.contents.get(absolute) ?? '') : '') + content);
    if (this.surroundings.skipsWrittenCode) return;
    if (isKnown(content.slice(0, 1))) this.jobs.push({ kind: 'content', text: content, path });
  }

  noteOverwrite(path: string, source?: string): void {
    const [absolute, { repository }] = [this.resolve(path), this.surroundings];
    const from = source && this.resolve(source);
    if (repository && this.placeOf(path).startsWith('project') && isKnown(absolute))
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
    if (words.length > 0) this.jobs.push({ kind: 'command', words, input });
  }

  runInline(text: string, language: string): void {
    this.jobs.push({ kind: 'code', text, language, isInline: true });
  }

  runScript(text: string, parameters?: string[]): void {
    this.jobs.push({ kind: 'script', text, parameters });
  }
}
