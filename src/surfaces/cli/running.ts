import type { DocketClient, Live } from '../../index.ts';
import { confirmAction } from './approving.ts';
import { withClient } from './client.ts';
import { hasTerminal } from './confirm.ts';
import { interruptibly } from './interrupt.ts';
import { type GlobalOptions, printable, printStatus } from './output.ts';

/**
 * Prints a model's or a tool's text. Control characters are escaped for a terminal, and a pipe gets the text unchanged.
 */
export function writeText(text: string): void {
  process.stdout.write(process.stdout.isTTY ? printable(text.replaceAll('\r', '')) : text);
}

const EXIT_CODES = new Map([
  ['waiting', 4],
  ['refused', 3],
  ['failed', 1],
]);

/** Sets the exit code from the statuses. `waiting` takes priority over `refused`, and `refused` over `failed`. */
export function setExitCodeFor(statuses: readonly string[]): void {
  process.exitCode = [...EXIT_CODES].find(([status]) => statuses.includes(status))?.[1] ?? 0;
}

/** Runs one workflow, and prints the model's text as it arrives. Ctrl-C cancels the workflow. */
export function runLive<Result>({ json }: GlobalOptions, work: (live: Live) => Promise<Result>): Promise<Result> {
  let isMidLine = false;
  const onText = (text: string) => {
    writeText(text);
    isMidLine = !text.endsWith('\n');
  };
  return interruptibly((signal) =>
    work({
      signal,
      onText: json ? undefined : onText,
      onProgress: json ? undefined : printStatus,
      confirm: hasTerminal() ? (request) => confirmAction(request, { signal }) : undefined,
      grantSecret: process.env.DOCKET_GRANT_SECRET,
    }),
  ).finally(() => {
    if (isMidLine) process.stdout.write('\n');
  });
}

export const withRun = <Result>(
  options: GlobalOptions,
  work: (client: DocketClient, live: Live) => Promise<Result>,
): Promise<Result> => withClient(options, (client) => runLive(options, (live) => work(client, live)));
