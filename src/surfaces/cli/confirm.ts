import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { DocketError } from '../../base/index.ts';
import { type GlobalOptions, print, printable, tell } from './output.ts';

export interface ConfirmOptions extends GlobalOptions {
  yes?: boolean;
  dryRun?: boolean;
}

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** Ctrl-C and the end of input give an empty answer. */
export async function askLine(question: string, { hidden = false } = {}): Promise<string> {
  const nowhere = new Writable({ write: (_, __, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: hidden ? nowhere : process.stderr, terminal: true });
  if (hidden) {
    process.stderr.write(`${question} `);
    terminal.once('close', () => process.stderr.write('\n'));
  }
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  return Promise.race([terminal.question(`${question} `), closed])
    .catch(() => '')
    .finally(() => terminal.close());
}

export const agrees = async (question: string): Promise<boolean> =>
  /^y(es)?$/i.test(await askLine(`${question} [y/N]`));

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
    if (!(await agrees(question))) throw new DocketError('forbidden', 'Nothing was changed');
  }
  print(options, await run(preview), describe);
}
