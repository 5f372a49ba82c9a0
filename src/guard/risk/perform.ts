import { posix } from 'node:path';
import type { RiskAnalysis } from './analysis.ts';
import { type Execution, RatedCall, type ShellScope, subshellOf } from './call.ts';
import { languageNamed, languageOfFile } from './code/languages.ts';
import { rateCode } from './code/rate-code.ts';
import { isAllowed } from './commands/allowed.ts';
import { dispatch, isKnownCommand } from './commands/dispatch.ts';
import { withoutEnvFiles } from './commands/env-files.ts';
import { parseScript } from './shell/parse.ts';
import { salvageScript } from './shell/salvage.ts';
import { type Perform, setParameters, walk } from './shell/walk.ts';
import { DECODED, derivedFrom, FETCHED, isKnown, SESSION, UNKNOWN } from './values.ts';
import type { RiskFinding } from './verdicts.ts';
import * as V from './verdicts.ts';

const MAX_DEPTH = 32;
const MAX_SCRIPT_LENGTH = 50_000;
const MAX_WRITTEN_CODE_SCORE = 7;
const ALLOWED = V.verdict(2, "is allowed by the owner's config", 'allowed');

type ExecutionOf<Kind extends Execution['kind']> = Extract<Execution, { kind: Kind }>;

/**
 * Rates everything that the calls would run. If some of it is too large to analyse, the scripts are also rated with the
 * fallback parser.
 */
export async function rateExecutions(calls: RatedCall[], analysis: RiskAnalysis): Promise<void> {
  for (const call of calls) await finish(call, performAt(0));
  if (!analysis.isIncomplete) return;
  analysis.note('The action', V.TOO_LARGE);
  analysis.resetBudget();
  for (const { executions, scope } of calls) {
    for (const execution of executions) {
      const text =
        execution.kind === 'script' ? execution.text : execution.kind === 'command' ? execution.words.join(' ') : '';
      await walk(salvageScript(text), subshellOf(scope), '', performAt(0));
    }
  }
}

function performAt(depth: number): Perform {
  return async (execution, scope) => {
    const { analysis } = scope;
    if (depth > MAX_DEPTH) analysis.isIncomplete = true;
    if (depth > MAX_DEPTH || !analysis.spend(30)) return UNKNOWN;
    const perform = performAt(depth + 1);
    if (execution.kind === 'command') return runCommand(execution, scope, perform);
    if (execution.kind === 'script') return runScript(execution, scope, perform);
    if (execution.kind === 'code') return runCode(execution, scope, perform);
    if (execution.kind === 'file') return runFile(execution, scope, perform);
    await analysis.withRevisedFindings(() => rateContent(execution, scope, perform), asWritten);
    return '';
  };
}

async function finish(call: RatedCall, perform: Perform): Promise<string> {
  let printed: string | undefined;
  for (const execution of call.executions) {
    const output = await perform({ ...execution, input: execution.input ?? call.input }, call.scope);
    if (execution.kind !== 'content') printed = (printed ?? '') + output;
  }
  const own = derivedFrom(call.inputs);
  if (printed !== undefined) return printed + [FETCHED, SESSION].filter((origin) => own.includes(origin)).join('');
  return call.output ?? own;
}

async function runCommand(
  { words, input }: ExecutionOf<'command'>,
  scope: ShellScope,
  perform: Perform,
): Promise<string> {
  const { analysis } = scope;
  if (!analysis.spend(words.length + words.join('').length + (input?.length ?? 0) / 10)) return UNKNOWN;
  const call = new RatedCall(words[0] ?? '', scope, input);
  let output = '';
  const run = async () => {
    dispatch(call, withoutEnvFiles(call, words));
    output = await finish(call, perform);
  };
  if (!isAllowed(words, scope)) await run();
  else {
    await analysis.withRevisedFindings(run, (found) => found.filter(appliesEvenIfAllowed));
    call.note(ALLOWED);
  }
  return output;
}

const appliesEvenIfAllowed = ({ score, tags }: RiskFinding): boolean =>
  score >= 9 || tags.includes('forbidden-path') || tags.includes('downloaded-code');

