import { firstLine, formatNumber, shortId, splitLines } from '../../../base/index.ts';
import type { RunRecord } from '../../../index.ts';
import { withClient } from '../client.ts';
import {
  type GlobalOptions,
  type PageOptions,
  type PeriodOptions,
  print,
  printPage,
  table,
  titled,
  toSeconds,
} from '../output.ts';

interface ListOptions extends PageOptions, PeriodOptions {
  kind?: string;
  status?: RunRecord['status'];
  escalated?: boolean;
  session?: string;
}

export async function list(options: ListOptions): Promise<void> {
  const { kind, status, escalated, session, since, until, limit, cursor } = options;
  const page = await withClient(options, async ({ history, sessions }) =>
    history.list({
      kind,
      status,
      escalated,
      since,
      until,
      limit,
      cursor,
      sessionId: session && (await sessions.get(session)).id,
    }),
  );
  printPage(options, page, ['RUN', 'STARTED', 'KIND', 'STATUS', 'PROMPT'], (run) => [
    shortId(run.id),
    toSeconds(run.startedAt),
    run.kind,
    `${run.status}${run.escalated ? ', escalated' : ''}`,
    firstLine(run.prompt, 80),
  ]);
}

export async function show(options: GlobalOptions, id: string): Promise<void> {
  print(options, await withClient(options, ({ history }) => history.get(id)), describeRun);
}

const quoted = (title: string, text: string | undefined): string[] =>
  text ? ['', title, ...splitLines(text).map((line) => `  > ${line}`)] : [];

function describeRun(run: RunRecord): string[] {
  const { caller, verdict, risk, outputs, milliseconds } = run;
  const facts = {
    by: `${caller.actor} (${caller.role}), by ${caller.surface}`,
    started: `${toSeconds(run.startedAt)}${milliseconds === null ? '' : `, for ${formatNumber(milliseconds)} ms`}`,
    resumes: run.resumes,
    session: run.sessionId,
    models: Object.entries(run.models)
      .map((pair) => pair.join(': '))
      .join(', '),
    packets: run.packets.map(shortId).join(' '),
    verdict: verdict && `confidence ${verdict.confidence}, conflict ${verdict.conflict}. ${verdict.reason}`,
    escalated: run.escalationReason,
    risk: risk && `${risk.level} (${risk.score} of 10)`,
    error: run.error?.message,
  };
  return [
    [`run ${run.id}`, run.kind, run.mode, run.status].filter(Boolean).join(' · '),
    ...table(
      Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : [])),
      '  ',
    ),
    ...quoted('Prompt', run.originalPrompt),
    ...titled(
      'Decisions',
      run.decisions.map(({ outcome, level, basis, action }) => [outcome, level, `by ${basis}`, action]),
    ),
    ...quoted('Coder', outputs.coder),
    ...quoted('Reviewer', outputs.reviewer),
    ...quoted('Final', outputs.final),
  ];
}
