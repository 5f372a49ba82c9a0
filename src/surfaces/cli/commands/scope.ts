import type { Command } from 'commander';
import { repeatable, wholeNumber } from './define.ts';

/** Adds the flags that every command that builds packets accepts. */
export const withScope = (command: Command): Command =>
  command
    .option('--project <dir>', 'the folder with the code (default: the current one)')
    .option('--no-project', 'leave code out')
    .option(
      '--file <path>',
      'include a file, PATH:40-70, a folder or a glob; - reads a list from stdin (repeatable)',
      repeatable,
    )
    .option('--diff [ref]', 'include your changes since REF (default: HEAD), with the symbols around them')
    .option('--tree', 'include an outline of the project')
    .option('--map', 'include a map instead of search results: README, manifests, entry points and central signatures')
    .option('--no-map', 'search, even if the task asks for an overview')
    .option('--all', 'include every file in scope, by default with no budget')
    .option('--target <symbol>', 'include a symbol, with its callers and callees')
    .option('--root <dir>', 'retrieve only from this folder (repeatable)', repeatable)
    .option('--include <glob>', 'retrieve only from files that match (repeatable)', repeatable)
    .option('--exclude <glob>', 'leave out files that match (repeatable)', repeatable)
    .option('--max-tokens <n>', 'the token budget (default: 8,000, or as the type sets)', wholeNumber)
    .option('--fill', 'fill the whole budget, even with weak matches')
    .option('--max-items <n>', 'the item limit', wholeNumber)
    .option('--no-recall', 'leave out messages of earlier sessions')
    .option('--remote', 'allow the packet to go to a remote model')
    .option('--no-documents', 'leave documents out')
    .option('--no-memory', 'leave memory and documents out');
