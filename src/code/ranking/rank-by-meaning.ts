import { sum } from '../../base/index.ts';
import type { Redactor } from '../../redact/index.ts';
import { closenessAmong, type Embedder, rerankBest, type SemanticModels, totalOf } from '../../search/index.ts';
import type { Claim } from '../claims.ts';
import { plainName, plainQuestion, plainText } from './plain-words.ts';

const EMBEDDING_WEIGHT = 1.2;
const RERANKER_WEIGHT = 0.1;
// The models read only the best chunks, so their work does not grow with the repository.
const EMBEDDED_CHUNKS = 120;
const RERANKED_CHARACTERS = 20_000;

/** Takes and gives claims whose scores are log-odds. */
export async function rankByMeaning(
  models: SemanticModels,
  summary: string,
  claims: readonly Claim[],
  redact: Redactor,
): Promise<Claim[]> {
  if (claims.length === 0) return [];
  const query = plainQuestion(summary, redact);
  const ranked = claims.toSorted((a, b) => b.score - a.score);
  const names = ranked.slice(0, EMBEDDED_CHUNKS).map((claim) => plainName(claim, redact));
  const closeness = await closenessTo(models.embedder, query, names);
  // Measured from the mean, so that being embedded is in itself neither a gain nor a loss.
  const mean = sum(closeness, Number) / closeness.length;
  const fused = ranked.map((claim, at) => {
    const own = closeness[at];
    const embedded = own === undefined ? {} : { embedding: EMBEDDING_WEIGHT * (own - mean) };
    return { ...claim, parts: { lexical: claim.score, ...embedded } };
  });
  const reranked = await rerankBest(models, fused, {
    query,
    textOf: (claim) => plainText(claim, redact),
    characters: RERANKED_CHARACTERS,
    weight: RERANKER_WEIGHT,
  });
  return reranked.map((claim) => ({ ...claim, score: totalOf(claim.parts) }));
}

/** Names are short enough to embed for each task, so no vector of code is stored. */
async function closenessTo(embedder: Embedder, query: string, names: readonly string[]): Promise<number[]> {
  // An endpoint may refuse an empty text.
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
