import { sum } from '../../base/index.ts';
import type { Redactor } from '../../redact/index.ts';
import { closenessAmong, type Embedder, rerankBest, type SemanticModels, totalOf } from '../../search/index.ts';
import type { Lead } from './leads.ts';
import { softmax } from './model.ts';
import { plainName, plainQuestion, plainText } from './plain-words.ts';

const EMBEDDING_WEIGHT = 1.2;
const RERANKER_WEIGHT = 0.1;
// The models read only the best chunks, so their work does not grow with the repository.
const EMBEDDED_CHUNKS = 120;
const RERANKED_CHARACTERS = 20_000;

/** Reranks leads by adding the embedder's and the reranker's scores to their log-odds. */
export async function rankByMeaning(
  models: SemanticModels,
  summary: string,
  leads: readonly Lead[],
  redact: Redactor,
): Promise<Lead[]> {
  if (leads.length === 0) return [];
  const query = plainQuestion(summary, redact);
  const ranked = leads.toSorted((a, b) => b.chance - a.chance);
  const names = ranked.slice(0, EMBEDDED_CHUNKS).map((lead) => plainName(lead, redact));
  const closeness = await closenessTo(models.embedder, query, names);
  // Closeness is measured from the mean, so that being embedded is in itself neither a gain nor a loss.
  const mean = sum(closeness, Number) / closeness.length;
  const fused = ranked.map((lead, at) => {
    const own = closeness[at];
    const embedded = own === undefined ? {} : { embedding: EMBEDDING_WEIGHT * (own - mean) };
    return { ...lead, parts: { lexical: Math.log(lead.chance), ...embedded } };
  });
  const reranked = await rerankBest(models, fused, {
    query,
    textOf: (lead) => plainText(lead, redact),
    characters: RERANKED_CHARACTERS,
    weight: RERANKER_WEIGHT,
  });
  const chances = softmax(reranked.map(({ parts }) => totalOf(parts)));
  return reranked.map((lead, at) => ({ ...lead, chance: chances[at] ?? 0 }));
}

/**
 * Scores each name's similarity to the query. Names are short enough to embed for each task, so no vectors are stored.
 */
async function closenessTo(embedder: Embedder, query: string, names: readonly string[]): Promise<number[]> {
  // Empty names are dropped, because an endpoint may refuse an empty text.
  const distinct = [...new Set(names)].filter(Boolean);
  const [asked] = await embedder.embed([query], 'query');
  const vectors = await embedder.embed(distinct, 'passage');
  const similarities = new Map(
    vectors.map((vector, at) => [
      distinct[at],
      { similarity: vector.reduce((total, value, axis) => total + value * (asked?.[axis] ?? 0), 0) },
    ]),
  );
  const closeness = closenessAmong([...similarities.values()]);
  return names.map((name) => closeness(similarities.get(name)));
}
