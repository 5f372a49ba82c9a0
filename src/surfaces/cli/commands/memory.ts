import type { Command } from 'commander';
import { confirmable, decimal, define, handledBy, paged, repeatable, subcommandsOf, wholeNumber } from './define.ts';

const editing = () => import('../handlers/memory-edit.ts');
const reading = () => import('../handlers/memory-read.ts');
const history = () => import('../handlers/memory-history.ts');
const transfer = () => import('../handlers/memory-transfer.ts');

const AS_OF = ['--as-of <point>', 'as it was after a commit, or at a time'] as const;
const NAMESPACE = ['--namespace <name>', 'global, project:FOLDER or task:ID'] as const;
const TIER = ['--tier <tier>', 'working, episodic or archival'] as const;
const DRY_RUN = ['--dry-run', 'show the commit that it would make'] as const;
const MESSAGE = ['-m, --message <text>', "the commit's message"] as const;

const asAgent = (command: Command): Command =>
  command.option('--agent <name>', 'act as this agent instead of the owner');

const asEdit = (command: Command): Command =>
  asAgent(command)
    .option(...MESSAGE)
    .option('--draft <id>', 'stage the edit in a draft instead of committing it')
    .option('--confidence <number>', 'from 0 to 1 (default: 1, and 0.5 for an agent)', decimal);

const onExisting = (command: Command): Command =>
  command
    .option('--selector <text>', 'the exact text to edit in a block; it must occur only once')
    .option('--expect-version <n>', 'fail unless it has this version', wholeNumber);

const withItemFields = (command: Command): Command =>
  command
    .option(...TIER)
    .option('--title <text>', "the item's title")
    .option('--tag <tag>', 'a tag (repeatable)', repeatable)
    .option('--key <key>', 'a name for the fact: a later insert with this key supersedes it')
    .option(...NAMESPACE)
    .option('--pin', 'put it in every packet')
    .option('--no-pin', 'show it only when it matches the task')
    .option('--expires-at <time>', 'when it stops being used')
    .option('--valid-from <time>', 'when it began to be true (default: now)')
    .option('--valid-until <time>', 'when it stopped being true')
    .option('--meta <name=value>', 'a custom field (repeatable)', repeatable);

const withFilters = (command: Command): Command =>
  command
    .option(...TIER)
    .option(...NAMESPACE)
    .option('--tag <tag>', 'only items with this tag (repeatable)', repeatable)
    .option('--meta <name=value>', 'only items with this field (repeatable)', repeatable)
    .option('--since <time>', 'only items that became true then or later')
    .option('--until <time>', 'only items that became true by then')
    .option('--valid-at <time>', 'only items that were true then');

