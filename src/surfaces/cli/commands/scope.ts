import type { Command } from 'commander';
import { repeatable, wholeNumber } from './define.ts';

/** The flags of every command that builds packets. */
export const withScope = (command: Command): Command =>
  command
    .option('--project <dir>', 'the folder with the code (default: the current one)')
    .option('--no-project', 'leave code out')
    .option(
      '--file <path>',
      'put in a file, PATH:40-70, a folder or a glob; - reads a list from stdin (repeatable)',
      repeatable,
    )
    .option('--diff [ref]', 'put in your changes since REF (default: HEAD), with the symbols around them')
    .option('--tree', 'put in an outline of the project')
    .option('--map', 'put in a map in place of search results: README, manifests, entry points and central signatures')
    .option('--no-map', 'search, even if the task asks for an overview')
    .option('--all', 'put in every file in scope, with no budget unless one is given')
    .option('--target <symbol>', 'put in a symbol, with its callers and callees')
    .option('--root <dir>', 'retrieve only from this folder (repeatable)', repeatable)
    .option('--include <glob>', 'retrieve only from files that match (repeatable)', repeatable)
    .option('--exclude <glob>', 'leave out files that match (repeatable)', repeatable)
    .option('--max-tokens <n>', "the budget (default: the type's; 8,000 for general)", wholeNumber)
    .option('--fill', 'use the whole budget, even after relevance ends')
    .option('--max-items <n>', 'the most items', wholeNumber)
    .option('--no-recall', 'leave out messages of earlier sessions')
    .option('--remote', 'allow the packet to go to a remote model')
    .option('--no-documents', 'leave documents out')
    .option('--no-memory', 'leave memory and documents out');
