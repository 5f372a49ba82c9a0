import { DocketError, shortId } from '../../../base/index.ts';
import type { DocketClient, JobReceipt } from '../../../index.ts';
import { withClient, withDocket } from '../client.ts';
import { interruptibly } from '../interrupt.ts';
import { type GlobalOptions, type PageOptions, print, printPage, table, tell, toSeconds } from '../output.ts';

interface RunOptions extends GlobalOptions {
  dryRun?: boolean;
  due?: boolean;
}

export async function listJobs(options: GlobalOptions): Promise<void> {
  print(options, await withClient(options, ({ jobs }) => jobs.list()), (jobs) =>
    table([
      ['JOB', 'EVERY', 'DUE', 'LAST RUN', 'DOES'],
      ...jobs.map(({ name, everySeconds, dueAt, running, last, description }) => [
        name,
        `${everySeconds / 3600} h`,
        running ? 'running' : toSeconds(dueAt),
        last ? `${toSeconds(last.startedAt)} ${last.status}` : 'never',
        description,
      ]),
    ]),
  );
}

export async function runJobs(options: RunOptions, names: string[]): Promise<void> {
  if (options.due && (options.dryRun || names.length > 0))
    throw new DocketError('invalid_input', '--due takes no names and no --dry-run');
  const receipts = await withClient(options, (client) =>
    options.due ? client.jobs.runDue() : runNamed(client, names, options),
  );
  if (receipts.some(({ status }) => status === 'failed')) process.exitCode = 1;
  print(options, receipts, () => receipts.flatMap(describeReceipt));
}

export async function listReceipts(options: PageOptions): Promise<void> {
  const page = await withClient(options, ({ jobs }) => jobs.receipts({ limit: options.limit, cursor: options.cursor }));
  printPage(options, page, ['AT', 'JOB', 'STATUS', 'SUMMARY'], ({ startedAt, job, status, summary }) => [
    toSeconds(startedAt),
    job,
    status,
    summary,
  ]);
}

export async function watch(options: GlobalOptions): Promise<void> {
  tell('Running jobs as they fall due. Stop with Ctrl-C.');
  await withDocket(options, (docket) =>
    interruptibly((signal) =>
      docket.scheduleJobs({
        signal,
        onReceipt: (receipt, profile) =>
          print(options, { profile, ...receipt }, () => describeReceipt(receipt).map((line) => `${profile}  ${line}`)),
        onError: (error) => tell(`docket: ${error.message}`),
      }),
    ),
  );
}

async function runNamed({ jobs }: DocketClient, names: string[], { dryRun }: RunOptions): Promise<JobReceipt[]> {
  const receipts: JobReceipt[] = [];
  for (const name of names.length > 0 ? names : (await jobs.list()).map((job) => job.name))
    receipts.push(await jobs.run(name, { dryRun }));
  return receipts;
}

function describeReceipt({ job, status, dryRun, summary, items, commits, problems }: JobReceipt): string[] {
  const listed = (label: string, ids: string[]) =>
    ids.length > 0 ? [`  ${label}: ${ids.map(shortId).join(' ')}`] : [];
  return [
    `${job} ${status}${dryRun ? ' (dry run)' : ''}: ${summary}`,
    ...listed('items', items),
    ...listed('commits', commits),
    ...problems.map((problem) => `  ${problem}`),
  ];
}