export function addMemoryCommands(program: Command): void {
  const memory = define(program, 'memory', 'Read memory, and change it by commits', [
    'docket memory add "This team uses pnpm" --key package-manager',
    'docket memory search pnpm',
    'docket memory review',
  ]);
  const sub = subcommandsOf(memory);

  memory.commandsGroup('Reading:');
  paged(withFilters(sub('list', 'List items, newest write first', 'list --tier working')))
    .option(...AS_OF)
    .action(handledBy(reading, 'listItems'));
  withFilters(sub('search <query...>', 'Find items by any text', 'search which package manager'))
    .option('--past', 'also list the facts that the matches have superseded')
    .option('--limit <n>', 'how many to list (default: 10)', wholeNumber)
    .action(handledBy(reading, 'searchItems'));
  sub('item <id>', 'Print an item', 'item 3f9a1c')
    .option(...AS_OF)
    .action(handledBy(reading, 'printItem'));
  sub('blocks', 'List the blocks with their budgets', 'blocks')
    .option(...AS_OF)
    .action(handledBy(reading, 'listBlocks'));
  sub('block <name>', "Print a block's text", 'block mission --as-of 2030-01-31')
    .option(...AS_OF)
    .action(handledBy(reading, 'printBlock'));

  memory.commandsGroup('Editing:');
  onExisting(
    withItemFields(
      asEdit(
        sub(
          'add <text>',
          'Insert an item, or a line into a block; - reads stdin',
          'add "Deploys go out on Tuesdays"',
          'add "Write in English" --block operating_rules',
        ),
      ),
    ),
  )
    .option('--supersedes <item>', 'the item that it replaces, regardless of key')
    .option('--block <name>', 'add to this block: at its end, or after the line of --selector')
    .action(handledBy(editing, 'add'));
  onExisting(
    withItemFields(
      asEdit(
        sub(
          'edit <target> [text]',
          'Replace the text of a block, or fields of an item',
          'edit mission "Ship the importer"',
          'edit 3f9a1c --pin',
        ),
      ),
    ),
  ).action(handledBy(editing, 'edit'));
  onExisting(
    asEdit(
      sub(
        'delete <target>',
        'Delete an item, or text of a block',
        'delete 3f9a1c',
        'delete human --selector "Lives in Porto"',
      ),
    ),
  ).action(handledBy(editing, 'remove'));
  asAgent(sub('commit <file>', 'Commit the edits in a YAML or JSON file; - reads stdin', 'commit edits.yaml'))
    .option(...MESSAGE)
    .option('--draft <id>', 'stage the edits in a draft instead')
    .action(handledBy(editing, 'commitFile'));
  asAgent(sub('begin', 'Open a draft, and print its id', 'begin -m "Plan the release"'))
    .option(...MESSAGE)
    .action(handledBy(editing, 'begin'));
  asAgent(sub('finish <draft>', "Commit a draft's edits", 'finish 3f9a1c')).action(handledBy(editing, 'finish'));
  sub('cancel <draft>', 'Discard a draft', 'cancel 3f9a1c').action(handledBy(editing, 'cancel'));
  sub('drafts', 'List open drafts', 'drafts').action(handledBy(editing, 'listDrafts'));

  memory.commandsGroup('Review and history:');
  sub('review', 'Review the quarantined commits interactively', 'review').action(
    handledBy(() => import('../handlers/memory-review.ts'), 'review'),
  );
  sub('promote <commit>', 'Apply a quarantined commit', 'promote 3f9a1c').action(handledBy(history, 'promote'));
  sub('reject <commit>', 'Reject a quarantined commit', 'reject 3f9a1c').action(handledBy(history, 'reject'));
  paged(
    sub(
      'log [target]',
      'List commits, newest first: all, or those of a block or an item',
      'log mission',
      'log --status quarantined',
    ),
  )
    .option('--status <status>', 'committed (the default), quarantined or rejected')
    .action(handledBy(history, 'log'));
  sub('show <commit>', 'Print a commit with its diff, by id or "last"', 'show last').action(handledBy(history, 'show'));
  sub('blame <target>', 'Show which commit wrote each line of a block or an item', 'blame human').action(
    handledBy(history, 'blame'),
  );
  sub('rollback <commit>', 'Undo one commit, and keep later ones', 'rollback 3f9a1c --dry-run', 'rollback last')
    .option(...DRY_RUN)
    .action(handledBy(history, 'rollback'));
  sub('restore', 'Restore all memory to an earlier state', 'restore --to 3f9a1c')
    .requiredOption('--to <point>', 'a commit, or a time')
    .option(...DRY_RUN)
    .action(handledBy(history, 'restore'));

  confirmable(sub('revoke <item>', 'Roll back an item and everything derived from it', 'revoke 3f9a1c')).action(
    handledBy(() => import('../handlers/lineage.ts'), 'revoke'),
  );
  confirmable(
    sub('forget <about...>', 'Erase the facts and messages about something', 'forget lithium --dry-run'),
  ).action(handledBy(() => import('../handlers/memory-forget.ts'), 'forget'));

  memory.commandsGroup('Import and export:');
  sub('init [file]', 'Fill the "human" block from USER.md', 'init', 'init ~/USER.md').action(
    handledBy(transfer, 'init'),
  );
  sub('export', 'Print all memory with its history, as JSON Lines', 'export > memory.jsonl').action(
    handledBy(transfer, 'exportMemory'),
  );
  sub(
    'import <file>',
    "Import an export, Markdown notes, mem0's export or the MCP memory server's file",
    'import notes.md',
    'import mem0.json --user ana',
  )
    .option('--format <format>', 'docket, markdown, mem0 or mcp (default: detected)')
    .option('--user <id>', 'the mem0 user to import')
    .action(handledBy(transfer, 'importMemory'));
  sub('learn <session>', 'Extract facts from a session with a model', 'learn last')
    .option('--remote', 'allow the conversation to go to a remote model')
    .option('--again', 'also read the messages that were read before')
    .action(handledBy(() => import('../handlers/ask.ts'), 'learn'));
}
