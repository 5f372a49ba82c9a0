import { callerFactory, DocketError, shortId, toDocketError } from '../../../base/index.ts';
import { type JobReceipt, type JobsApi, jobsApi } from '../../../jobs/index.ts';
import { withOneScrub } from '../../../lineage/index.ts';
import { profileNames, withClient, withCore, withDocket } from '../client.ts';
import { interruptibly } from '../interrupt.ts';
import { type GlobalOptions, type PageOptions, print, printPage, printStatus, table, toSeconds } from '../output.ts';

interface RunOptions extends GlobalOptions {
  dryRun?: boolean;
  due?: boolean;
  allProfiles?: boolean;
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
  if (options.allProfiles) return runInEveryProfile(options, names);
  const receipts = await withClient(options, ({ jobs }) => runSelectedJobs(jobs, names, options));
  if (receipts.some(({ status }) => status === 'failed')) process.exitCode = 1;
  print(options, receipts, () => receipts.flatMap(describeReceipt));
}

async function runInEveryProfile(options: RunOptions, names: string[]): Promise<void> {
  const receipts: (JobReceipt & { profile: string })[] = [];
  await withCore(options, {}, (core) =>
    withOneScrub(core, async (services) => {
      for (const profile of await profileNames(core)) {
        const jobs = jobsApi(core.runAs(callerFactory({ profile, role: 'owner', surface: 'cli' }), services));
        try {
          receipts.push(...(await runSelectedJobs(jobs, names, options)).map((receipt) => ({ profile, ...receipt })));
        } catch (error) {
          // A storage error is reported and not thrown, because one profile's damaged ledger must not stop the others'
          // jobs.
          const { code, message } = toDocketError(error);
          if (code !== 'storage_error') throw error;
          printStatus(`docket: ${profile}: ${message}`);
          process.exitCode = 1;
        }
      }
    }),
  );
  if (receipts.some(({ status }) => status === 'failed')) process.exitCode = 1;
  print(options, receipts, () =>
    receipts.flatMap((one) => describeReceipt(one).map((line) => `${one.profile}  ${line}`)),
  );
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
  printStatus('Running jobs as they become due. Stop with Ctrl-C.');
  await withDocket(options, (docket) =>
    interruptibly((signal) =>
      docket.scheduleJobs({
        signal,
        onReceipt: (receipt, profile) =>
          print(options, { profile, ...receipt }, () => describeReceipt(receipt).map((line) => `${profile}  ${line}`)),
        onError: (error) => printStatus(`docket: ${error.message}`),
      }),
    ),
  );
}

async function runSelectedJobs(jobs: JobsApi, names: string[], { due, dryRun }: RunOptions): Promise<JobReceipt[]> {
  if (due) return jobs.runDue();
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
