import { type Command, Option } from 'commander';
import { define, handledBy, inPeriod, paged, repeatable, subcommandsOf } from './define.ts';
import { asQuestion } from './models.ts';
import { withScope } from './scope.ts';

const runs = () => import('../handlers/runs.ts');
const history = () => import('../handlers/history.ts');

export function addRunCommands(program: Command): void {
  withScope(
    define(program, 'code <task...>', 'Write code for a task, with a review if it scores low; - reads stdin', [
      'docket code "a function that parses ISO durations" > duration.ts',
      'docket code "is the locking right?" --review-only src/lock.ts',
    ]),
  )
    .addOption(new Option('--skip-review', 'skip the judge and reviewer').conflicts('reviewOnly'))
    .option('--review-only <file>', 'review this code instead of writing any; - reads it from stdin')
    .option('--language <name>', "the code's language (default: from the reply's code fence)")
    .option('--session <id>', 'continue this session, by id or "last"')
    .action(handledBy(runs, 'code'));

  asQuestion(
    define(program, 'study <topic...>', "Have a tutor explain something from the project's files and memory", [
      'docket study "the router" --style quiz',
    ]),
  )
    .addOption(new Option('--style <style>', 'how to teach').choices(['normal', 'short', 'deep', 'quiz']))
    .action(handledBy(runs, 'study'));

  withScope(
    define(program, 'automation <task...>', "Plan a task as tool calls, and show each step's decision", [
      'docket automation "add a LICENSE file"',
      'docket automation "run the linter" --execute',
    ]),
  )
    .option('--execute', 'run the steps, each through the guard')
    .action(handledBy(runs, 'automation'));

  const tools = subcommandsOf(
    define(program, 'tools', 'List tools, and call them through the guard', ['docket tools list']),
    'list',
  );
  tools('list', 'List the tools and their arguments', 'list').action(handledBy(runs, 'listTools'));
  tools(
    'call <name> [json]',
    'Call a tool; - reads its arguments from stdin',
    'call read_file --arg path=README.md',
    `call run_command '{"command": "git status"}'`,
  )
    .option('--arg <name=text>', 'one argument (repeatable)', repeatable)
    .option('--project <dir>', "the project's folder (default: the current one)")
    .option('--agent <name>', 'act as this agent instead of the owner')
    .action(handledBy(runs, 'callTool'));

  define(program, 'resume <run>', 'Resume a run that waited for an approval, by id or "last"', [
    'docket resume 3f9a1c',
    'docket resume last --execute',
  ])
    .option('--execute', 'carry out the plan or write the diff that the run only showed')
    .action(handledBy(runs, 'resume'));

  const past = define(program, 'history', 'List and show runs', [
    'docket history --kind code --escalated',
    'docket history show last',
  ]);
  paged(inPeriod(subcommandsOf(past, 'list')('list', 'List runs, newest first', 'list --status waiting')))
    .option('--kind <kind>', 'ask, chat, code, study, automation, tools, fix-docstrings, ...')
    .option('--status <status>', 'done, planned, waiting, refused, failed, cancelled, ...')
    .option('--escalated', 'only runs that went to the reviewer')
    .option('--session <id>', 'filter by this session')
    .action(handledBy(history, 'list'));
  subcommandsOf(past)('show <run>', 'Show a run, by id or "last"', 'show last').action(handledBy(history, 'show'));
}
