import { sql } from 'kysely';
import { groupBy } from '../base/index.ts';
import { oncePerRead, type View } from '../ledger/index.ts';
import { runCached, selectByValues, valuesInRows } from '../store/index.ts';

/** Checks whether any fact was learned from a message. If none was, no message needs to be looked up. */
export const hasLearnedFacts = oncePerRead(async ({ db, profile }) => {
  const first = () => db.selectFrom('memory_sources').select('target').where('profile', '=', profile).limit(sql.lit(1));
  return (await runCached(db, 'any source', [profile], first)).length > 0;
});

/** Finds the messages that stated a fact which has ended or been superseded since, and says whether all their facts have. */
export async function outdatedAmong(view: View, ids: readonly string[]): Promise<Map<string, string>> {
  if (ids.length === 0 || !(await hasLearnedFacts(view))) return new Map();
  const { now } = view;
  const stated = valuesInRows('memory_sources', 'source', ids, ['target']);
  const following = valuesInRows('memory_revisions', 'target', stated, ['superseded_by']);
  const [links, revisions, successors] = await Promise.all([
    selectByValues(view, 'memory_sources', 'source', ids, 'source, target'),
    selectByValues(view, 'memory_revisions', 'target', stated, 'target, state, superseded_by, from_seq, to_seq, live'),
    selectByValues(view, 'memory_revisions', 'target', following, 'target, valid_from, live'),
  ]);
  const facts = revisions.filter(
    (row) => row.from_seq !== null && row.to_seq === null && (row.live === 'archival' || row.superseded_by),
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
