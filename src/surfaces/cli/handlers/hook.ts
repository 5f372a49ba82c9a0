import { agentNamed, answerEvent } from '../../../agents/index.ts';
import { tryParseJson } from '../../../base/index.ts';
import { skipWasmOptimiser } from '../optimiser.ts';
import type { GlobalOptions } from '../output.ts';
import { placeOf } from '../place.ts';
import { readInput, writeAndExit } from '../raw-stdio.ts';

export async function hook(options: GlobalOptions & { project?: string }, name: string): Promise<void> {
  const agent = agentNamed(name);
  // PowerShell puts a byte order mark before what it pipes.
  const event = tryParseJson((await readInput()).replace(/^\ufeff/, ''));
  const answer = await answerEvent(agent, event, {
    ...placeOf(options),
    project: options.project,
    env: process.env,
    beforeParsing: skipWasmOptimiser,
  });
  // Work that has passed its deadline must not keep the agent waiting.
  writeAndExit(`${JSON.stringify(answer)}\n`);
}
