/**
 * This file finds the user's standing instructions, such as "Always answer in French". A later question seldom shares a
 * word with them.
 */
import type { View } from '../../ledger/index.ts';
import { spokenMessages } from '../message-store.ts';
import { gatherMessages, type RecalledMessage } from './gather.ts';

const STANDING_INSTRUCTION =
  /(?:^|[.!]\s+)(?:please |and |also,? )?(?:always (?!\w+(?:ed|ing)\b)|never (?!mind|again|been|\w+ed\b)|from now on\b|going forward,|in (?:the )?future, please|whenever i ask\b)/i;
const CUES = 'always never whenever future forward';
const LOOKED_AT = 40;
const MAX_INSTRUCTIONS = 8;
const MAX_INSTRUCTION_LENGTH = 300;

export const isStandingInstruction = ({ message: { role, content } }: RecalledMessage): boolean =>
  role === 'user' && content.length <= MAX_INSTRUCTION_LENGTH && STANDING_INSTRUCTION.test(content);

/** Returns the latest standing instructions. They have no hits, since the question did not match them. */
export async function standingInstructions(view: View, scopes: readonly string[]): Promise<RecalledMessage[]> {
  const found = await gatherMessages(view, [spokenMessages(view)], CUES, { scopes, limit: LOOKED_AT, turns: 0 });
  return found
    .filter(isStandingInstruction)
    .sort((a, b) => b.row.id - a.row.id)
    .slice(0, MAX_INSTRUCTIONS)
    .map((one) => ({ ...one, hits: [] }));
}
