import type { Command } from 'commander';
import { define, handledBy, subcommandsOf } from './define.ts';

const handlers = () => import('../handlers/projects.ts');

export function addProjectCommands(program: Command): void {
  const sub = subcommandsOf(
    define(program, 'project', 'List projects, and reconnect memory after a folder has moved', ['docket project list']),
    'list',
  );
  sub('list', 'List the projects that have memory or sessions, with their current folders', 'list').action(
    handledBy(handlers, 'list'),
  );
  sub(
    'adopt <path>',
    'Assign to this repository the memory and sessions of a folder that no longer exists',
    'adopt /home/ana/old-name',
  )
    .option('--project <dir>', "the repository's folder (default: the current one)")
    .action(handledBy(handlers, 'adopt'));
}
