import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND, splitLines } from '../../base/index.ts';
import type { ConfirmationRequest } from '../../index.ts';
import { agrees, askLine, hasTerminal } from './confirm.ts';
import { readStdin } from './input.ts';
import { tell } from './output.ts';

/** Timers may fire a moment before the clock says so. */
const SLACK = 20;

/** Every line of the action stands behind a mark, so that none can pass for a line of the guard's. */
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
  for (const line of describeRequest(request)) tell(line);
  if (request.pauseSeconds > 0) {
    tell(`Read it. You can answer in ${request.pauseSeconds} s.`);
    await sleep(request.pauseSeconds * SECOND + SLACK, undefined, { signal }).catch(() => {});
  }
  if (signal?.aborted || (asks && !(await agrees('Go ahead?', signal)))) return false;
  return request.needsPassphrase ? { passphrase: await askPassphrase(undefined, signal) } : true;
}
