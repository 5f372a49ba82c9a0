/**
 * Keeps erased messages out of the record when a client sends them again. The request itself is forwarded unchanged.
 */
import { plural } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { findResent } from '../../sessions/index.ts';
import type { Adoption } from './adoption.ts';
import { type RequestTurn, tombstoneOf } from './turn.ts';

/**
 * Returns the indexes of the erased turns. Identical turns may share one object, so only an index identifies a turn.
 */
export function resentTurns(
  view: View,
  turns: readonly RequestTurn[],
  sessionId: string | undefined,
): Promise<Set<number>> {
  const lastReply = turns.findLastIndex(({ message }) => message?.role === 'assistant');
  return findResent(view, [...turns.keys()], {
    messageOf: (at) => turns[at]?.message,
    isNewerThan: (at) => at > lastReply,
    sessionId,
  });
}

export async function withTombstones(view: View, adoption: Adoption, sessionId: string | undefined): Promise<Adoption> {
  const { turns, compacted, notes } = adoption;
  const resent = await resentTurns(view, turns, sessionId);
  if (resent.size === 0) return adoption;
  return {
    ...adoption,
    turns: turns.map((turn, at) => (resent.has(at) ? tombstoneOf(turn) : turn)),
    compacted: compacted && { ...compacted, turns: compactedWithout(turns, resent, compacted.turns) },
    notes: [...notes, `The client resent ${plural(resent.size, 'erased message')}, which went out and is not kept.`],
  };
}

/**
 * Replaces erased turns in a compacted history. If compaction folded or changed an erased turn, every turn that
 * compaction wrote is replaced too, because it may quote the erased one.
 */
function compactedWithout(
  turns: readonly RequestTurn[],
  resent: ReadonlySet<number>,
  sent: readonly RequestTurn[],
): RequestTurn[] {
  const digestsOf = (some: readonly RequestTurn[]) => new Set(some.map(({ digest }) => digest));
  const [original, unchanged] = [digestsOf(turns), digestsOf(sent)];
  const erased = digestsOf(turns.filter((_, at) => resent.has(at)));
  const mayBeQuoted = [...erased].some((digest) => !unchanged.has(digest));
  return sent.map((turn) =>
    erased.has(turn.digest) || (mayBeQuoted && !original.has(turn.digest)) ? tombstoneOf(turn) : turn,
  );
}
