import type { DocketClient, Live } from '../../index.ts';
import { confirmAction } from './approving.ts';
import { withClient } from './client.ts';
import { hasTerminal } from './confirm.ts';
import { interruptibly } from './interrupt.ts';
import { type GlobalOptions, printable, tell } from './output.ts';

/** A model's or a tool's text must not steer a terminal. A pipe gets it as it is. */
export function writeText(text: string): void {
  process.stdout.write(process.stdout.isTTY ? printable(text.replaceAll('\r', '')) : text);
}

const EXIT_CODES = new Map([
  ['waiting', 4],
  ['refused', 3],
  ['failed', 1],
]);

/** The first of waiting, refused and failed that is among the statuses decides. */
export function exitAfter(statuses: readonly string[]): void {
  process.exitCode = [...EXIT_CODES].find(([status]) => statuses.includes(status))?.[1] ?? 0;
}

/** Runs one workflow: a model's text is printed as it comes, and Ctrl-C cancels. */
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
      onProgress: json ? undefined : tell,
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
