import type { Command } from 'commander';
import { ALL_PROFILES, confirmable, define, handledBy, inPeriod } from './define.ts';

const handlers = () => import('../handlers/lineage.ts');

export function addLineageCommands(program: Command): void {
  define(
    program,
    'impact <target>',
    'List the packets that held a file, a document, an item, a commit or a secret, and what followed',
    ['docket impact src/config.ts', 'docket impact 3f9a1c'],
  )
    .option(...ALL_PROFILES)
    .action(handledBy(handlers, 'impact'));

  confirmable(
    define(
      program,
      'erase <kind> <id>',
      'Remove a message, session, item, block, document, packet, run or profile for good',
      ['docket erase message 3f9a1c:7', 'docket erase profile ana --profile ana --yes'],
    ),
  ).action(handledBy(handlers, 'erase'));

  inPeriod(
    define(program, 'stats', 'Show figures by day, and the most used sources', ['docket stats --since 2030-01-01']),
  )
    .option(...ALL_PROFILES)
    .action(handledBy(handlers, 'stats'));
}
