/**
 * This file offers the memory that does not depend on the task: blocks, pinned items, and recent items if there is no
 * question yet.
 */

import { type Config, dayWithWeekday, plural } from '../base/index.ts';
import type { Candidate, Offer, SourceRequest } from '../context/index.ts';
import type { Ledger, View } from '../ledger/index.ts';
import type { LocalTime } from '../search/index.ts';
import { zoneOf } from '../sessions/index.ts';
import { candidateOf, headingsOf } from './candidates.ts';
import { blockTarget, hasEnded, isConversationRecord, type LiveRevision, tierSchema } from './model.ts';
import { overridden, readWithInherited, unfitBecause } from './recall.ts';
import { newestIn, pinnedIn, type RetrievedMemory } from './retrieve.ts';
import { blocksIn, GLOBAL, projectNamespace } from './settings.ts';

const MAX_PER_NAMESPACE = 50;
/**
 * The largest share of the budget for pinned items, which leaves at least half of a small budget for the task's own
 * matches.
 */
const MAX_SHARE = 0.5;
const TOKENS_PER_FRAME = 6;
/** The learner gives this tag to facts such as an allergy, which are the last to be left out. */
export const SAFETY_TAG = 'safety';

/** Offers the blocks. Nothing here depends on the task, so that every packet starts with the same bytes. */
export function blocksOffer(
  all: Pick<RetrievedMemory, 'profile' | 'blocks'>[],
  { caller }: Pick<SourceRequest, 'caller'>,
  config: Config,
): Offer {
  const candidates = blocksIn(config).flatMap(({ name }) =>
    all.flatMap(({ profile, blocks }) =>
      blocks
        .filter(({ target }) => target === blockTarget(name))
        .map(
          (revision): Candidate => ({
            ...candidateOf(revision, profile, revision.value.content),
            kind: 'block',
            role: 'system',
            heading: name,
            score: 1,
            required: true,
            reason: profile === caller.profile ? 'a block is always in' : `a block inherited from ${profile}`,
          }),
        ),
    ),
  );
  return { section: 'blocks', candidates };
}

const holdsNow = ({ value }: LiveRevision, now: number): boolean => !unfitBecause(value, now) && !hasEnded(value, now);

/** Offers the pinned items that fit their own budget: safety facts first, and then the newest. The rest must match a task. */
export function pinnedOffer(
  all: Pick<RetrievedMemory, 'profile' | 'pinned'>[],
  overridden: ReadonlySet<LiveRevision>,
  request: Pick<SourceRequest, 'task' | 'countTokens'> & LocalTime,
  { memory }: Config,
): Offer {
  const isSafety = ({ revision }: { revision: LiveRevision }) => Number(revision.value.tags.includes(SAFETY_TAG));
  const pinned = all
    .flatMap(({ profile, pinned }) => pinned.map((revision) => ({ profile, revision })))
    .filter(({ revision }) => !overridden.has(revision) && holdsNow(revision, request.now))
    .sort((a, b) => isSafety(b) - isSafety(a));
  const headingOf = headingsOf(
    pinned.map(({ revision }) => revision),
    request,
  );
  const budget = Math.min(memory.pinnedTokens, Math.floor(request.task.maxTokens * MAX_SHARE));
  let left = budget;
  const candidates = pinned.flatMap(({ profile, revision }): Candidate[] => {
    const [heading, { content }] = [headingOf(revision), revision.value];
    // An item with more than 16 characters for each token that is left is ruled out without being counted.
    const tokens =
      content.length > left * 16 ? left + 1 : request.countTokens(`${heading}\n${content}`) + TOKENS_PER_FRAME;
    if (tokens > left) return [];
    left -= tokens;
    return [
      { ...candidateOf(revision, profile, content), heading, score: 1, reason: 'a pinned item is in every packet' },
    ];
  });
  const over = pinned.length - candidates.length;
  const note = `${plural(over, 'pinned item')} did not fit the ${budget} tokens for them, and must match the task to get in. Unpin some, or raise memory.pinnedTokens or the budget.`;
  return { section: 'memory.pinned', candidates, notes: over > 0 && budget > 0 ? [note] : [] };
}

/**
 * Offers memory for when there is no question yet: the blocks, then the pinned items, the project's items and the
 * newest items.
 */
export async function standingMemory(
  ledger: Ledger,
  config: Config,
  request: Pick<SourceRequest, 'project' | 'caller' | 'now'>,
): Promise<Offer[]> {
  const { project, caller, now } = request;
  const namespaces = [...(project ? ledger.projects.identitiesOf(project.root).map(projectNamespace) : []), GLOBAL];
  type Standing = Pick<RetrievedMemory, 'profile' | 'blocks'> &
    Pick<LocalTime, 'zone'> & { items: LiveRevision[]; overridden: Set<LiveRevision> };
  const { own, inherited } = await readWithInherited<Standing>(ledger, config, caller.profile, async (view, above) => {
    const items = await pinnedIn(view, namespaces);
    for (const namespace of namespaces) {
      const newest = await newestIn(view, tierSchema.options, namespace, MAX_PER_NAMESPACE);
      items.push(...newest.filter(({ value }) => !value.pinned && !isConversationRecord(value)));
    }
    return {
      profile: view.profile,
      items,
      blocks: await newestIn(view, ['block'], GLOBAL),
      overridden: await overridden(
        view,
        above.flatMap((holdings) => holdings.items),
      ),
      zone: await zoneOf(view),
    };
  });
  const items = [own, ...inherited]
    .flatMap(({ profile, items }) => items.map((revision) => ({ profile, revision, ...revision.value })))
    .filter(({ revision }) => !own.overridden.has(revision) && holdsNow(revision, now))
    .sort((a, b) => Number(b.pinned) - Number(a.pinned));
  const headingOf = headingsOf(
    items.map(({ revision }) => revision),
    { now, zone: own.zone },
  );
  const candidates = items.map(
    ({ profile, revision, content, pinned, namespace }, at): Candidate => ({
      ...candidateOf(revision, profile, content),
      heading: headingOf(revision),
      score: 1 / (1 + at),
      reason: pinned ? 'a pinned item' : `a recent item of ${namespace === GLOBAL ? 'the profile' : 'this project'}`,
    }),
  );
  return [
    blocksOffer([...inherited, own], request, config),
    { section: 'memory', candidates, today: dayWithWeekday(now, own.zone) },
  ];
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