function noteOrigin(text: string, subject: string, { analysis }: ShellScope): void {
  if (text.includes(FETCHED)) analysis.note(subject, V.RUNS_STREAM);
  else if (text.includes(DECODED)) analysis.note(subject, V.RUNS_DECODED);
  else if (!isKnown(text)) analysis.note(subject, V.COMPUTED);
}

async function runScript(execution: ExecutionOf<'script'>, outer: ShellScope, perform: Perform): Promise<string> {
  const { text, input = '' } = execution;
  const { analysis } = outer;
  noteOrigin(text, 'The command', outer);
  const isTooLong = text.length > MAX_SCRIPT_LENGTH;
  if (!analysis.spend(isTooLong ? MAX_SCRIPT_LENGTH : 200 + text.length * 5)) return UNKNOWN;
  const scope = execution.inSameShell ? outer : subshellOf(outer);
  if (execution.parameters) setParameters(scope, execution.parameters);

  const parsed = isTooLong ? undefined : await parseScript(text);
  if (!parsed?.isWellFormed) {
    analysis.note('The command', parsed ? V.UNPARSABLE : V.TOO_LARGE);
    await walk(salvageScript(text), subshellOf(scope), input, perform);
  }
  return parsed ? walk(parsed.script, scope, input, perform) : UNKNOWN;
}

async function runCode(execution: ExecutionOf<'code'>, scope: ShellScope, perform: Perform): Promise<string> {
  const { text, input, isInline = false } = execution;
  const language = execution.language === undefined ? languageOfFile('', text) : languageNamed(execution.language);
  const firstWord = /^\s*([\w./-]+)(?: (?![=(])|$)/m.exec(text.slice(0, 2000))?.[1] ?? '';
  const looksLikeShell = language === undefined && isKnownCommand(firstWord);
  if (language === 'shell' || looksLikeShell) return perform({ kind: 'script', text, input }, scope);

  noteOrigin(text, 'The code', scope);
  const call = new RatedCall('The code', scope, input);
  await rateCode(call, text, isInline, language);
  await finish(call, perform);
  return derivedFrom(call.inputs);
}

async function runFile(
  { path, language, input }: ExecutionOf<'file'>,
  scope: ShellScope,
  perform: Perform,
): Promise<string> {
  const call = new RatedCall(path, scope, input);
  const text = call.read(path);
  const isStream = path === '-' || path.startsWith('/dev/');
  const isDownload = text.includes(FETCHED) || scope.analysis.hasUnpackedDownload;
  if (/^(https?|ftp):\/\//.test(path) || (isDownload && !isStream)) call.note(V.RUNS_DOWNLOAD);
  else if (text !== UNKNOWN) {
    const written = language ?? languageOfFile(path, text) ?? 'shell';
    await perform({ kind: 'code', text, language: written, input: isStream ? '' : input, isInline: true }, scope);
  }
  if (!isStream || text === UNKNOWN) call.note(V.RUNS);
  return derivedFrom(call.inputs);
}

async function rateContent({ text, path }: ExecutionOf<'content'>, scope: ShellScope, perform: Perform): Promise<void> {
  const language = languageOfFile(posix.basename(path), text);
  if (language === undefined) return;
  // Writing code does not touch the files that the code would touch when it runs, so those are removed again.
  const { reads, writes } = scope.analysis;
  const before = [reads, writes].map((paths) => ({ paths, size: paths.size }));
  await perform({ kind: 'code', text, language }, subshellOf(scope));
  for (const { paths, size } of before) {
    if (paths.size > size) for (const added of [...paths].slice(size)) paths.delete(added);
  }
}

/**
 * Adjusts the findings for code that is only written. Edits are often fragments and writing is not running, so only
 * recognised harm counts, with a capped score.
 */
const asWritten = (found: RiskFinding[]): RiskFinding[] =>
  found
    .filter(({ tags, condition }) => tags[0] !== 'unparsable' && tags[0] !== 'unknown' && !condition)
    .map((finding) => ({
      ...finding,
      subject: `Once run, ${finding.subject.replace(/^(The|A|Setting) /, (start) => start.toLowerCase())}`,
      score: Math.min(finding.score, MAX_WRITTEN_CODE_SCORE),
    }));
