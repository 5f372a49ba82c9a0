/** This file follows facts through time: from a superseded fact to the current one, and back. */
import type { FactLinks } from './fact-links.ts';
import { hasValue, type LiveRevision, startOf } from './model.ts';
import type { ItemMatch } from './recall.ts';

const MAX_STEPS = 50;
/** A fact that is found only through its old wording ranks a little below one that matches directly. */
const OLD_WORDING = 0.9;

/** Finds the current facts that have replaced the superseded matches. Their scores are scaled relative to `best`. */
export async function successorsOf(
  links: FactLinks,
  superseded: readonly ItemMatch[],
  best: number,
): Promise<ItemMatch[]> {
  const top = Math.max(...superseded.map(({ score }) => score));
  const found = new Map<string, ItemMatch>();
  let open = superseded.map((match) => ({ match, target: match.revision.target }));
  for (let step = 0; step < MAX_STEPS && open.length > 0; step++) {
    const current = await links.currentOf(open.map(({ target }) => target));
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

/** Returns the facts that these matches have superseded, the latest first. Each is valid until the next one began. */
export async function predecessorsOf(links: FactLinks, matches: readonly ItemMatch[]): Promise<ItemMatch[]> {
  const found: ItemMatch[] = [];
  let later = matches;
  for (let step = 0; step < MAX_STEPS && later.length > 0; step++) {
    const byTarget = new Map(later.map((match) => [match.revision.target, match]));
    const earlier = await links.earlierOf([...byTarget.keys()]);
    later = [...byTarget].flatMap(([target, next]) =>
      (earlier.get(target) ?? []).map((revision) => ({
        ...next,
        revision: endedBy(revision, next.revision),
        hits: [],
        score: next.score * OLD_WORDING,
        byOldWording: false,
      })),
    );
    found.push(...later);
  }
  return found;
}

function endedBy(revision: LiveRevision, next: LiveRevision): LiveRevision {
  const validUntil = Math.min(revision.value.validUntil ?? Number.POSITIVE_INFINITY, startOf(next.value));
  return { ...revision, value: { ...revision.value, validUntil } };
}
