import { type Command, Help } from 'commander';

/**
 * The headings of `docket --help` and their commands, everyday ones first. A test checks that every command is in a
 * group.
 */
const GROUPS = {
  'Everyday:': 'context search outline refs redact memory packet ui demo',
  'Setting up:': 'setup init semantic doctor completion',
  'Conversations and documents:': 'session document project eval',
  'Working with a model:': 'ask chat code study fix generate automation tools resume history',
  'The guard:': 'guard approvals grants passphrase patterns',
  'Audit and erasure:': 'ledger pack verify impact stats erase erasures holds export',
  'Servers and maintenance:': 'serve gateway mcp hook keys jobs store',
};

const ORDER = Object.values(GROUPS).join(' ').split(' ');

const positionOf = (command: Command): number => ORDER.indexOf(command.name()) + 1 || ORDER.length + 1;

/** Adds `docket help`. Commander's own version neither reaches subcommands nor suggests a name for a mistyped one. */
function addHelpCommand(program: Command): void {
  program
    .helpCommand(false)
    .command('help [command...]')
    .description('Show the help of a command')
    .helpGroup('Help:')
    .action(async (names: string[]) => {
      const isKnown = names.length === 0 || program.commands.some((command) => command.name() === names[0]);
      await program.parseAsync(isKnown ? [...names, '--help'] : names.slice(0, 1), { from: 'user' });
    });
}

/** Groups the program's commands in its help. Subcommands stay in the order in which they were defined. */
export function groupCommands(program: Command): void {
  for (const [heading, names] of Object.entries(GROUPS))
    for (const command of program.commands) if (names.split(' ').includes(command.name())) command.helpGroup(heading);
  addHelpCommand(program);
  program.configureHelp({
    ...program.configureHelp(),
    groupItems: (_, visible, groupOf) => new Help().groupItems(visible, visible, groupOf),
    visibleCommands: (parent) => new Help().visibleCommands(parent).sort((a, b) => positionOf(a) - positionOf(b)),
    subcommandTerm: (command) => command.name(),
  });
}
