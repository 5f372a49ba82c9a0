import { sum } from '../base/index.ts';
import { type ScoreParts, type SemanticModels, totalOf } from './semantic.ts';

interface Reranking<Item> {
  query: string;
  textOf(item: Item): string;
  /** The reranker reads the best items until their texts add up to this many characters. */
  characters: number;
  /** The weight of the reranker's log-odds against the other signals. */
  weight: number;
}

/** Adds the reranker's score to the best items, and returns all items, best first. */
export async function rerankBest<Item extends { parts: ScoreParts }>(
  { rerank }: SemanticModels,
  items: readonly Item[],
  { query, textOf, characters, weight }: Reranking<Item>,
): Promise<Item[]> {
  const bestFirst = (a: Item, b: Item) => totalOf(b.parts) - totalOf(a.parts);
  const ranked = items.toSorted(bestFirst);
  if (!rerank) return ranked;
  const texts: string[] = [];
  let read = 0;
  for (const item of ranked) {
    if (read >= characters) break;
    const text = textOf(item);
    texts.push(text);
    read += text.length;
  }
  const scores = await rerank(query, texts);
  // Scores are taken relative to their mean, so that being reranked is in itself neither a gain nor a loss.
  const mean = sum(scores, Number) / scores.length;
  return ranked
    .map((item, at) => {
      const score = scores[at];
      return score === undefined ? item : { ...item, parts: { ...item.parts, reranker: weight * (score - mean) } };
    })
    .sort(bestFirst);
}
