import type { Command } from 'commander';
import { ALL_PROFILES, define, handledBy, inPeriod, paged } from './define.ts';

const handlers = () => import('../handlers/ledger.ts');

export function addLedgerCommands(program: Command): void {
  const ledger = define(program, 'ledger', "Read and verify the profile's audit record", [
    'docket ledger list',
    'docket ledger verify',
  ]);

  paged(define(ledger, 'list', 'List entries, newest first', ['docket ledger list --type packet.built --limit 10']))
    .option('--type <type>', 'only entries of this type')
    .action(handledBy(handlers, 'listEntries'));

  define(ledger, 'verify', 'Check every entry, text and row, and report the first damage', [
    'docket ledger verify',
    'docket ledger verify --checkpoint checkpoint.json',
  ])
    .option('--checkpoint <file>', 'a saved checkpoint, to also detect entries removed from the end')
    .option('--incremental', 'skip the entries and texts up to the checkpoint')
    .option(...ALL_PROFILES)
    .action(handledBy(handlers, 'verifyLedger'));

  inPeriod(
    define(ledger, 'export', 'Print the entries of a period as JSON Lines, which docket verify checks', [
      'docket ledger export --since 2030-01-01 --until 2030-01-31 > january.jsonl',
    ]),
  )
    .option(...ALL_PROFILES)
    .action(handledBy(handlers, 'exportPeriod'));

  define(ledger, 'checkpoint', 'Print the signed checkpoint, to store elsewhere', [
    'docket ledger checkpoint > checkpoint.json',
  ]).action(handledBy(handlers, 'printCheckpoint'));
}
