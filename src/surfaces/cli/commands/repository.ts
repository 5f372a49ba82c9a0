import type { Command } from 'commander';
import { define, handledBy, repeatable, subcommandsOf, wholeNumber } from './define.ts';
import { withScope } from './scope.ts';

const handlers = () => import('../handlers/repository.ts');

const WRITE = ['--write', 'write the files; otherwise only the diff is shown'] as const;

const asAction = (command: Command): Command =>
  command
    .option(...WRITE)
    .option('--project <dir>', "the project's folder (default: the current one)")
    .option('--guidance <text>', "add this to the model's instructions, such as a house style")
    .option('--remote', 'allow the packets to go to a remote model');

const asFix = (command: Command): Command =>
  asAction(command)
    .option('--check', 'only list what is missing, and exit with 1 if anything is; needs no model')
    .option('--include <glob>', 'only files that match (repeatable)', repeatable)
    .option('--exclude <glob>', 'leave out files that match (repeatable)', repeatable)
    .option('--task-id <id>', "an id for listing the task's packets");

export function addRepositoryCommands(program: Command): void {
  const fix = subcommandsOf(define(program, 'fix', 'Add missing docs and headers', ['docket fix docstrings --check']));
  asFix(
    fix(
      'docstrings [paths...]',
      'Document functions, methods and classes',
      'docstrings src/cookie.ts',
      'docstrings --write',
    ),
  ).action(handledBy(handlers, 'fixDocstrings'));
  asFix(
    fix(
      'headers [paths...]',
      'Add or correct file headers',
      'headers --check',
      'headers --template "Copyright {year} Example" --write',
    ),
  )
    .option(
      '--template <text>',
      'with {file}, {path}, {year}, {summary} and \\n for a new line (default: headers.template in config)',
    )
    .action(handledBy(handlers, 'fixHeaders'));

  const generate = subcommandsOf(
    define(program, 'generate', 'Write tests or edits', ['docket generate tests src/cookie.ts']),
  );
  asAction(
    generate(
      'tests <target>',
      'Write tests for a file or a symbol; with --write, run and repair them',
      'tests Client.send --write',
    ),
  )
    .option('--out <file>', 'the new file (default: by project convention)')
    .option('--command <command>', "the test command (default: the project's framework)")
    .option('--repairs <n>', 'repair attempts for failures (default: 2)', wholeNumber)
    .action(handledBy(handlers, 'generateTests'));
  withScope(generate('code <task...>', 'Make edits for a task', 'code "keep cookies with an empty value" --root src'))
    .option(...WRITE)
    .option('--repairs <n>', 'repair attempts for invalid edits (default: 1)', wholeNumber)
    .action(handledBy(handlers, 'generateCode'));
}
