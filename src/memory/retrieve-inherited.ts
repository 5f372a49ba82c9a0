import { type Config, inheritedBy } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import { overridden } from './recall.ts';
import { type RetrievalRequest, retrieveMemory } from './retrieve.ts';

/**
 * Retrieves the memory of a profile and of those that it inherits from, all at once so that they share round trips. It also
 * returns the inherited items that the profile overrides.
 */
export async function retrieveWithInherited(ledger: Ledger, config: Config, profile: string, wanted: RetrievalRequest) {
  const retrieveFrom = (name: string) => ledger.readTogether(name, (view) => retrieveMemory(view, wanted, config));
  const [own, ...inherited] = await Promise.all([
    retrieveFrom(profile),
    ...inheritedBy(profile, config).map(retrieveFrom),
  ]);
  const keyed = inherited
    .flatMap(({ pinned, working, selected, matches, past }) => [
      ...pinned,
      ...working,
      ...selected,
      ...[...matches, ...past].map(({ revision }) => revision),
    ])
    .filter(({ value }) => value.key);
  const overriddenItems = keyed.length > 0 ? await ledger.readTogether(profile, (view) => overridden(view, keyed)) : [];
  return { own, inherited, overridden: new Set(overriddenItems) };
}
