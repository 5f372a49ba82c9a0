import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { DocketError } from '../../base/index.ts';
import { type GlobalOptions, print, printable, printStatus } from './output.ts';

export interface ConfirmOptions extends GlobalOptions {
  yes?: boolean;
  dryRun?: boolean;
}

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

interface PromptOptions {
  hidden?: boolean;
  signal?: AbortSignal | undefined;
}

/**
 * Asks a question on the terminal. Ctrl-C and Ctrl-D cancel the command, because an empty answer would accept a default
 * or continue to the next question.
 */
export async function askLine(question: string, { hidden = false, signal }: PromptOptions = {}): Promise<string> {
  const nowhere = new Writable({ write: (_, __, done) => done() });
  const output = hidden ? nowhere : process.stderr;
  const terminal = createInterface({ input: process.stdin, output, terminal: true, signal });
  if (hidden) process.stderr.write(`${question} `);
  const answer = await new Promise<string | undefined>((resolve) =>
    terminal.once('close', resolve).question(`${question} `, resolve),
  );
  terminal.close();
  if (hidden || answer === undefined) process.stderr.write('\n');
  if (answer === undefined) throw new DocketError('cancelled', 'It was cancelled');
  return answer;
}

export const confirms = async (question: string, signal?: AbortSignal): Promise<boolean> =>
  /^y(es)?$/i.test((await askLine(`${question} [y/N]`, { signal })).trim());

/**
 * Previews a change, and makes it once the user confirms. `run` is called without an argument for the preview, and with
 * the preview to make the change.
 */
export async function previewThenRun<Result>(
  options: ConfirmOptions,
  question: string,
  describe: (result: Result) => string[],
  run: (preview?: Result) => Promise<Result>,
): Promise<void> {
  const preview = await run();
  if (options.dryRun) {
    print(options, preview, describe);
    return printStatus('This was a dry run: nothing changed.');
  }
  if (!options.yes) {
    if (!options.json) process.stderr.write(`${printable(describe(preview).join('\n'))}\n`);
    if (!hasTerminal())
      throw new DocketError('approval_required', 'Nothing was changed', { hint: 'Add --yes to go ahead.' });
    if (!(await confirms(question))) throw new DocketError('forbidden', 'Nothing was changed');
  }
  print(options, await run(preview), describe);
}
