import { agentNamed, answerEvent } from '../../../agents/index.ts';
import { tryParseJson } from '../../../base/index.ts';
import { skipWasmOptimiser } from '../optimiser.ts';
import type { GlobalOptions } from '../output.ts';
import { readInput, writeAndExit } from '../raw-stdio.ts';
import { storeSelectionOf } from '../store-selection.ts';

export async function hook(options: GlobalOptions & { project?: string }, name: string): Promise<void> {
  const agent = agentNamed(name);
  // A byte order mark is removed, because PowerShell starts piped text with one.
  const event = tryParseJson((await readInput()).replace(/^\ufeff/, ''));
  const answer = await answerEvent(agent, event, {
    ...storeSelectionOf(options),
    project: options.project,
    env: process.env,
    beforeParsing: skipWasmOptimiser,
  });
  // Exit immediately, so that work that has timed out does not keep the agent waiting.
  writeAndExit(`${JSON.stringify(answer)}\n`);
}
