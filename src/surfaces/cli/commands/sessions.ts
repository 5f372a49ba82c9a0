import { type Command, Option } from 'commander';
import { define, handledBy, inPeriod, paged, subcommandsOf, wholeNumber } from './define.ts';

const sessions = () => import('../handlers/sessions.ts');
const packs = () => import('../handlers/packs.ts');

const PROJECT = ['--project <dir>', 'recall its messages only for this project'] as const;
const TITLE = ['--title <text>', "the session's title"] as const;

const withFormat = (command: Command): Command =>
  command.addOption(
    new Option('--format <format>', 'the output format').choices(['json', 'yaml', 'markdown']).default('json'),
  );

export function addSessionCommands(program: Command): void {
  const sub = subcommandsOf(
    define(program, 'session', 'Manage conversations, by id, id prefix or "last"', [
      'docket session import chat.json',
      'docket session export last > pack.json',
    ]),
  );
  sub('create', 'Start a session, and print its id', 'create --title "Release plan"')
    .option(...TITLE)
    .option(...PROJECT)
    .action(handledBy(sessions, 'create'));
  sub('append <session> <text>', 'Add a message; - reads it from stdin', 'append last "We ship on Friday" --name Ana')
    .option('--role <role>', 'user, assistant, system or tool', 'user')
    .option('--name <name>', 'the speaker, or the tool')
    .option('--packet <id>', 'the packet that it was based on')
    .option('--idempotency-key <key>', 'makes a retry harmless')
    .action(handledBy(sessions, 'append'));
  sub(
    'import [file]',
    "Import a coding agent's transcript, a ChatGPT or Claude export, or a message list; a repeat adds only what is new",
    'import --all',
    'import chatgpt-export.zip',
    'import chat.json --title Support',
  )
    .option('--all', "every past session of the project, from the agents' own folders")
    .addOption(
      new Option('--from <agents...>', 'with --all, only these agents').choices([
        'claude-code',
        'codex',
        'gemini',
        'cursor',
        'opencode',
      ]),
    )
    .option(...TITLE)
    .option(
      '--project <dir>',
      "recall its messages only for this project (default: the transcript's own, or with --all the current one)",
    )
    .action(handledBy(sessions, 'importSessions'));
  paged(sub('list', 'List sessions, newest first', 'list'))
    .option('--project <dir>', 'filter by this project')
    .action(handledBy(sessions, 'list'));
  paged(sub('show <session>', "Print a session's messages", 'show last'), '1,000').action(handledBy(sessions, 'show'));
  sub('search <query...>', 'Find messages by any text', 'search when do we ship')
    .option('--session <id>', 'only in this session')
    .option('--project <dir>', 'only what this project recalls')
    .option('--tools', 'search tool results too')
    .option('--limit <n>', 'how many to list (default: 10)', wholeNumber)
    .action(handledBy(sessions, 'search'));
  sub(
    'timeline',
    "Show what a project's sessions asked, decided, changed and left open",
    'timeline',
    'timeline --file src/retry.ts',
  )
    .option('--file <path>', 'only the sessions that read or changed this file')
    .option('--project <dir>', "the project's folder (default: the current one)")
    .addOption(new Option('--all', 'the sessions of every project, and those without one').conflicts('project'))
    .option('--limit <n>', 'how many to list (default: 10)', wholeNumber)
    .option('--cursor <cursor>', 'continue from an earlier page')
    .action(handledBy(sessions, 'timeline'));
  sub('rename <session> <title>', 'Rename a session', 'rename last "Release plan"').action(
    handledBy(sessions, 'rename'),
  );
  sub('close <session>', 'Close a session to further messages', 'close last').action(handledBy(sessions, 'close'));
  withFormat(
    inPeriod(
      sub(
        'export [sessions...]',
        'Export each session as a context pack',
        'export last > pack.json',
        'export --all --out packs --since 2030-01-01',
      ),
    ),
  )
    .option('--all', 'every session')
    .option('--last <n>', 'only this many of the latest messages', wholeNumber)
    .option('--out <dir>', 'write a file for each into this folder')
    .action(handledBy(packs, 'exportSessions'));

  const pack = subcommandsOf(
    define(program, 'pack', 'Inspect context packs, by id or hash prefix, or "last"', ['docket pack list']),
  );
  paged(inPeriod(pack('list', 'List packs, newest first', 'list --hash 3f9a', 'list --since 2030-01-01')))
    .option('--session <id>', 'filter by this session')
    .option('--hash <start>', 'only packs with this hash prefix')
    .action(handledBy(packs, 'list'));
  withFormat(pack('show <pack>', 'Print a pack', 'show 3f9a1c --format markdown')).action(handledBy(packs, 'show'));
  pack('diff <from> <to>', 'Compare two packs', 'diff 3f9a1c 77b0e2').action(handledBy(packs, 'diff'));
  pack('schema', 'Print the JSON Schema of a pack', 'schema').action(handledBy(packs, 'schema'));

  define(program, 'verify <file>', 'Check a context pack or a ledger export, without a store', [
    'docket verify pack.json',
    'docket verify pack.json --key FINGERPRINT',
  ])
    .option('--key <fingerprint>', 'the signer that you expect')
    .action(handledBy(() => import('../handlers/verify.ts'), 'verify'));
}
