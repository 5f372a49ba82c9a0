import type { Config } from '../base/index.ts';
import type { Candidate, Offer, SourceRequest } from '../context/index.ts';
import type { Ledger, View } from '../ledger/index.ts';
import { blocksOffer, candidateOf } from './memory-source.ts';
import { hasValue, type LiveRevision, tierSchema } from './model.ts';
import { overridden, readLineage, unfitBecause } from './recall.ts';
import { hydrate, namespaceColumns, revisionsOf } from './revisions.ts';
import { GLOBAL, projectNamespace } from './settings.ts';

interface Holdings {
  profile: string;
  blocks: LiveRevision[];
  items: LiveRevision[];
  overridden: Set<LiveRevision>;
}

const MOST_PER_NAMESPACE = 50;

/** Offers what memory holds when there is no question yet: the blocks, then pinned items, the project's and the newest. */
export async function standingMemory(
  ledger: Ledger,
  config: Config,
  request: Pick<SourceRequest, 'project' | 'caller' | 'now'>,
): Promise<Offer[]> {
  const { project, caller, now } = request;
  const namespaces = [...(project ? ledger.projects.identitiesOf(project.root).map(projectNamespace) : []), GLOBAL];
  const { own, inherited } = await readLineage<Holdings>(ledger, config, caller.profile, async (view, above) => {
    const items: LiveRevision[] = [];
    for (const namespace of namespaces) items.push(...(await newest(view, tierSchema.options, namespace)));
    const fromAbove = above.flatMap((holdings) => holdings.items);
    const blocks = await newest(view, ['block'], GLOBAL);
    return { profile: view.profile, blocks, items, overridden: await overridden(view, fromAbove) };
  });
  const candidates = [own, ...inherited]
    .flatMap(({ profile, items }) => items.map((revision) => ({ profile, revision, ...revision.value })))
    .filter(({ revision }) => !own.overridden.has(revision) && !unfitBecause(revision.value, now))
    .sort((a, b) => Number(b.pinned) - Number(a.pinned))
    .map(
      ({ profile, revision, content, pinned, namespace }, at): Candidate => ({
        ...candidateOf(revision, profile, content),
        score: 1 / (1 + at),
        reason: pinned ? 'a pinned item' : `a recent item of ${namespace === GLOBAL ? 'the profile' : 'this project'}`,
      }),
    );
  return [blocksOffer([...inherited, own], request, config), { section: 'memory', candidates }];
}

async function newest(view: View, kinds: readonly string[], namespace: string): Promise<LiveRevision[]> {
  const rows = revisionsOf(view)
    .where('live', 'in', kinds)
    .where('namespace', 'in', namespaceColumns(namespace))
    .where((row) => row.or([row('expires_at', 'is', null), row('expires_at', '>', view.now)]));
  return (await hydrate(view, await rows.orderBy('id', 'desc').limit(MOST_PER_NAMESPACE).execute())).filter(hasValue);
}

/** Counts the changes in the commits that wait for review. */
export async function countWaitingFacts({ db, profile }: View): Promise<number> {
  const commits = db.selectFrom('memory_commits').select('id').where('profile', '=', profile);
  const { count } = await db
    .selectFrom('memory_revisions')
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .where('profile', '=', profile)
    .where('commit_id', 'in', commits.where('status', '=', 'quarantined'))
    .executeTakeFirstOrThrow();
  return Number(count);
}
