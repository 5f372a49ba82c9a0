import type { Command } from 'commander';
import { define, handledBy, paged } from './define.ts';

const handlers = () => import('../handlers/jobs.ts');

export function addJobCommands(program: Command): void {
  const jobs = define(program, 'jobs', 'Run and inspect maintenance jobs', [
    'docket jobs list',
    'docket jobs run audit',
  ]);

  define(jobs, 'list', 'List the jobs, with their last run and when they are due', ['docket jobs list'], true).action(
    handledBy(handlers, 'listJobs'),
  );

  define(jobs, 'run [names...]', 'Run jobs now; without names, all of them', [
    'docket jobs run decay --dry-run',
    'docket jobs run --due --all-profiles',
  ])
    .option('--dry-run', 'only show what it would do')
    .option('--due', 'run only the jobs that are due, for cron')
    .option('--all-profiles', 'run them for every profile')
    .action(handledBy(handlers, 'runJobs'));

  paged(define(jobs, 'receipts', 'List the receipts of earlier runs', ['docket jobs receipts --limit 10'])).action(
    handledBy(handlers, 'listReceipts'),
  );

  define(jobs, 'watch', "Keep running every profile's jobs as they become due, until Ctrl-C", [
    'docket jobs watch',
  ]).action(handledBy(handlers, 'watch'));
}
