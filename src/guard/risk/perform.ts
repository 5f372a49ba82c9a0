import { posix } from 'node:path';
import type { Assessment, Finding } from './assessment.ts';
import { Call, type Job, type Scope, subshellOf } from './call.ts';
import { languageNamed, languageOfFile } from './code/languages.ts';
import { rateCode } from './code/rate-code.ts';
import { isAllowed } from './commands/allowed.ts';
import { dispatch, isKnownCommand } from './commands/dispatch.ts';
import { withoutEnvFiles } from './commands/env-files.ts';
import { parseScript } from './shell/parse.ts';
import { salvageScript } from './shell/salvage.ts';
import { type Perform, setParameters, walk } from './shell/walk.ts';
import { DECODED, derivedFrom, FETCHED, isKnown, SESSION, UNKNOWN } from './values.ts';
import * as V from './verdicts.ts';

const DEEPEST = 32;
const LONGEST_SCRIPT = 50_000;
const WORST_FOR_WRITING_CODE = 7;
const ALLOWED = V.verdict(2, "is allowed by the owner's config", 'allowed');

type JobOf<Kind extends Job['kind']> = Extract<Job, { kind: Kind }>;

/**
 * Rates everything that the calls would run. If some of it is too large to analyse, the scripts are also rated with the
 * fallback parser.
 */
export async function performJobs(calls: Call[], assessment: Assessment): Promise<void> {
  for (const call of calls) await finish(call, performAt(0));
  if (!assessment.isCutShort) return;
  assessment.note('The action', V.TOO_LARGE);
  assessment.renewAllowance();
  for (const { jobs, scope } of calls) {
    for (const job of jobs) {
      const text = job.kind === 'script' ? job.text : job.kind === 'command' ? job.words.join(' ') : '';
      await walk(salvageScript(text), subshellOf(scope), '', performAt(0));
    }
  }
}

function performAt(depth: number): Perform {
  return async (job, scope) => {
    const { assessment } = scope;
    if (depth > DEEPEST) assessment.isCutShort = true;
    if (depth > DEEPEST || !assessment.spend(30)) return UNKNOWN;
    const perform = performAt(depth + 1);
    if (job.kind === 'command') return runCommand(job, scope, perform);
    if (job.kind === 'script') return runScript(job, scope, perform);
    if (job.kind === 'code') return runCode(job, scope, perform);
    if (job.kind === 'file') return runFile(job, scope, perform);
    await assessment.revising(() => rateContent(job, scope, perform), asWritten);
    return '';
  };
}

async function finish(call: Call, perform: Perform): Promise<string> {
  let printed: string | undefined;
  for (const job of call.jobs) {
    const output = await perform({ ...job, input: job.input ?? call.input }, call.scope);
    if (job.kind !== 'content') printed = (printed ?? '') + output;
  }
  const own = derivedFrom(call.intake);
  if (printed !== undefined) return printed + [FETCHED, SESSION].filter((origin) => own.includes(origin)).join('');
  return call.output ?? own;
}

async function runCommand({ words, input }: JobOf<'command'>, scope: Scope, perform: Perform): Promise<string> {
  const { assessment } = scope;
  if (!assessment.spend(words.length + words.join('').length + (input?.length ?? 0) / 10)) return UNKNOWN;
  const call = new Call(words[0] ?? '', scope, input);
  let output = '';
  const run = async () => {
    dispatch(call, withoutEnvFiles(call, words));
    output = await finish(call, perform);
  };
  if (!isAllowed(words, scope)) await run();
  else {
    await assessment.revising(run, (found) => found.filter(outlastsAllowance));
    call.note(ALLOWED);
  }
  return output;
}

const outlastsAllowance = ({ score, tags }: Finding): boolean =>
  score >= 9 || tags.includes('forbidden-path') || tags.includes('downloaded-code');

function noteOrigin(text: string, subject: string, { assessment }: Scope): void {
  if (text.includes(FETCHED)) assessment.note(subject, V.RUNS_STREAM);
  else if (text.includes(DECODED)) assessment.note(subject, V.RUNS_DECODED);
  else if (!isKnown(text)) assessment.note(subject, V.COMPUTED);
}

async function runScript(job: JobOf<'script'>, outer: Scope, perform: Perform): Promise<string> {
  const { text, input = '' } = job;
  const { assessment } = outer;
  noteOrigin(text, 'The command', outer);
  const isTooLong = text.length > LONGEST_SCRIPT;
  if (!assessment.spend(isTooLong ? LONGEST_SCRIPT : 200 + text.length * 5)) return UNKNOWN;
  const scope = job.inSameShell ? outer : subshellOf(outer);
  if (job.parameters) setParameters(scope, job.parameters);

  const parsed = isTooLong ? undefined : await parseScript(text);
  if (!parsed?.isSound) {
    assessment.note('The command', parsed ? V.UNPARSABLE : V.TOO_LARGE);
    await walk(salvageScript(text), subshellOf(scope), input, perform);
  }
  return parsed ? walk(parsed.script, scope, input, perform) : UNKNOWN;
}

async function runCode(job: JobOf<'code'>, scope: Scope, perform: Perform): Promise<string> {
  const { text, input, isInline = false } = job;
  const language = job.language === undefined ? languageOfFile('', text) : languageNamed(job.language);
  const firstWord = /^\s*([\w./-]+)(?: (?![=(])|$)/m.exec(text.slice(0, 2000))?.[1] ?? '';
  const looksLikeShell = language === undefined && isKnownCommand(firstWord);
  if (language === 'shell' || looksLikeShell) return perform({ kind: 'script', text, input }, scope);

  noteOrigin(text, 'The code', scope);
  const call = new Call('The code', scope, input);
  await rateCode(call, text, isInline, language);
  await finish(call, perform);
  return derivedFrom(call.intake);
}

async function runFile({ path, language, input }: JobOf<'file'>, scope: Scope, perform: Perform): Promise<string> {
  const call = new Call(path, scope, input);
  const text = call.read(path);
  const isStream = path === '-' || path.startsWith('/dev/');
  const isDownload = text.includes(FETCHED) || scope.assessment.hasUnpackedDownload;
  if (/^(https?|ftp):\/\//.test(path) || (isDownload && !isStream)) call.note(V.RUNS_DOWNLOAD);
  else if (text !== UNKNOWN) {
    const written = language ?? languageOfFile(path, text) ?? 'shell';
    await perform({ kind: 'code', text, language: written, input: isStream ? '' : input, isInline: true }, scope);
  }
  if (!isStream || text === UNKNOWN) call.note(V.RUNS);
  return derivedFrom(call.intake);
}

async function rateContent({ text, path }: JobOf<'content'>, scope: Scope, perform: Perform): Promise<void> {
  const language = languageOfFile(posix.basename(path), text);
  if (language === undefined) return;
  // Writing code does not touch the files that the code would touch when it runs, so those are removed again.
  const { reads, writes } = scope.assessment;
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
const asWritten = (found: Finding[]): Finding[] =>
  found
    .filter(({ tags, condition }) => tags[0] !== 'unparsable' && tags[0] !== 'unknown' && !condition)
    .map((finding) => ({
      ...finding,
      subject: `Once run, ${finding.subject.replace(/^(The|A|Setting) /, (start) => start.toLowerCase())}`,
      score: Math.min(finding.score, WORST_FOR_WRITING_CODE),
    }));
