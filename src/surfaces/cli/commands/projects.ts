import type { Command } from 'commander';
import { define, handledBy, subcommandsOf } from './define.ts';

const handlers = () => import('../handlers/projects.ts');

export function addProjectCommands(program: Command): void {
  const sub = subcommandsOf(
    define(program, 'project', 'See which projects have memory, and find memory again after a move', [
      'docket project list',
    ]),
    'list',
  );
  sub('list', 'List the projects that have memory or sessions, with where each one is now', 'list').action(
    handledBy(handlers, 'list'),
  );
  sub(
    'adopt <path>',
    'Give this repository the memory and sessions that were stored for a folder that is gone',
    'adopt /home/ana/old-name',
  )
    .option('--project <dir>', "the repository's folder (default: the current one)")
    .action(handledBy(handlers, 'adopt'));
}
