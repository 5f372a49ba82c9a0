import { type Config, groupBy, inheritedBy, largest, openProjectIfLocal } from '../base/index.ts';
import { isLocalOnlyProject } from '../context/index.ts';
import type { Ledger } from '../ledger/index.ts';
import {
  type AddSemanticHits,
  type Corpus,
  closenessAmong,
  type Embeddable,
  labelled,
  prepareSemanticSearch,
  rerankBest,
  type SemanticModels,
  totalOf,
} from '../search/index.ts';
import { liveItems } from './indexing.ts';
import { hasValue, type MemoryValue } from './model.ts';
import type { ItemMatch } from './recall.ts';
import { revisionsById } from './revisions.ts';
import { projectOfNamespace } from './settings.ts';

/**
 * The weights, in log-odds, of three signals: the BM25 score relative to the best match, the semantic closeness from 0
 * to 1, and the reranker's own log-odds.
 */
const WEIGHTS = { lexical: 2.5, embedding: 2.5, reranker: 0.2 };
const RERANKED_CHARACTERS = 8000;
// Odds span many powers of ten. Dividing the log-odds by this spreads the scores over 0 to 1 without changing their
// order.
const SCORE_SOFTENING = 3;

const labelOf = ({ title, key }: MemoryValue): string | null => title ?? key ?? null;

export const LIVE_ITEM_CORPUS: Corpus = {
  collectionOf: liveItems,
  async read(view, owners) {
    const items = [...(await revisionsById(view, owners)).values()].filter(hasValue);
    const texts = new Map<number, Embeddable>();
    for (const [namespace, own] of groupBy(items, ({ value }) => value.namespace)) {
      // A search has no task whose project would set the policy, so each item's own project sets it.
      const identity = projectOfNamespace(namespace);
      const project = await openProjectIfLocal(identity && view.projects.folderOf(identity));
      const localOnly = isLocalOnlyProject(project);
      const redact =
        project && (await view.profileServices.redactorWith(project.configs.map(({ config }) => config.redaction)));
      for (const { id, value } of own) texts.set(id, { text: value.content, label: labelOf(value), localOnly, redact });
    }
    return texts;
  },
};

export interface MemoryQuery {
  profile: string;
  query: string;
  scopes: readonly string[] | undefined;
}

/** Prepares a semantic search over the profile's own items and the items that it inherits. */
export function prepareRecall(
  ledger: Ledger,
  config: Config,
  { embedder }: SemanticModels,
  { profile, query, scopes, markDamaged }: MemoryQuery & { markDamaged?: boolean | undefined },
): Promise<AddSemanticHits> {
  const profiles = [profile, ...inheritedBy(profile, config)];
  const reaches = profiles.map((profile) => ({ profile, corpus: LIVE_ITEM_CORPUS, scopes, markDamaged }));
  return prepareSemanticSearch(ledger, embedder, query, reaches);
}

/**
 * Ranks the matches with the embedder's and the reranker's signals. Returns them best first, with scores from 0 to 1.
 */
export async function rankedByMeaning(
  models: SemanticModels,
  query: string,
  recalled: readonly ItemMatch[],
): Promise<ItemMatch[]> {
  const allHits = recalled.flatMap(({ hits }) => hits);
  const closeness = closenessAmong(allHits);
  const bestMatch = largest(allHits, ({ score }) => score) || 1;
  const fused = recalled.map((one) => {
    const scored = one.hits
      .map((hit) => ({
        hit,
        parts: { lexical: (WEIGHTS.lexical * hit.score) / bestMatch, embedding: WEIGHTS.embedding * closeness(hit) },
      }))
      .sort((a, b) => totalOf(b.parts) - totalOf(a.parts));
    return { ...one, hits: scored.map(({ hit }) => hit), parts: scored[0]?.parts ?? { lexical: 0 } };
  });
  const reranked = await rerankBest(models, fused, {
    query,
    textOf: ({ revision: { value }, hits: [hit] }) =>
      labelled(labelOf(value), value.content.slice(hit?.start, hit?.stop)),
    characters: RERANKED_CHARACTERS,
    weight: WEIGHTS.reranker,
  });
  const aged = reranked.map((one) => ({ ...one, score: Math.exp(totalOf(one.parts) / SCORE_SOFTENING) * one.age }));
  const best = largest(aged, ({ score }) => score) || 1;
  return aged.map((one) => ({ ...one, score: one.score / best })).sort((a, b) => b.score - a.score);
}
