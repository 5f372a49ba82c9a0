import { posix } from 'node:path';
import type { Action } from './action.ts';
import { type RatingContext, type Risk, RiskAnalysis } from './analysis.ts';
import { newScope, RatedCall, subshellOf } from './call.ts';
import { applyRole } from './commands/apply-rule.ts';
import { isKnownCommand } from './commands/dispatch.ts';
import { assignVariable } from './commands/variables.ts';
import { rateExecutions } from './perform.ts';
import { readToolScript } from './tools/nested-calls.ts';
import type { ToolOperation } from './tools/operation.ts';
import { readToolCall } from './tools/read-tool-call.ts';
import { judgeFamiliarTool, judgeToolName } from './tools/tool-names.ts';
import { isKnown, UNKNOWN, unmarked } from './values.ts';
import { COMPUTED, type RiskTag, verdict } from './verdicts.ts';

/** Rates an action. Nothing is run, and everything about the project comes from `context`. */
export async function rateAction(action: Action, context: RatingContext): Promise<Risk> {
  const analysis = new RiskAnalysis(context);
  if (action.kind === 'tool') await analyseToolCall(action, analysis);
  else await analyse([operationOf(action)], 'The operation', analysis);
  return analysis.toRisk();
}

/** A made-up project path. It is deep enough that a path which climbs out of it can be made relative to it again. */
const ANY_PROJECT = `${'/$UP'.repeat(12)}/$PWD`;

const displayPath = (path: string): string =>
  path.startsWith('/$UP') ? posix.relative(ANY_PROJECT, path) || '.' : path.replace(/^\/(?=\$HOME)/, '');

/** Where a tool call runs, and which restricted paths to look out for. */
export interface PathSearch extends Partial<Pick<RatingContext, 'project' | 'home' | 'folder' | 'allowsEnvFiles'>> {
  isRestricted?(path: string): unknown;
  restrictedFiles?: RatingContext['restrictedFiles'];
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
  tags: Set<RiskTag>;
  /** Whether the call runs a command or code, rather than only passing text to a file or a service. */
  runs: boolean;
  /** Whether the guard knows this kind of tool, rather than judging it only by its name. */
  isRecognised: boolean;
}

/**
 * Analyses a tool call without running it. Paths are returned as the call wrote them or, after a change of directory,
 * relative to where it started. Paths that are only known at run time are left out.
 *
 * A word that may not be a path, as after `git diff`, counts as read if `search` marks it as restricted. So does any
 * restricted file in `search` that a folder or wildcard reaches.
 */
export async function effectsOfToolCall(name: string, args: unknown, search: PathSearch = {}): Promise<CallEffects> {
  const { isRestricted, restrictedFiles, ...within } = search;
  const analysis = new RiskAnalysis({
    project: ANY_PROJECT,
    home: '/$HOME',
    isForbidden: (path) => Boolean(isRestricted?.(displayPath(path))),
    allowedCommands: [],
    restrictedFiles,
    ...within,
  });
  const { operations, isRecognised, folder } = await analyseToolCall({ kind: 'tool', name, arguments: args }, analysis);
  return {
    reads: [...analysis.reads].map(displayPath),
    opens: [...analysis.opens].map(displayPath),
    writes: [...analysis.writes].map(displayPath),
    endsIn: folder !== undefined && isKnown(folder) ? displayPath(folder) : undefined,
    contents: new Map([...analysis.contents].map(([path, content]) => [displayPath(path), content])),
    tags: new Set(analysis.findings.flatMap(({ tags }) => tags)),
    runs: operations.some(({ kind }) => kind !== 'file'),
    isRecognised,
  };
}

/** Returns the operation types of a tool call as a rule's `op` names them, such as `file` and `file.write`. */
export const operationsOfToolCall = (name: string, args: unknown): string[] =>
  readToolCall(name, args).operations.flatMap((operation) =>
    operation.kind === 'file' ? ['file', `file.${operation.access.replace('-tree', '')}`] : operation.kind,
  );

function operationOf(action: Exclude<Action, { kind: 'tool' }>): ToolOperation {
  if (action.kind === 'shell') return { kind: 'shell', command: unmarked(action.command), settings: [] };
  if (action.kind === 'code') return { ...action, code: unmarked(action.code) };
  const content = action.content && unmarked(action.content);
  return { kind: 'file', access: action.operation, path: unmarked(action.path), content };
}

async function analyseToolCall(action: Extract<Action, { kind: 'tool' }>, analysis: RiskAnalysis) {
  const { name, risk } = action;
  const subject = `The tool ${name}`;
  const script = await readToolScript(name, action.arguments);
  const calls = (script?.calls ?? [action]).map((call) => ({ ...call, ...readToolCall(call.name, call.arguments) }));
  const operations = calls.flatMap((call) => call.operations);
  if (script && !script.isComplete) operations.push({ kind: 'unread', strings: script.strings.map(unmarked) });
  const folder = await analyse(operations, subject, analysis);
  if (risk !== undefined) analysis.note(subject, verdict(risk, `declares a risk of ${risk}`, 'declared'));
  const unrecognised = calls.filter(({ isRecognised }) => !isRecognised);
  for (const call of unrecognised) {
    const familiar = judgeFamiliarTool(call.name);
    for (const found of familiar ? [familiar] : risk === undefined ? judgeToolName(call.name) : [])
      analysis.note(`The tool ${call.name}`, found);
  }
  return { operations, folder, isRecognised: unrecognised.length === 0 };
}

/** Analyses the operations, and returns the final working directory of the last shell. */
async function analyse(
  operations: ToolOperation[],
  subject: string,
  analysis: RiskAnalysis,
): Promise<string | undefined> {
  const scope = newScope(analysis);
  const calls = operations.map((operation) => {
    const call = new RatedCall(subject, subshellOf(scope));
    record(call, operation);
    return call;
  });
  await rateExecutions(calls, analysis);
  return calls.findLast((_, at) => operations[at]?.kind === 'shell')?.scope.folder;
}

function record(call: RatedCall, operation: ToolOperation): void {
  switch (operation.kind) {
    case 'shell':
      if (operation.folder) call.moveTo(operation.folder);
      for (const [name, value] of operation.settings) assignVariable(call, name, value);
      if (typeof operation.command === 'string')
        call.executions.push({ kind: 'script', text: operation.command, inSameShell: true });
      else call.runCommand(operation.command);
      break;
    case 'code':
      call.executions.push({
        kind: 'code',
        text: operation.code,
        language: operation.language,
        isInline: operation.isInline,
      });
      break;
    case 'sql':
      applyRole(call, 'sql', operation.statement);
      break;
    case 'unread':
      call.note(COMPUTED);
      for (const text of operation.strings) {
        const [first = '', ...rest] = text.trim().split(/\s+/, 50);
        if (rest.length > 0 && isKnownCommand(first)) call.runScript(text);
        for (const word of [first, ...rest]) call.readIfForbidden(word);
      }
      break;
    case 'file':
      recordFile(call, operation);
  }
}

function recordFile(
  call: RatedCall,
  { access, path: given, content, filters }: Extract<ToolOperation, { kind: 'file' }>,
): void {
  // A path of `-` names a file here, because only a shell command treats it as standard input.
  const path = given === '' ? '.' : given === '-' ? './-' : given;
  const isFolder =
    /(\/|(^|\/)\.git)$/.test(path) || ['vital', 'above-project', 'project-root'].includes(call.locationOf(path));
  if (access === 'write') call.write(path, content ?? UNKNOWN, 'edit');
  else call.touch(access === 'delete' && isFolder ? 'delete-tree' : access, path, filters);
}
