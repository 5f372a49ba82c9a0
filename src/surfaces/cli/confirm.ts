import { createInterface } from 'node:readline/promises';
import { DocketError } from '../../base/index.ts';
import { type GlobalOptions, print, printable, tell } from './output.ts';

export interface ConfirmOptions extends GlobalOptions {
  yes?: boolean;
  dryRun?: boolean;
}

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** Ctrl-C and the end of input give an empty answer. */
export async function askLine(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  return Promise.race([terminal.question(`${question} `), closed])
    .catch(() => '')
    .finally(() => terminal.close());
}

/** Shows what `run` would do, and has it done once the user agrees. `run` gets the preview when it is in earnest. */
export async function previewThenRun<Result>(
  options: ConfirmOptions,
  question: string,
  describe: (result: Result) => string[],
  run: (preview?: Result) => Promise<Result>,
): Promise<void> {
  const preview = await run();
  if (options.dryRun) {
    print(options, preview, describe);
    return tell('This was a dry run: nothing changed.');
  }
  if (!options.yes) {
    if (!options.json) process.stderr.write(`${printable(describe(preview).join('\n'))}\n`);
    if (!hasTerminal())
      throw new DocketError('approval_required', 'Nothing was changed', { hint: 'Add --yes to go ahead.' });
    if (!/^y(es)?$/i.test(await askLine(`${question} [y/N]`)))
      throw new DocketError('forbidden', 'Nothing was changed');
  }
  print(options, await run(preview), describe);
}
