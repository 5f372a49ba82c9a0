import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND, splitLines } from '../../base/index.ts';
import type { ConfirmationRequest } from '../../index.ts';
import { askLine, confirms, hasTerminal } from './confirm.ts';
import { readStdin } from './input.ts';
import { printStatus } from './output.ts';

/** Extra milliseconds to wait, because a timer may fire slightly before the clock reaches its time. */
const TIMER_MARGIN = 20;

/**
 * Describes an action that needs confirmation. Each of its lines is prefixed, so that it cannot imitate a line from the
 * guard.
 */
export const describeRequest = ({ level, description, reasons }: ConfirmationRequest): string[] => [
  `This needs your confirmation (${level}):`,
  ...splitLines(description).map((line) => `  | ${line.replaceAll('\t', '    ')}`),
  ...reasons,
];

export const askPassphrase = async (question = 'Passphrase:', signal?: AbortSignal): Promise<string> =>
  hasTerminal() ? askLine(question, { hidden: true, signal }) : (splitLines(await readStdin())[0] ?? '');

export async function confirmAction(
  request: ConfirmationRequest,
  { asks = true, signal }: { asks?: boolean; signal?: AbortSignal } = {},
): Promise<boolean | { passphrase: string }> {
  for (const line of describeRequest(request)) printStatus(line);
  if (request.pauseSeconds > 0) {
    printStatus(`Read it. You can answer in ${request.pauseSeconds} s.`);
    await sleep(request.pauseSeconds * SECOND + TIMER_MARGIN, undefined, { signal }).catch(() => {});
  }
  if (signal?.aborted || (asks && !(await confirms('Go ahead?', signal)))) return false;
  return request.needsPassphrase ? { passphrase: await askPassphrase(undefined, signal) } : true;
}
