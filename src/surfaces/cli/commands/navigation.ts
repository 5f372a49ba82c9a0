import type { Command } from 'commander';
import { define, handledBy, repeatable, wholeNumber } from './define.ts';

const load = () => import('../handlers/navigation.ts');

const inProject = (command: Command, defaultLimit: string): Command =>
  command
    .option('--project <dir>', 'the folder with the code (default: the current one)')
    .option('--local', 'include files marked localOnly')
    .option('--limit <n>', `how many to list (default: ${defaultLimit})`, wholeNumber)
    .option('--cursor <cursor>', 'continue from an earlier page');

const scoped = (command: Command): Command =>
  command
    .option('--include <glob>', 'search only files that match (repeatable)', repeatable)
    .option('--exclude <glob>', 'leave out files that match (repeatable)', repeatable);

export function addNavigationCommands(program: Command): void {
  const search = define(program, 'search', 'Search the code for a name or some words, one line for each hit', [
    'docket search parseCookie',
    'docket search "retry after a timeout" --include src/client',
    'docket search Client.send --json',
  ]);
  scoped(inProject(search, '20')).argument('<query...>', 'a name, or words').action(handledBy(load, 'search'));

  const outline = define(program, 'outline', "List a file's symbols with their lines", [
    'docket outline src/cookie.ts',
    'docket outline README.md --json',
  ]);
  inProject(outline, '1,000')
    .argument('<path>', 'the file, relative to the project')
    .action(handledBy(load, 'outline'));

  const references = define(program, 'refs', 'List every line that refers to a symbol', [
    'docket refs Client.send',
    'docket refs src/cookie.ts:parse --limit 500',
    "docket refs parseCookie --exclude '*.test.ts' --json",
  ]);
  scoped(inProject(references, '50'))
    .argument('<symbol>', 'name, Class.method, path:name or path:LINE')
    .action(handledBy(load, 'references'));
}
