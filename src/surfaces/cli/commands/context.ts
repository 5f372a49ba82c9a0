import { type Command, Option } from 'commander';
import { decimal, define, handledBy } from './define.ts';
import { withScope } from './scope.ts';

/** Repomix's flags, each with its equivalent in Docket. */
const REPOMIX_FLAGS = {
  style: '--format markdown or --format xml',
  ignore: '--exclude GLOB, once for each glob',
  compress: '--map',
  'token-count-tree': '--by-folder',
  'remote-branch': '--project URL#NAME',
};

export function addContextCommands(program: Command): void {
  const context = withScope(
    define(program, 'context', 'Build a packet for a task, and print its text', [
      'docket context "cookies with an empty value are dropped"',
      'docket context "review this" --diff main --max-tokens 16k',
      "docket context --file src/app.ts --file 'src/routes/*.ts' --tree",
      'docket context "add a test" --target Client.send --type test.generate',
      'git ls-files src | docket context --file - --max-tokens 100k',
      'docket context --map --max-tokens 2k',
      "docket context --all --include 'src/**' --format xml --output pack.xml",
      'docket context --map --project https://github.com/honojs/hono --copy',
      'docket context --spec task.yaml --json',
    ]),
  )
    .argument('[task...]', 'what the packet is for; - reads it from stdin')
    .addOption(
      new Option('--format <format>', 'the layout of the text (default: markdown)').choices(['markdown', 'xml']),
    )
    .option('-o, --output <file>', 'write to this file instead of stdout')
    .option('--copy', 'copy to the clipboard instead of printing')
    .option('--by-folder', 'count the tokens by folder on stderr, as --all does')
    .option('--type <type>', 'general, docstring.fix, header.fix, test.generate, code.generate, refactor, ...')
    .option('--task-id <id>', "an id for listing the task's packets")
    .option('--spec <file>', 'read the task from YAML or JSON; flags override it')
    .option('--session <id>', "include this session's latest turns")
    .option('--recall-tools', 'recall tool results too')
    .option('--local', 'include content marked localOnly')
    .option('--model <name>', 'use the tokenizer and privacy of this model or role in config')
    .option('--tokenizer <name>', 'o200k_base, estimate, or the path of a tokenizer.json')
    .option('--token-margin <share>', 'what an estimate adds to the o200k_base count (default: 0.25)', decimal)
    .action(handledBy(() => import('../handlers/context.ts'), 'buildContext'));
  for (const [flag, own] of Object.entries(REPOMIX_FLAGS)) {
    context
      .addOption(new Option(`--${flag} [value]`).hideHelp())
      .on(`option:${flag}`, () => context.error(`error: --${flag} is a flag of Repomix. Use ${own}.`));
  }

  define(program, 'redact', 'Mask the secrets in a file or in stdin', [
    'kubectl logs api | docket redact',
    'docket redact config.yaml --json',
  ])
    .argument('[file]', 'the file to read (default: stdin)')
    .action(handledBy(() => import('../handlers/redact.ts'), 'redactInput'));
}
