import { groupBy } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { selectByValues, selectIn } from '../store/index.ts';

/** Finds the messages that stated a fact which has ended or been superseded since, and says whether all their facts have. */
export async function outdatedAmong(view: View, ids: readonly string[]): Promise<Map<string, string>> {
  const { db, profile, now } = view;
  const links = await selectByValues(view, 'memory_sources', 'source', ids, 'source, target');
  const revisions = await selectIn(new Set(links.map(({ target }) => target)), (batch) =>
    db
      .selectFrom('memory_revisions')
      .select(['target', 'state', 'superseded_by', 'from_seq', 'to_seq', 'live'])
      .where('profile', '=', profile)
      .where('target', 'in', batch)
      .execute(),
  );
  const facts = revisions.filter(
    (row) => row.from_seq !== null && row.to_seq === null && (row.live === 'archival' || row.superseded_by),
  );
  const successors = await selectIn(
    facts.flatMap(({ superseded_by }) => superseded_by ?? []),
    (batch) =>
      db
        .selectFrom('memory_revisions')
        .select(['target', 'valid_from', 'live'])
        .where('profile', '=', profile)
        .where('target', 'in', batch)
        .execute(),
  );
  const beginsLater = new Set<string | null>(
    successors.flatMap(({ target, valid_from, live }) => (live && (valid_from ?? 0) > now ? target : [])),
  );
  const hasEnded = (state: string) => (JSON.parse(state).validUntil ?? Number.POSITIVE_INFINITY) <= now;
  const isPast = new Map(
    facts.map(({ target, state, superseded_by }) => [
      target,
      state === null ? !beginsLater.has(superseded_by) : hasEnded(state),
    ]),
  );
  const marks = new Map<string, string>();
  for (const [source, own] of groupBy(links, (link) => link.source)) {
    const states = own.flatMap(({ target }) => isPast.get(target) ?? []);
    if (states.includes(true)) marks.set(source, states.includes(false) ? 'partly outdated' : 'outdated');
  }
  return marks;
}
