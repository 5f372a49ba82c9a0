import { batches, type Config, plural } from '../../base/index.ts';
import type { Journal, View } from '../../ledger/index.ts';
import { planEdits } from '../commits/plan-edits.ts';
import { submit } from '../commits/submit.ts';
import { type Edit, MAX_EDITS } from '../edits.ts';
import { isExpired, type Tier } from '../model.ts';
import { type RevisionRow, revisionsOf, type StoredValue } from '../revisions.ts';
import { freshnessOf } from '../settings.ts';

/** The work that an upkeep job has found. Its summary and items go on the ledger, so they hold only ids and numbers. */
export interface UpkeepPlan {
  summary: string;
  /** The items that the summary is about. */
  items: string[];
  edits: Edit[];
}

/** If `memory.retireBelow` is not set, the decay job reports items below this freshness as faded. */
const FADED = 0.1;

export async function liveStates(view: View, tier: Tier): Promise<{ row: RevisionRow; state: StoredValue }[]> {
  const rows = await revisionsOf(view).where('live', '=', tier).execute();
  return rows.sort((a, b) => a.id - b.id).map((row) => ({ row, state: JSON.parse(row.state ?? '') }));
}

const deletionOf = ({ target, version }: RevisionRow): Edit => ({ op: 'delete', item: target, expectVersion: version });

export async function planCompaction(view: View): Promise<UpkeepPlan> {
  const expired = (await liveStates(view, 'working'))
    .filter(({ state }) => isExpired(state, view.now))
    .map(({ row }) => row);
  return {
    summary: `${plural(expired.length, 'expired working item')} to remove`,
    items: expired.map(({ target }) => target),
    edits: expired.map(deletionOf),
  };
}

export async function planDecay(view: View, config: Config): Promise<UpkeepPlan> {
  const { retireBelow } = config.memory;
  const faded = (await liveStates(view, 'archival'))
    .filter(({ state }) => freshnessOf(state, view.now, config) < (retireBelow ?? FADED))
    .map(({ row }) => row);
  const action = retireBelow === undefined ? 'kept, since memory.retireBelow is not set' : 'to retire';
  return {
    summary: `${plural(faded.length, 'faded item')}${faded.length > 0 ? `, ${action}` : ''}`,
    items: faded.map(({ target }) => target),
    edits: retireBelow === undefined ? [] : faded.map(deletionOf),
  };
}

/**
 * Commits a job's edits and returns the commits' ids. Each summary is a commit of its own, so that a flagged one does
 * not delay the others.
 */
export async function commitUpkeep(
  journal: Journal,
  config: Config,
  message: string,
  edits: readonly Edit[],
): Promise<string[]> {
  const groups = [
    ...batches(
      edits.filter(({ op }) => op === 'delete'),
      MAX_EDITS,
    ),
    ...edits.filter(({ op }) => op !== 'delete').map((edit) => [edit]),
  ];
  const ids: string[] = [];
  for (const group of groups) {
    const commit = await submit(journal, config, {
      ...(await planEdits(journal, config, { message, edits: group })),
      kind: 'job',
    });
    if (commit.status !== 'unchanged') ids.push(commit.id);
  }
  return ids;
}
