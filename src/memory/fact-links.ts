import { sql } from 'kysely';
import { groupBy } from '../base/index.ts';
import { oncePerRead, type View } from '../ledger/index.ts';
import { runCached, selectByValues, type ValuesInRows, valuesInRows } from '../store/index.ts';
import { hasValue, type LiveRevision, type Revision } from './model.ts';
import { hydrate, type RevisionRow } from './revisions.ts';

const MAX_LISTED_SUCCESSORS = 200;

type Targets = readonly string[] | ValuesInRows;

/**
 * Reads which facts have superseded which, and remembers what it has read. The first step from a search's hits can be
 * read ahead, in the same round trips as the hits themselves.
 */
export class FactLinks {
  readonly #view: View;
  readonly #current = new Map<string, Revision>();
  /** The last values of the facts that each fact has superseded. */
  readonly #earlier = new Map<string, LiveRevision[]>();

  constructor(view: View) {
    this.#view = view;
  }

  /** Returns a map that has the current revision of each of these items. The revision of a superseded item names its successor. */
  async currentOf(targets: readonly string[]): Promise<ReadonlyMap<string, Revision>> {
    await this.#readCurrent(targets.filter((target) => !this.#current.has(target)));
    return this.#current;
  }

  /** Returns a map that has, for each of these items, the facts that it has superseded. */
  async earlierOf(targets: readonly string[]): Promise<ReadonlyMap<string, readonly LiveRevision[]>> {
    const successors = await listSuccessors(this.#view);
    await this.#readEarlier(
      targets.filter((target) => !this.#earlier.has(target) && (successors?.has(target) ?? true)),
    );
    return this.#earlier;
  }

  /**
   * Reads ahead for the items of these revisions. Errors are ignored here, because a read that turns out to be needed is
   * repeated and then reports its error.
   */
  async readAhead(revisionIds: readonly number[], wanted: { successors: boolean; earlier: boolean }): Promise<void> {
    const targets = valuesInRows('memory_revisions', 'id', revisionIds, ['target']);
    const hasEarlier = wanted.earlier && (await listSuccessors(this.#view))?.size !== 0;
    await Promise.allSettled([
      wanted.successors && this.#readCurrent(targets),
      hasEarlier && this.#readEarlier(wanted.successors ? successorIdsOf(targets) : targets),
    ]);
  }

  /** Reads the items' current revisions, and those of their successors, which the next step would need. */
  async #readCurrent(targets: Targets): Promise<void> {
    const rows = await Promise.all(
      [targets, successorIdsOf(targets)].map((wanted) =>
        selectByValues(this.#view, 'memory_revisions', 'target', wanted),
      ),
    );
    for (const revision of await hydrate(this.#view, rows.flat().filter(isCurrent)))
      this.#current.set(revision.target, revision);
  }

  async #readEarlier(targets: Targets): Promise<void> {
    const superseded = valuesInRows('memory_revisions', 'superseded_by', targets, ['target']);
    const [deletions, versions] = await Promise.all([
      selectByValues(this.#view, 'memory_revisions', 'superseded_by', targets),
      selectByValues(this.#view, 'memory_revisions', 'target', superseded),
    ]);
    // The last value is looked up among all versions, because an imported deletion does not point to the value that it
    // replaced.
    const values = versions.filter(({ state, from_seq }) => state !== null && from_seq !== null).sort(byId);
    const revisions = await hydrate(this.#view, [...new Map(values.map((row) => [row.target, row])).values()]);
    const lastValues = new Map(revisions.map((revision) => [revision.target, revision]));
    for (const [successor, own] of groupBy(deletions.filter(isCurrent).sort(byId), (row) => row.superseded_by ?? '')) {
      const earlier = own.map(({ target }) => lastValues.get(target)).filter(hasValue);
      this.#earlier.set(
        successor,
        earlier.filter(({ isErased }) => !isErased),
      );
    }
  }
}

const isCurrent = ({ from_seq, to_seq }: RevisionRow): boolean => from_seq !== null && to_seq === null;

const byId = (a: RevisionRow, b: RevisionRow): number => a.id - b.id;

const successorIdsOf = (targets: Targets): ValuesInRows =>
  valuesInRows('memory_revisions', 'target', targets, ['superseded_by']);

/**
 * Lists the items that have superseded another, or returns undefined if there are many. Most items have not, and knowing
 * that saves the round trip that would find out.
 */
export const listSuccessors = oncePerRead(async ({ db, profile }): Promise<Set<string | null> | undefined> => {
  const rows = await runCached(db, 'successors', [profile], () =>
    db
      .selectFrom('memory_revisions')
      .select('superseded_by')
      .where('profile', '=', profile)
      .where('superseded_by', '>', sql.lit(''))
      .limit(sql.lit(MAX_LISTED_SUCCESSORS)),
  );
  return rows.length < MAX_LISTED_SUCCESSORS ? new Set(rows.map(({ superseded_by }) => superseded_by)) : undefined;
});
