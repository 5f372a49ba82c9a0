import { groupBy, plural, shortId, splitLines } from '../../base/index.ts';
import type { Automation, Coded, Report, TestReport, ToolResult } from '../../index.ts';
import { type GlobalOptions, print, table, tell, toJson } from './output.ts';
import { exitAfter, writeText } from './running.ts';

type Ran<Result> = Result & { runId: string };

/** Prints the result as JSON, or else the part of it that belongs in a pipe. */
function printText({ json }: GlobalOptions, result: object, text: string): void {
  if (json) process.stdout.write(toJson(result));
  else if (text) writeText(text.endsWith('\n') ? text : `${text}\n`);
}

export function reportCode(options: GlobalOptions, result: Ran<Coded>): void {
  const { code, notes, verdict, escalationReason, risk, runId } = result;
  printText(options, result, code);
  if (options.json) return;
  for (const line of splitLines(notes)) tell(line);
  if (!['allow', 'log'].includes(risk.level))
    tell(`Read it before you run it (${risk.level}): ${risk.reasons.join(' ')}`);
  const judged = escalationReason
    ? `escalated: ${escalationReason}`
    : verdict && `confidence ${verdict.confidence}/10, conflict ${verdict.conflict}/10`;
  tell([judged, `run ${shortId(runId)}`].filter(Boolean).join(' · '));
}

export function reportTool(options: GlobalOptions, result: Ran<ToolResult>): void {
  printText(options, result, result.output);
  if (result.exitCode) tell(`The command ended with ${result.exitCode}.`);
  if (result.truncated) tell('The middle of the output was left out.');
  if (!result.ok) process.exitCode = 1;
}

export function reportPlan(options: GlobalOptions, result: Ran<Automation>): void {
  const { status, confidence, steps, runId } = result;
  print(options, result, () => [
    `A plan of ${plural(steps.length, 'step')}, with a confidence of ${confidence}`,
    ...steps.flatMap(({ description, tool, input, decision, status, output }, at) => [
      '',
      [`${at + 1}. ${decision.level} (${decision.score})`, status, description.replace(/\s+/g, ' ')]
        .filter(Boolean)
        .join(' · '),
      `   ${tool} ${JSON.stringify(input)}`,
      ...(decision.level === 'allow' ? [] : decision.reasons.map((reason) => `   ${reason}`)),
      ...splitLines(output).map((line) => `   > ${line}`),
    ]),
  ]);
  if (status === 'planned' && steps.some(({ decision }) => decision.level === 'block'))
    tell('Nothing was run, and a step that is blocked never will be.');
  else if (status === 'planned')
    tell(`Nothing was run. To run this very plan: docket resume ${shortId(runId)} --execute`);
  if (status === 'waiting') tell(`Once it is approved: docket resume ${shortId(runId)}`);
  exitAfter([status]);
}

export function reportChanges(options: GlobalOptions, report: Ran<Report>): void {
  const { targets, diff, runId } = report;
  const statuses = targets.map(({ status }) => status);
  const placeOf = ({ path, line }: Report['targets'][number]) => (line === null ? path : `${path}:${line}`);
  const found = targets.filter(({ status }) => status === 'found');
  printText(options, report, diff || table(found.map((target) => [placeOf(target), target.name ?? ''])).join('\n'));
  exitAfter(found.length > 0 ? ['failed'] : statuses);
  if (options.json) return;

  const rows = targets
    .filter(({ status }) => status !== 'found')
    .map((target) => [
      target.status,
      placeOf(target),
      target.name ?? '',
      target.packetId ? `packet ${shortId(target.packetId)}` : '',
      target.problem ?? '',
    ]);
  for (const line of table(rows)) tell(line);
  tell(
    [...groupBy(statuses, (status) => status)].map(([status, all]) => `${all.length} ${status}`).join(', ') ||
      'Nothing to do.',
  );
  for (const id of new Set(targets.flatMap(({ approvalId, status }) => (status === 'waiting' && approvalId) || [])))
    tell(`Run: docket approvals approve ${shortId(id)}`);
  if (statuses.includes('waiting')) tell(`Then go on with: docket resume ${shortId(runId)}`);
  else if (statuses.includes('proposed'))
    tell(`Nothing was written. To write this very diff: docket resume ${shortId(runId)} --execute`);
}

export function reportTests(options: GlobalOptions, report: Ran<TestReport>): void {
  const { tests, passed, runs, output } = report;
  reportChanges(options, report);
  if (passed === false) process.exitCode ||= 1;
  if (options.json || passed === null || report.targets.some(({ status }) => status === 'waiting')) return;
  for (const line of tests.length > 0 || passed
    ? table(tests.map((test) => [test.passed ? 'pass' : 'FAIL', test.name]))
    : splitLines(output).slice(-30))
    tell(line);
  tell(`The tests ${passed ? 'pass' : 'still fail'} after ${plural(runs, 'run')}.`);
}
