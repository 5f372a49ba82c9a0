import { batches, type Config, formatNumber } from '../../base/index.ts';
import { lastProfileErasure, readEntries, seqsOfTypes, type View } from '../../ledger/index.ts';
import { auditCollection } from '../../search/index.ts';
import type { CommitManifest } from '../commits/apply.ts';
import { commitsOf } from '../commits/commit.ts';
import { liveItems, searchable, withheldItems } from '../indexing.ts';
import { blockTarget, describeTarget, type Revision } from '../model.ts';
import { currentAt, hydrate, type RevisionRow, revisionsById, revisionsOfCommit } from '../revisions.ts';
import { blocksIn, tokensOf } from '../settings.ts';

/** Describes whatever is wrong with a profile's memory. */
export async function auditMemory(view: View, config: Config): Promise<string[]> {
  const rows = await currentAt(view, undefined).execute();
  const current = await hydrate(view, rows);
  const withheld: Revision[] = [
    ...(
      await revisionsById(
        view,
        current.flatMap(({ supersededBy, base }) => (supersededBy ? base : [])),
      )
    ).values(),
  ];
  for (const { id } of await commitsOf(view).where('status', '=', 'quarantined').execute()) {
    for (const revision of await revisionsOfCommit(view, id)) withheld.push(revision);
  }
  const overBudget = blocksIn(config).flatMap(({ name, budget }) => {
    const tokens = tokensOf(current.find(({ target }) => target === blockTarget(name))?.value);
    return tokens > budget
      ? `The block ${name} holds ${formatNumber(tokens)} tokens, over its budget of ${formatNumber(budget)}`
      : [];
  });
  const mislabelled = rows.filter(
    ({ live }, at) => live !== (current[at]?.value ? (current[at].value.tier ?? 'block') : null),
  );
  return [
    ...differences(await replay(view), rows),
    ...mislabelled.map(({ target }) => `The ${describeTarget(target)} is filed under the wrong tier`),
    ...(await auditCollection(liveItems(view), searchable(current))),
    ...(await auditCollection(withheldItems(view), searchable(withheld))),
    ...overBudget,
  ];
}

/** Replays the ledger's commits, and returns the revision that each target should have. */
async function replay(view: View): Promise<Map<string, string>> {
  const applied = await seqsOfTypes(view, ['memory.committed', 'memory.promoted'], await lastProfileErasure(view));
  const state = new Map<string, string>();
  for (const batch of batches(applied, 500)) {
    for (const { payload } of await readEntries(view, batch)) {
      const { revisions }: CommitManifest = payload
        ? JSON.parse(await view.payloads.committed(payload))
        : { revisions: [] };
      for (const revision of revisions) state.set(revision.target, identityOf(revision));
    }
  }
  return state;
}

const identityOf = ({ id, version, state }: CommitManifest['revisions'][number]): string => `${id} ${version} ${state}`;

function differences(replayed: Map<string, string>, rows: readonly RevisionRow[]): string[] {
  const wrong = rows.filter((row) => {
    const expected = replayed.get(row.target);
    replayed.delete(row.target);
    return expected !== identityOf(row);
  });
  const targets = [...wrong.map(({ target }) => target), ...replayed.keys()];
  return targets.map((target) => `The ${describeTarget(target)} is not what its commits replay to`);
}
