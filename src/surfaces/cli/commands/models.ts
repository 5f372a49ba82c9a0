import type { Command } from 'commander';
import { define, handledBy, wholeNumber } from './define.ts';
import { withScope } from './scope.ts';

const asking = () => import('../handlers/ask.ts');
const setup = () => import('../handlers/setup.ts');

export const asQuestion = (command: Command): Command =>
  withScope(command)
    .option('--session <id>', 'continue this session, by id or "last"')
    .option('--model <name>', 'a model or role in config')
    .option('--type <type>', "the task's type (default: general)");

export function addModelCommands(program: Command): void {
  asQuestion(
    define(program, 'ask <question...>', 'Answer a question from the repository and memory; - reads it from stdin', [
      'docket ask "where are cookies parsed?"',
      'docket ask "is this safe to merge?" --diff main --remote',
    ]),
  ).action(handledBy(asking, 'ask'));

  asQuestion(
    define(program, 'chat', 'Chat in a session; with piped input, each line is one turn', [
      'docket chat',
      'docket chat --session last',
    ]),
  ).action(handledBy(asking, 'chat'));

  define(program, 'init', 'Set up a model: check its server, and write config.yaml', [
    'docket init',
    'docket init --base-url http://127.0.0.1:11434/v1 --model qwen3',
    'docket init --base-url https://llm.example/v1 --api anthropic --api-key-env HOSTED_KEY --model large',
  ])
    .option('--base-url <url>', "the server's address")
    .option('--api <api>', "the server's API: openai or anthropic (default: guessed from the URL)")
    .option('--api-key-env <name>', 'the variable that holds the key')
    .option('--model <id>', "one of the server's models")
    .option('--name <name>', "the model's name in config (default: local or hosted)")
    .option('--context-window <n>', 'in tokens (default: as the server reports)', wholeNumber)
    .action(handledBy(setup, 'init'));

  define(program, 'doctor', 'Check config, store, keys and each model, and suggest fixes', ['docket doctor']).action(
    handledBy(setup, 'doctor'),
  );
}
