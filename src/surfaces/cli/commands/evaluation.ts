import type { Command } from 'commander';
import { decimal, define, handledBy, wholeNumber } from './define.ts';

export function addEvaluationCommands(program: Command): void {
  define(program, 'eval', 'Score retrieval on your own questions', [
    'docket eval questions.yaml',
    'docket eval questions.yaml --min-recall 0.9',
    'docket eval questions.yaml --max-tokens 2k --json',
  ])
    .argument('<file>', 'the questions and what each expects, as YAML or JSON')
    .option('--min-recall <share>', "exit with 1 below this recall, from 0 to 1 (default: the file's)", decimal)
    .option('--project <dir>', 'the folder with the code; overrides the file')
    .option('--max-tokens <n>', 'the token budget; overrides the file', wholeNumber)
    .action(handledBy(() => import('../handlers/evaluation.ts'), 'evaluateFile'));
}
