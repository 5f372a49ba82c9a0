import type { Command } from 'commander';
import { define, handledBy, paged } from './define.ts';

const handlers = () => import('../handlers/packet.ts');

export function addPacketCommands(program: Command): void {
  const packet = define(program, 'packet', 'Inspect earlier packets, by id, id prefix or "last"', [
    'docket packet list',
    'docket packet why last src/cookie.ts',
  ]);

  paged(define(packet, 'list', 'List packets, newest first', ['docket packet list --task login-bug']))
    .option('--task, --task-id <id>', 'filter by this task')
    .option('--type <type>', 'filter by this task type')
    .action(handledBy(handlers, 'listPackets'));

  define(packet, 'show <id>', "Print a packet's exact text", [
    'docket packet show 3f9a1c',
    'docket packet show last --receipt',
  ])
    .option('--receipt', 'print what is in, what is out and why, instead of the text')
    .action(handledBy(handlers, 'showPacket'));

  define(packet, 'why <id> <path>', 'Explain why a path is in or out of a packet', [
    'docket packet why last src/cookie.ts',
  ]).action(handledBy(handlers, 'explainPath'));

  define(packet, 'diff <from> <to>', 'Compare two packets', ['docket packet diff 3f9a1c last --patch'])
    .option('--patch', 'also print how the texts differ')
    .action(handledBy(handlers, 'diffPackets'));
}
