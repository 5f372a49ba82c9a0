import { posix } from 'node:path';
import type { Action } from './action.ts';
import { Assessment, type Risk, type Surroundings } from './assessment.ts';
import { Call, newScope, subshellOf } from './call.ts';
import { applyRole } from './commands/apply-rule.ts';
import { assignVariable } from './commands/variables.ts';
import { performJobs } from './perform.ts';
import { placeOf } from './places.ts';
import { type Request, readToolCall } from './tools/read-tool-call.ts';
import { judgeFamiliarTool, judgeToolName } from './tools/tool-names.ts';
import { UNKNOWN, unmarked } from './values.ts';
import { verdict } from './verdicts.ts';

/** Touches no file and runs nothing: one action in the same surroundings always has the same risk. */
export async function rateAction(action: Action, surroundings: Surroundings): Promise<Risk> {
  const assessment = new Assessment(surroundings);
  if (action.kind === 'tool') await assessToolCall(action, assessment);
  else await assess([requestOf(action)], 'The operation', assessment);
  return assessment.toRisk();
}

/** Deep enough that a path which climbs out of it can be spelt from there again. */
const ANY_PROJECT = `${'/$UP'.repeat(12)}/$PWD`;

const spelt = (path: string): string =>
  path.startsWith('/$UP') ? posix.relative(ANY_PROJECT, path) || '.' : path.replace(/^\/(?=\$HOME)/, '');

interface PathSearch extends Partial<Pick<Surroundings, 'project' | 'home' | 'barredFiles'>> {
  isBarred?(path: string): unknown;
}

/**
 * The paths that a call names, as it spells them or, after a change of folder, from where it started. Those that are
 * only known at run time are left out. A word that may be no path at all, as after `git diff`, is read if `isBarred` says
 * so, and so is one of `barredFiles` that a folder or wildcard leads to.
 */
export async function pathsOfToolCall(
  name: string,
  args: unknown,
  { isBarred, ...within }: PathSearch = {},
): Promise<{ reads: string[]; writes: string[] }> {
  const assessment = new Assessment({
    project: ANY_PROJECT,
    home: '/$HOME',
    isForbidden: (path) => Boolean(isBarred?.(spelt(path))),
    allowedCommands: [],
    ...within,
  });
  await assess(readToolCall(name, args).requests, name, assessment);
  return { reads: [...assessment.reads].map(spelt), writes: [...assessment.writes].map(spelt) };
}

function requestOf(action: Exclude<Action, { kind: 'tool' }>): Request {
  switch (action.kind) {
    case 'shell':
      return { kind: 'shell', command: unmarked(action.command), settings: [] };
    case 'code':
      return { ...action, code: unmarked(action.code) };
    case 'file': {
      const content = action.content === undefined ? undefined : unmarked(action.content);
      return { kind: 'file', access: action.operation, path: unmarked(action.path), content };
    }
  }
}

async function assessToolCall(action: Extract<Action, { kind: 'tool' }>, assessment: Assessment): Promise<void> {
  const { name, risk } = action;
  const subject = `The tool ${name}`;
  const { requests, isRecognised } = readToolCall(name, action.arguments);
  await assess(requests, subject, assessment);
  if (risk !== undefined) assessment.note(subject, verdict(risk, `declares a risk of ${risk}`, 'declared'));
  if (isRecognised) return;
  const familiar = judgeFamiliarTool(name);
  if (familiar) assessment.note(subject, familiar);
  else if (risk === undefined) for (const found of judgeToolName(name)) assessment.note(subject, found);
}

async function assess(requests: Request[], subject: string, assessment: Assessment): Promise<void> {
  const scope = newScope(assessment);
  const calls = requests.map((request) => {
    const call = new Call(subject, subshellOf(scope));
    record(call, request);
    return call;
  });
  await performJobs(calls, assessment);
}

function record(call: Call, request: Request): void {
  switch (request.kind) {
    case 'shell':
      if (request.folder) call.moveTo(request.folder);
      for (const [name, value] of request.settings) assignVariable(call, name, value);
      if (typeof request.command === 'string') call.runScript(request.command);
      else call.runCommand(request.command);
      break;
    case 'code':
      call.jobs.push({ kind: 'code', text: request.code, language: request.language });
      break;
    case 'sql':
      applyRole(call, 'sql', request.statement);
      break;
    case 'file':
      recordFile(call, request);
  }
}

function recordFile(call: Call, { access, path: given, content, reach }: Extract<Request, { kind: 'file' }>): void {
  // Only a shell reads `-` as its input.
  const path = given === '' ? '.' : given === '-' ? './-' : given;
  const place = placeOf(call.resolve(path), call.scope.assessment.surroundings);
  const isFolder = /(\/|(^|\/)\.git)$/.test(path) || ['vital', 'above-project', 'project-root'].includes(place);
  if (access === 'write') call.write(path, content ?? UNKNOWN);
  else call.touch(access === 'delete' && isFolder ? 'delete-tree' : access, path, reach);
}
