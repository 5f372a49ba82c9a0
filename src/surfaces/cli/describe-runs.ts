import { groupBy, plural, shortId, splitLines } from '../../base/index.ts';
import type { Automation, Coded, Report, TestReport, ToolResult } from '../../index.ts';
import { type GlobalOptions, print, printStatus, table, toJson } from './output.ts';
import { setExitCodeFor, writeText } from './running.ts';

type RunResult<Result> = Result & { runId: string };

/** Prints the whole result with --json, and otherwise only `text`, so that the output can be piped. */
function printText({ json }: GlobalOptions, result: object, text: string): void {
  if (json) process.stdout.write(toJson(result));
  else if (text) writeText(text.endsWith('\n') ? text : `${text}\n`);
}

export function reportCode(options: GlobalOptions, result: RunResult<Coded>): void {
  const { code, notes, verdict, escalationReason, risk, runId } = result;
  printText(options, result, code);
  if (options.json) return;
  for (const line of splitLines(notes)) printStatus(line);
  if (!['allow', 'log'].includes(risk.level))
    printStatus(`Read it before you run it (${risk.level}): ${risk.reasons.join(' ')}`);
  const judged = escalationReason
    ? `escalated: ${escalationReason}`
    : verdict && `confidence ${verdict.confidence}/10, conflict ${verdict.conflict}/10`;
  printStatus([judged, `run ${shortId(runId)}`].filter(Boolean).join(' · '));
}

export function reportTool(options: GlobalOptions, result: RunResult<ToolResult>): void {
  printText(options, result, result.output);
  if (result.exitCode) printStatus(`The command ended with ${result.exitCode}.`);
  if (result.truncated) printStatus('The middle of the output was left out.');
  if (!result.ok) process.exitCode = 1;
}

export function reportPlan(options: GlobalOptions, result: RunResult<Automation>): void {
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
    printStatus('Nothing was run, and blocked steps can never run.');
  else if (status === 'planned')
    printStatus(`Nothing was run. To run this plan: docket resume ${shortId(runId)} --execute`);
  if (status === 'waiting') printStatus(`Once it is approved: docket resume ${shortId(runId)}`);
  setExitCodeFor([status]);
}

export function reportChanges(options: GlobalOptions, report: RunResult<Report>): void {
  const { targets, diff, runId } = report;
  const statuses = targets.map(({ status }) => status);
  const locationOf = ({ path, line }: Report['targets'][number]) => (line === null ? path : `${path}:${line}`);
  const found = targets.filter(({ status }) => status === 'found');
  printText(options, report, diff || table(found.map((target) => [locationOf(target), target.name ?? ''])).join('\n'));
  setExitCodeFor(found.length > 0 ? ['failed'] : statuses);
  if (options.json) return;

  const rows = targets
    .filter(({ status }) => status !== 'found')
    .map((target) => [
      target.status,
      locationOf(target),
      target.name ?? '',
      target.packetId ? `packet ${shortId(target.packetId)}` : '',
      target.problem ?? '',
    ]);
  for (const line of table(rows)) printStatus(line);
  printStatus(
    [...groupBy(statuses, (status) => status)].map(([status, all]) => `${all.length} ${status}`).join(', ') ||
      'Nothing to do.',
  );
  for (const id of new Set(targets.flatMap(({ approvalId, status }) => (status === 'waiting' && approvalId) || [])))
    printStatus(`Run: docket approvals approve ${shortId(id)}`);
  if (statuses.includes('waiting')) printStatus(`Then continue with: docket resume ${shortId(runId)}`);
  else if (statuses.includes('proposed'))
    printStatus(`Nothing was written. To write this diff: docket resume ${shortId(runId)} --execute`);
}

export function reportTests(options: GlobalOptions, report: RunResult<TestReport>): void {
  const { tests, passed, runs, output } = report;
  reportChanges(options, report);
  if (passed === false) process.exitCode ||= 1;
  if (options.json || passed === null || report.targets.some(({ status }) => status === 'waiting')) return;
  for (const line of tests.length > 0 || passed
    ? table(tests.map((test) => [test.passed ? 'pass' : 'FAIL', test.name]))
    : splitLines(output).slice(-30))
    printStatus(line);
  printStatus(`The tests ${passed ? 'pass' : 'still fail'} after ${plural(runs, 'run')}.`);
}
