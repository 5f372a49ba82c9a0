import type { Caller, Config } from '../base/index.ts';
import { type Ledger, markingDamage } from '../ledger/index.ts';
import type { Semantic } from '../search/index.ts';
import { zoneOf } from '../sessions/index.ts';
import { prepareRecall, rankedByMeaning } from './by-meaning.ts';
import { liveItems, tierScope, withheldItems } from './indexing.ts';
import { matcherOf } from './item-filter.ts';
import { isConversationRecord, type MemoryValue } from './model.ts';
import type { ItemFilter, MemoryMatch } from './reading.ts';
import {
  describeItem,
  type ItemMatch,
  overridden,
  ranked,
  readWithInherited,
  recallEnough,
  recallFrom,
  unfitBecause,
} from './recall.ts';
import { earlierFacts, withSuccessors } from './retrieve.ts';
import { namespacesNamed } from './settings.ts';

export async function searchItems(
  { ledger, config, semantic }: { ledger: Ledger; config: Config; semantic: Semantic | undefined },
  caller: Caller,
  given: string,
  filter: ItemFilter & { past?: boolean | undefined; unfit?: boolean | undefined; markDamaged?: boolean | undefined },
): Promise<MemoryMatch[]> {
  const { tier, namespace, markDamaged } = filter;
  const namespaces = namespace ? namespacesNamed(namespace, ledger.projects) : undefined;
  const scopes = tier ? (namespaces ?? [undefined]).map((one) => tierScope(tier, one)) : namespaces;
  const { profile } = caller;
  const { redact } = await ledger.servicesOf(profile);
  const query = redact(given).text;
  const models = await semantic?.modelsFor({ caller, privacy: config.privacy, taskType: 'general', redact });
  const widen = models && (await prepareRecall(ledger, config, models, { profile, query, scopes, markDamaged }));
  const passesFilter = matcherOf(filter, await ledger.read(profile, zoneOf));
  // Episodes that quote conversations could bring back outdated facts, so they are shown only on request.
  const showsRecords = tier === 'episodic' || Boolean(filter.tags?.length);
  const accepts = (value: MemoryValue) => passesFilter(value) && (showsRecords || !isConversationRecord(value));
  // The search fetches more than the limit, because age reorders the matches and some turn out to be unusable.
  const options = { scopes, limit: filter.limit * 2 + 20, widen, accepts };
  const { own } = await readWithInherited<ItemMatch[]>(ledger, config, profile, async (strictView, above) => {
    const view = markingDamage(strictView, filter);
    const inherited = above.flat();
    const hidden = await overridden(
      view,
      inherited.map(({ revision }) => revision),
    );
    const masked = view.profileServices.redact(given).text;
    const direct = await recallEnough(liveItems(view), masked, options, config);
    const withheld = await recallFrom(withheldItems(view), masked, { scopes, limit: options.limit }, config);
    const found = await withSuccessors(view, direct, withheld);
    const past = filter.past || filter.validAt !== undefined ? await earlierFacts(view, found) : [];
    return [...found, ...past, ...inherited].filter(
      ({ revision }) =>
        !hidden.has(revision) && (filter.unfit || !unfitBecause(revision.value, view.now)) && accepts(revision.value),
    );
  });
  return (models ? await rankedByMeaning(models, query, own) : ranked(own))
    .slice(0, filter.limit)
    .map(({ revision, profile, score }) => ({ ...describeItem(revision, profile, ledger.clock()), score }));
}
