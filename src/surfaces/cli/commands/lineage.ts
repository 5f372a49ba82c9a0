import type { Command } from 'commander';
import { ALL_PROFILES, confirmable, define, handledBy, inPeriod, subcommandsOf } from './define.ts';

const handlers = () => import('../handlers/lineage.ts');
const erasures = () => import('../handlers/erasures.ts');
const holds = () => import('../handlers/holds.ts');

export function addLineageCommands(program: Command): void {
  define(
    program,
    'impact <target>',
    'Trace a file, document, item, commit or secret through packets, calls and memory',
    ['docket impact src/config.ts', 'docket impact 3f9a1c'],
  )
    .option(...ALL_PROFILES)
    .action(handledBy(handlers, 'impact'));

  confirmable(
    define(
      program,
      'erase <kind> <id>',
      'Permanently erase a message, session, item, block, document, packet, run or profile',
      ['docket erase message 3f9a1c:7', 'docket erase profile ana --profile ana --yes'],
    ),
  ).action(handledBy(handlers, 'erase'));

  const record = subcommandsOf(
    define(program, 'erasures', 'Keep a record of erasures, and apply it after restoring a backup', [
      'docket erasures export > erasures.jsonl',
    ]),
  );
  record(
    'export',
    "Print the record of every profile's erasures, without erased text",
    'export > erasures.jsonl',
  ).action(handledBy(erasures, 'exportRecord'));
  confirmable(
    record(
      'apply <file>',
      'Erase what a record lists and the store still has; - reads stdin',
      'apply erasures.jsonl --yes',
    ),
  ).action(handledBy(erasures, 'apply'));

  const hold = subcommandsOf(
    define(program, 'holds', 'Place and lift legal holds, which stop erasure and retention', [
      'docket holds place "Case 2030-114" --profile ana',
    ]),
    'list',
  );
  hold('list', 'List holds, newest first', 'list --all-profiles')
    .option(...ALL_PROFILES)
    .action(handledBy(holds, 'list'));
  hold('place <reason>', 'Put the profile under a legal hold', 'place "Case 2030-114" --profile ana').action(
    handledBy(holds, 'place'),
  );
  hold('lift <id>', 'Lift a hold', 'lift 3f9a1c --profile ana').action(handledBy(holds, 'lift'));

  define(program, 'export <dir>', "Export all of the profile's data to a new folder, as text and JSON Lines", [
    'docket export --profile ana ana-export',
  ]).action(handledBy(() => import('../handlers/export.ts'), 'exportProfile'));

  inPeriod(
    define(program, 'stats', 'Show figures by day, tokens and cost by model, and the most used sources', [
      'docket stats --since 2030-01-01',
    ]),
  )
    .option(...ALL_PROFILES)
    .action(handledBy(handlers, 'stats'));
}
