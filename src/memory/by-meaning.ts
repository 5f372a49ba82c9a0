import { type Config, groupBy, largest, openProjectIfHere } from '../base/index.ts';
import { staysLocal } from '../context/index.ts';
import type { Ledger } from '../ledger/index.ts';
import {
  type Corpus,
  closenessAmong,
  type Embeddable,
  labelled,
  prepareWidening,
  rerankBest,
  type SemanticModels,
  totalOf,
  type Widen,
} from '../search/index.ts';
import { liveItems } from './indexing.ts';
import { hasValue, type Value } from './model.ts';
import type { Recalled } from './recall.ts';
import { revisionsById } from './revisions.ts';
import { inheritedBy, projectOfNamespace } from './settings.ts';

/**
 * The weights, in log-odds, of the BM25 score relative to the best, of closeness from 0 to 1, and of the reranker's own
 * log-odds.
 */
const WEIGHTS = { lexical: 2.5, embedding: 2.5, reranker: 0.2 };
const RERANKED_CHARACTERS = 8000;
// Odds span many powers of ten. Dividing the log-odds by this spreads the scores over 0 to 1 without changing their
// order.
const SCORE_SOFTENING = 3;

const labelOf = ({ title, key }: Value): string | null => title ?? key ?? null;

export const LIVE_ITEMS: Corpus = {
  collectionOf: liveItems,
  async read(view, owners) {
    const items = [...(await revisionsById(view, owners)).values()].filter(hasValue);
    const texts = new Map<number, Embeddable>();
    for (const [namespace, own] of groupBy(items, ({ value }) => value.namespace)) {
      // A search has no task whose project would set the policy, so each item's own project sets it.
      const identity = projectOfNamespace(namespace);
      const project = await openProjectIfHere(identity && view.projects.folderOf(identity));
      const localOnly = staysLocal(project);
      const redact = project && (await view.kit.redactorWith(project.configs.map(({ config }) => config.redaction)));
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
): Promise<Widen> {
  const profiles = [profile, ...inheritedBy(profile, config)];
  const reaches = profiles.map((profile) => ({ profile, corpus: LIVE_ITEMS, scopes, markDamaged }));
  return prepareWidening(ledger, embedder, query, reaches);
}

/**
 * Ranks the matches with the embedder's and the reranker's signals. Returns them best first, with scores from 0 to 1.
 */
export async function rankedByMeaning(
  models: SemanticModels,
  query: string,
  recalled: readonly Recalled[],
): Promise<Recalled[]> {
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
