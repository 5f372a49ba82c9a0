import type { DocketClient, Live } from '../../index.ts';
import { withClient } from './client.ts';
import { interruptibly } from './interrupt.ts';
import { type GlobalOptions, printable } from './output.ts';

/** Runs one workflow: a model's text is printed as it comes, and Ctrl-C cancels. */
export function runLive<Result>({ json }: GlobalOptions, work: (live: Live) => Promise<Result>): Promise<Result> {
  let isMidLine = false;
  const onText = (text: string) => {
    // A model's text must not steer a terminal. A pipe gets it as it is.
    process.stdout.write(process.stdout.isTTY ? printable(text.replaceAll('\r', '')) : text);
    isMidLine = !text.endsWith('\n');
  };
  return interruptibly((signal) => work({ signal, onText: json ? undefined : onText })).finally(() => {
    if (isMidLine) process.stdout.write('\n');
  });
}

export const withRun = <Result>(
  options: GlobalOptions,
  work: (client: DocketClient, live: Live) => Promise<Result>,
): Promise<Result> => withClient(options, (client) => runLive(options, (live) => work(client, live)));
