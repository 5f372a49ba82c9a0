/** This file follows facts through time: from a superseded fact to the current one, and back. */
import { sql } from 'kysely';
import { oncePerRead, type View } from '../ledger/index.ts';
import { runCached, selectByValues, valuesInRows } from '../store/index.ts';
import { hasValue, type LiveRevision, type Revision, startOf } from './model.ts';
import type { ItemMatch } from './recall.ts';
import { hydrate, type RevisionRow } from './revisions.ts';

const MAX_STEPS = 50;
const MAX_LISTED_SUCCESSORS = 200;
/** A fact that is found only through its old wording ranks a little below one that matches directly. */
const OLD_WORDING = 0.9;

/** Finds the current facts that have replaced the superseded matches. Their scores are scaled relative to `best`. */
export async function successorsOf(view: View, superseded: readonly ItemMatch[], best: number): Promise<ItemMatch[]> {
  const top = Math.max(...superseded.map(({ score }) => score));
  const found = new Map<string, ItemMatch>();
  const current = new Map<string, Revision>();
  let open = superseded.map((match) => ({ match, target: match.revision.target }));
  for (let step = 0; step < MAX_STEPS && open.length > 0; step++) {
    const unknown = open.map(({ target }) => target).filter((target) => !current.has(target));
    for (const revision of await currentWithSuccessors(view, unknown)) current.set(revision.target, revision);
    open = open.flatMap(({ match, target }) => {
      const revision = current.get(target);
      const score = (OLD_WORDING * (best || 1) * match.score) / top;
      if (step > 0 && hasValue(revision) && score > (found.get(target)?.score ?? 0)) {
        const hits = match.hits
          .slice(0, 1)
          .map((hit) => ({ ...hit, start: 0, stop: revision.value.content.length, score }));
        found.set(target, { ...match, revision, hits, score, byOldWording: true });
      }
      return revision?.supersededBy ? { match, target: revision.supersededBy } : [];
    });
  }
  return [...found.values()];
}

const isCurrent = ({ from_seq, to_seq }: RevisionRow): boolean => from_seq !== null && to_seq === null;

/** Reads the current revisions of these items and of the items that superseded them, which the next step would need. */
async function currentWithSuccessors(view: View, targets: readonly string[]): Promise<Revision[]> {
  const rows = await Promise.all(
    [targets, valuesInRows('memory_revisions', 'target', targets, ['superseded_by'])].map((wanted) =>
      selectByValues(view, 'memory_revisions', 'target', wanted),
    ),
  );
  return hydrate(view, rows.flat().filter(isCurrent));
}

/**
 * Returns a function that tells whether an item may have superseded another. Most have not, and knowing that early saves
 * the round trip that would find out.
 */
export const readSuccessors = oncePerRead(async ({ db, profile }): Promise<(target: string) => boolean> => {
  const rows = await runCached(db, 'successors', [profile], () =>
    db
      .selectFrom('memory_revisions')
      .select('superseded_by')
      .where('profile', '=', profile)
      .where('superseded_by', '>', sql.lit(''))
      .limit(sql.lit(MAX_LISTED_SUCCESSORS)),
  );
  const successors = new Set(rows.map(({ superseded_by }) => superseded_by));
  return (target) => rows.length === MAX_LISTED_SUCCESSORS || successors.has(target);
});

/** Returns the facts that these matches have superseded, the latest first. Each is valid until the next one began. */
export async function predecessorsOf(view: View, matches: readonly ItemMatch[]): Promise<ItemMatch[]> {
  const found: ItemMatch[] = [];
  const mayHavePredecessor = matches.length > 0 ? await readSuccessors(view) : () => false;
  let later = matches;
  for (let step = 0; step < MAX_STEPS && later.length > 0; step++) {
    const byTarget = new Map(later.map((match) => [match.revision.target, match]));
    const targets = [...byTarget.keys()].filter(mayHavePredecessor);
    const [deletions, versions] = await Promise.all([
      selectByValues(view, 'memory_revisions', 'superseded_by', targets),
      // The last value is looked up among all versions, because an imported deletion does not point to the value that it
      // replaced.
      selectByValues(
        view,
        'memory_revisions',
        'target',
        valuesInRows('memory_revisions', 'superseded_by', targets, ['target']),
      ),
    ]);
    const rows = deletions.filter(isCurrent).sort((a, b) => a.id - b.id);
    const lastValues = versions
      .filter(({ state, from_seq }) => state !== null && from_seq !== null)
      .sort((a, b) => a.id - b.id);
    const bases = await hydrate(view, [...new Map(lastValues.map((row) => [row.target, row])).values()]);
    later = rows.flatMap(({ target, superseded_by }) => {
      const [revision, next] = [bases.find((base) => base.target === target), byTarget.get(superseded_by ?? '')];
      if (!next || !hasValue(revision) || revision.isErased) return [];
      return {
        ...next,
        revision: endedBy(revision, next.revision),
        hits: [],
        score: next.score * OLD_WORDING,
        byOldWording: false,
      };
    });
    found.push(...later);
  }
  return found;
}

function endedBy(revision: LiveRevision, next: LiveRevision): LiveRevision {
  const validUntil = Math.min(revision.value.validUntil ?? Number.POSITIVE_INFINITY, startOf(next.value));
  return { ...revision, value: { ...revision.value, validUntil } };
}
