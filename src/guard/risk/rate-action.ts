import { posix } from 'node:path';
import type { Action } from './action.ts';
import { Assessment, type Risk, type Surroundings } from './assessment.ts';
import { Call, newScope, subshellOf } from './call.ts';
import { applyRole } from './commands/apply-rule.ts';
import { isKnownCommand } from './commands/dispatch.ts';
import { assignVariable } from './commands/variables.ts';
import { performJobs } from './perform.ts';
import { readToolScript } from './tools/nested-calls.ts';
import { type Request, readToolCall } from './tools/read-tool-call.ts';
import { judgeFamiliarTool, judgeToolName } from './tools/tool-names.ts';
import { isKnown, UNKNOWN, unmarked } from './values.ts';
import { COMPUTED, type Tag, verdict } from './verdicts.ts';

/** Rates an action. Nothing is run, and everything about the project comes from `context`. */
export async function rateAction(action: Action, surroundings: Surroundings): Promise<Risk> {
  const assessment = new Assessment(surroundings);
  if (action.kind === 'tool') await assessToolCall(action, assessment);
  else await assess([requestOf(action)], 'The operation', assessment);
  return assessment.toRisk();
}

/** A made-up project path. It is deep enough that a path which climbs out of it can be made relative to it again. */
const ANY_PROJECT = `${'/$UP'.repeat(12)}/$PWD`;

const spelt = (path: string): string =>
  path.startsWith('/$UP') ? posix.relative(ANY_PROJECT, path) || '.' : path.replace(/^\/(?=\$HOME)/, '');

interface PathSearch
  extends Partial<Pick<Surroundings, 'project' | 'home' | 'folder' | 'barredFiles' | 'allowsEnvFiles'>> {
  isBarred?(path: string): unknown;
}

/** What a tool call would do to files, as far as its arguments show. */
export interface CallEffects {
  reads: string[];
  /** The subset of `reads` that read content, and do not just list a name or a size. */
  opens: string[];
  writes: string[];
  /** The final working directory of the call's shell, if it runs one and the directory is known. */
  endsIn: string | undefined;
  /** The content that the call writes to each file, as far as it is known. */
  contents: Map<string, string>;
  /** The kinds of effect that the guard found. */
  tags: Set<Tag>;
  /** Whether the call runs a command or code, rather than only passing text to a file or a service. */
  runs: boolean;
  /** Whether the guard knows this kind of tool, rather than judging it only by its name. */
  isRecognised: boolean;
}

/**
 * Analyses a tool call without running it. Paths are returned as the call wrote them or, after a change of directory,
 * relative to where it started. Paths that are only known at run time are left out.
 *
 * A word that may not be a path, as after `git diff`, counts as read if `isRestricted` matches it. So does any of
 * `restrictedFiles` that a folder or wildcard reaches.
 */
export async function effectsOfToolCall(name: string, args: unknown, search: PathSearch = {}): Promise<CallEffects> {
  const { isBarred, ...within } = search;
  const assessment = new Assessment({
    project: ANY_PROJECT,
    home: '/$HOME',
    isForbidden: (path) => Boolean(isBarred?.(spelt(path))),
    allowedCommands: [],
    ...within,
  });
  const { requests, isRecognised, folder } = await assessToolCall({ kind: 'tool', name, arguments: args }, assessment);
  return {
    reads: [...assessment.reads].map(spelt),
    opens: [...assessment.opens].map(spelt),
    writes: [...assessment.writes].map(spelt),
    endsIn: folder !== undefined && isKnown(folder) ? spelt(folder) : undefined,
    contents: new Map([...assessment.contents].map(([path, content]) => [spelt(path), content])),
    tags: new Set(assessment.findings.flatMap(({ tags }) => tags)),
    runs: requests.some(({ kind }) => kind !== 'file'),
    isRecognised,
  };
}

/** Returns the operation types of a tool call as a rule's `op` names them, such as `file` and `file.write`. */
export const operationsOfToolCall = (name: string, args: unknown): string[] =>
  readToolCall(name, args).requests.flatMap((request) =>
    request.kind === 'file' ? ['file', `file.${request.access.replace('-tree', '')}`] : request.kind,
  );

function requestOf(action: Exclude<Action, { kind: 'tool' }>): Request {
  if (action.kind === 'shell') return { kind: 'shell', command: unmarked(action.command), settings: [] };
  if (action.kind === 'code') return { ...action, code: unmarked(action.code) };
  const content = action.content && unmarked(action.content);
  return { kind: 'file', access: action.operation, path: unmarked(action.path), content };
}

async function assessToolCall(action: Extract<Action, { kind: 'tool' }>, assessment: Assessment) {
  const { name, risk } = action;
  const subject = `The tool ${name}`;
  const script = await readToolScript(name, action.arguments);
  const calls = (script?.calls ?? [action]).map((call) => ({ ...call, ...readToolCall(call.name, call.arguments) }));
  const requests = calls.flatMap((call) => call.requests);
  if (script && !script.isComplete) requests.push({ kind: 'unread', strings: script.strings.map(unmarked) });
  const folder = await assess(requests, subject, assessment);
  if (risk !== undefined) assessment.note(subject, verdict(risk, `declares a risk of ${risk}`, 'declared'));
  const unrecognised = calls.filter(({ isRecognised }) => !isRecognised);
  for (const call of unrecognised) {
    const familiar = judgeFamiliarTool(call.name);
    for (const found of familiar ? [familiar] : risk === undefined ? judgeToolName(call.name) : [])
      assessment.note(`The tool ${call.name}`, found);
  }
  return { requests, folder, isRecognised: unrecognised.length === 0 };
}

/** Analyses the operations, and returns the final working directory of the last shell. */
async function assess(requests: Request[], subject: string, assessment: Assessment): Promise<string | undefined> {
  const scope = newScope(assessment);
  const calls = requests.map((request) => {
    const call = new Call(subject, subshellOf(scope));
    record(call, request);
    return call;
  });
  await performJobs(calls, assessment);
  return calls.findLast((_, at) => requests[at]?.kind === 'shell')?.scope.folder;
}

function record(call: Call, request: Request): void {
  switch (request.kind) {
    case 'shell':
      if (request.folder) call.moveTo(request.folder);
      for (const [name, value] of request.settings) assignVariable(call, name, value);
      if (typeof request.command === 'string')
        call.jobs.push({ kind: 'script', text: request.command, inSameShell: true });
      else call.runCommand(request.command);
      break;
    case 'code':
      call.jobs.push({ kind: 'code', text: request.code, language: request.language, isInline: request.isInline });
      break;
    case 'sql':
      applyRole(call, 'sql', request.statement);
      break;
    case 'unread':
      call.note(COMPUTED);
      for (const text of request.strings) {
        const [first = '', ...rest] = text.trim().split(/\s+/, 50);
        if (rest.length > 0 && isKnownCommand(first)) call.runScript(text);
        for (const word of [first, ...rest]) call.mention(word);
      }
      break;
    case 'file':
      recordFile(call, request);
  }
}

function recordFile(call: Call, { access, path: given, content, reach }: Extract<Request, { kind: 'file' }>): void {
  // Only a shell command treats `-` as standard input.
  const path = given === '' ? '.' : given === '-' ? './-' : given;
  const isFolder =
    /(\/|(^|\/)\.git)$/.test(path) || ['vital', 'above-project', 'project-root'].includes(call.placeOf(path));
  if (access === 'write') call.write(path, content ?? UNKNOWN, 'edit');
  else call.touch(access === 'delete' && isFolder ? 'delete-tree' : access, path, reach);
}
