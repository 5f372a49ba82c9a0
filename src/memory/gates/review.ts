import * as z from 'zod';
import {
  type Caller,
  type Config,
  DocketError,
  formatNumber,
  HOUR,
  MINUTE,
  splitLines,
  type Trust,
} from '../../base/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { blockNameOf, describeTarget, LOW_CONFIDENCE, type MemoryChange, type MemoryValue } from '../model.ts';
import { blockNamed, tokensOf } from '../settings.ts';
import { flagsIn, type TextKind } from './flags.ts';

export const flagSchema = z.object({
  kind: z.enum(['instruction', 'imitation', 'hidden_characters']),
  detail: z.string(),
  target: z.string().describe("An item's id, or block:NAME"),
});
export type Flag = z.infer<typeof flagSchema>;

const BLOCK_CONFIDENCE = 0.8;

/** Returns the confidence of an edit that states none. */
export const defaultConfidence = ({ role }: Caller): number => (role === 'agent' ? 0.5 : 1);

/** Refuses what an agent may not do at all. */
export function assertAgentMay({ target, before, after }: MemoryChange, confidence: number, config: Config): void {
  const refuse = (why: string, hint?: string) => new DocketError('forbidden', `An agent cannot ${why}`, { hint });
  const block = blockNameOf(target);
  if (block !== undefined && !blockNamed(block, config).agentEditable) {
    throw refuse(`edit the block ${block}`, 'Insert an item instead, or ask the owner.');
  }
  if (before?.value?.tier === 'episodic') {
    throw refuse(`change ${describeTarget(target)}: episodic memory is append-only`, 'Insert a new item.');
  }
  const isArchival = [before?.value, after].some((value) => value?.tier === 'archival');
  const needed = block !== undefined ? BLOCK_CONFIDENCE : isArchival ? LOW_CONFIDENCE : 0;
  if (confidence < needed) {
    throw refuse(
      `write ${block === undefined ? 'an archival item' : 'a block'} with a confidence of ${confidence}: it needs ${needed}`,
    );
  }
}

export function assertWithinBudget({ target, before, after }: MemoryChange, config: Config): void {
  const block = blockNameOf(target);
  if (block === undefined || !after) return;
  const { budget } = blockNamed(block, config);
  const tokens = tokensOf(after);
  // A block that a lowered budget has left too large can still be shortened.
  if (tokens <= budget || tokens < tokensOf(before?.value)) return;
  const message = `The block ${block} would hold ${formatNumber(tokens)} tokens, and its budget is ${formatNumber(budget)}`;
  throw new DocketError('over_budget', message, {
    hint: `Shorten it, move details into items, or raise memory.blocks.${block}.maxTokens.`,
    details: { block, tokens, budget },
  });
}

export async function assertWithinRate(
  { db, profile, caller, now }: Pick<Journal, 'db' | 'profile' | 'caller' | 'now'>,
  { memory }: Config,
): Promise<void> {
  const { count } = await db
    .selectFrom('memory_commits')
    .select((row) => row.fn.countAll<number>().as('count'))
    .where('profile', '=', profile)
    .where('actor', '=', caller.actor)
    .where('created_at', '>', now - MINUTE)
    .executeTakeFirstOrThrow();
  if (count < memory.agentCommitsPerMinute) return;
  throw new DocketError(
    'limit_exceeded',
    `${caller.actor} has made ${count} commits within a minute, which is the limit`,
    {
      hint: 'Wait, put several edits in one commit, or raise memory.agentCommitsPerMinute.',
      details: { retryAfterSeconds: 60 },
    },
  );
}

/** Lists the flags that a change raises. `isOwn` is true if an owner wrote the text, and did not only import it. */
export function flagsOf(
  { target, before, after, restores }: MemoryChange,
  role: Caller['role'],
  isOwn: boolean,
): Flag[] {
  // A restored revision has passed the gates before, so it is not checked again.
  if (!after || restores !== undefined) return [];
  const isBlock = blockNameOf(target) !== undefined;
  const scrutiny: TextKind = role !== 'owner' ? 'other' : isBlock ? 'owner_block' : isOwn ? 'owner_note' : 'other';
  const [old, text] = [textOf(before?.value), textOf(after)];
  const oldLines = new Set(splitLines(old));
  const added = splitLines(text)
    .filter((line) => !oldLines.has(line))
    .join('\n');
  if (old === '') return flagsIn(text, scrutiny).map((finding) => ({ ...finding, target }));
  // The whole text is checked too, since an instruction can be assembled from several harmless edits.
  const known = new Set(flagsIn(old, scrutiny).map(({ detail }) => detail));
  const findings = [...flagsIn(added, scrutiny), ...flagsIn(text, scrutiny).filter(({ detail }) => !known.has(detail))];
  return [...new Map(findings.map((finding) => [finding.detail, { ...finding, target }])).values()];
}

const textOf = (value: MemoryValue | null | undefined): string =>
  value ? [value.title, value.key, ...value.tags, value.content].filter(Boolean).join('\n') : '';

/** Decides whether an agent's unflagged commit may apply without review. */
export function appliesAtOnce(
  changes: readonly MemoryChange[],
  trust: Trust,
  { memory }: Config,
  now: number,
): boolean {
  // A working note must not supersede a lasting fact without review, because the fact would be lost when the note
  // expires.
  const passing = new Set(changes.filter(({ after }) => after?.tier === 'working').map(({ target }) => target));
  if (changes.some(({ before, supersededBy }) => passing.has(supersededBy ?? '') && before?.value?.tier !== 'working'))
    return false;
  // A pinned item is in every packet, so external text must not be able to pin one.
  if (trust === 'external' && changes.some(({ after }) => after?.pinned)) return false;
  if (memory.review === 'unattended')
    return changes.every(({ target }) => [undefined, 'human'].includes(blockNameOf(target)));
  const isWorking = ({ before, after }: MemoryChange) =>
    [before?.value, after].every((value) => !value || value.tier === 'working');
  const isBrief = ({ after }: MemoryChange) =>
    !after || (after.expiresAt ?? Number.POSITIVE_INFINITY) <= now + Math.ceil(memory.workingHours * HOUR);
  return trust !== 'external' && changes.every((change) => isWorking(change) && isBrief(change));
}
