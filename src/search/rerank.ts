import { sum } from '../base/index.ts';
import { type ScoreParts, type SemanticModels, totalOf } from './semantic.ts';

interface Reranking<Item> {
  query: string;
  textOf(item: Item): string;
  /** How far down to go: the texts are read until they add up to this. */
  characters: number;
  /** Of the reranker's log-odds beside the other signals. */
  weight: number;
}

/** Adds the reranker's part to the best items, and gives all of them best first. */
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
  // Measured from the mean, so that being read is in itself neither a gain nor a loss.
  const mean = sum(scores, Number) / scores.length;
  return ranked
    .map((item, at) => {
      const score = scores[at];
      return score === undefined ? item : { ...item, parts: { ...item.parts, reranker: weight * (score - mean) } };
    })
    .sort(bestFirst);
}
