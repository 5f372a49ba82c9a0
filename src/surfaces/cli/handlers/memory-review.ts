import { on } from 'node:events';
import { allPages, DocketError, plural } from '../../../base/index.ts';
import type { Commit, DocketClient } from '../../../index.ts';
import { withClient } from '../client.ts';
import { describeCommit } from '../describe-commit.ts';
import { type GlobalOptions, print, printable, printStatus } from '../output.ts';

type ReviewChoice = 'promote' | 'reject' | 'skip' | 'quit';

const CTRL_C = '\u0003';
const CTRL_D = '\u0004';
const KEYS: Record<string, ReviewChoice> = {
  p: 'promote',
  r: 'reject',
  s: 'skip',
  q: 'quit',
  [CTRL_C]: 'quit',
  [CTRL_D]: 'quit',
};

export async function review(options: GlobalOptions): Promise<void> {
  const decided: Commit[] = [];
  const waiting = await withClient(options, async (client) => {
    // Commits are reviewed oldest first, which is the order in which they were meant to apply.
    const queue = (
      await allPages((cursor) => client.memory.log({ status: 'quarantined', limit: 1000, cursor }))
    ).reverse();
    const keys = keyPresses();
    try {
      for (const [index, { id }] of queue.entries()) {
        const lines = describeCommit(await client.memory.show(id));
        process.stderr.write(`\n${printable(lines.join('\n'))}\n`);
        printStatus(`${index + 1} of ${queue.length}: [p]romote, [r]eject, [s]kip or [q]uit?`);
        const decision = await nextDecision(keys);
        if (decision === 'quit') break;
        if (decision !== 'skip') decided.push(...(await decide(client, id, decision)));
      }
    } finally {
      await keys.return(undefined);
    }
    return queue.length - decided.length;
  });
  const count = (status: Commit['status']) => decided.filter((commit) => commit.status === status).length;
  const result = { promoted: count('committed'), rejected: count('rejected'), waiting };
  print(options, result, () => [
    `${result.promoted} promoted, ${result.rejected} rejected, ${plural(waiting, 'commit')} waiting.`,
  ]);
}

async function decide({ memory }: DocketClient, id: string, decision: 'promote' | 'reject'): Promise<Commit[]> {
  try {
    return [await memory[decision](id)];
  } catch (error) {
    if (!(error instanceof DocketError) || !['conflict', 'over_budget'].includes(error.code)) throw error;
    printStatus(`${error.message}. The commit is still waiting for review.`);
    return [];
  }
}

async function nextDecision(keys: AsyncGenerator<string>): Promise<ReviewChoice> {
  for (;;) {
    const { value, done } = await keys.next();
    const decision = done ? 'quit' : KEYS[value.toLowerCase()];
    if (decision) return decision;
  }
}

async function* keyPresses(): AsyncGenerator<string> {
  const { stdin } = process;
  if (stdin.isTTY) stdin.setRawMode(true);
  try {
    for await (const [chunk] of on(stdin.setEncoding('utf8'), 'data', { close: ['end'] })) {
      // A terminal's input counts only as single key presses, so that a paste or an escape sequence cannot decide on
      // unseen commits.
      if (!stdin.isTTY || chunk.length === 1) yield* chunk;
    }
  } finally {
    if (stdin.isTTY) stdin.setRawMode(false);
    stdin.destroy();
  }
}
