import type { Command } from 'commander';
import { define, handledBy, wholeNumber } from './define.ts';
import { withScope } from './scope.ts';

const asking = () => import('../handlers/ask.ts');
const setup = () => import('../handlers/setup.ts');

export const asQuestion = (command: Command): Command =>
  withScope(command)
    .option('--session <id>', 'go on with this session, by id or "last"')
    .option('--model <name>', 'a model or role in config')
    .option('--type <type>', "the task's type (default: general)");

export function addModelCommands(program: Command): void {
  asQuestion(
    define(program, 'ask <question...>', 'Answer a question over the repository and memory; - reads it from stdin', [
      'docket ask "where are cookies parsed?"',
      'docket ask "is this safe to merge?" --diff main --remote',
    ]),
  ).action(handledBy(asking, 'ask'));

  asQuestion(
    define(program, 'chat', 'Talk turn by turn, in a session; without a terminal, each line of stdin is one turn', [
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
    .option('--api <api>', 'what it speaks: openai or anthropic (default: by its address)')
    .option('--api-key-env <name>', 'the variable that holds the key')
    .option('--model <id>', "one of the server's models")
    .option('--name <name>', 'what config calls it (default: local or hosted)')
    .option('--context-window <n>', 'in tokens (default: what the server says)', wholeNumber)
    .action(handledBy(setup, 'init'));

  define(program, 'doctor', 'Check config, store, keys and each model, and say how to mend them', [
    'docket doctor',
  ]).action(handledBy(setup, 'doctor'));
}
