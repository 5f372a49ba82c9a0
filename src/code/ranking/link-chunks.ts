import { increment, largest } from '../../base/index.ts';
import { byVocabulary, eachCodeWord } from '../outline/chunks.ts';
import type { MeasuredChunk, OpenedFile } from './measure-chunks.ts';
import { softmax } from './model.ts';

const SEED_CHUNKS = 8;

/**
 * Sets `usedByBest` and `usesBest` on each chunk, from the names that it shares with the best matches. Resolving the
 * names through the graph would take too long here.
 */
export function linkToBest(byFile: readonly MeasuredChunk[][], files: readonly OpenedFile[]): void {
  const all = byFile.flat();
  const [bestText, bestExact] = [largest(all, (one) => one.text) || 1, largest(all, (one) => one.name.exact) || 1];
  const seeds = byFile
    .flatMap((chunks, at) =>
      chunks.map((one) => {
        const strength = (4 * one.text) / bestText + (2 * one.name.exact) / bestExact;
        return { one, logOdds: strength + 0.5 * (files[at]?.logOdds ?? 0) };
      }),
    )
    .filter(({ one }) => one.chunk.codeLines > 0)
    .sort((a, b) => b.logOdds - a.logOdds)
    .slice(0, SEED_CHUNKS);
  const weights = softmax(seeds.map(({ logOdds }) => logOdds));
  const definitions = new Map<string, number>();
  for (const { chunk } of all) for (const { name } of chunk.symbols) increment(definitions, name);

  const [mentioned, defined] = [new Map<string, number>(), new Map<string, number>()];
  for (const [at, { one }] of seeds.entries()) {
    const own = new Set(one.chunk.symbols.map(({ name }) => name));
    // A name with many definitions, such as `new`, is a weak link.
    const weightOf = (name: string): number => (weights[at] ?? 0) / Math.sqrt(definitions.get(name) ?? 1);
    for (const name of own) increment(defined, name, weightOf(name));
    const words = new Set<string>();
    eachCodeWord(one.chunk, (wordId) => words.add(one.chunk.words.vocabulary[wordId] ?? ''));
    for (const word of words) {
      if (definitions.has(word) && !own.has(word)) increment(mentioned, word, weightOf(word));
    }
  }
  const weightsOf = byVocabulary((word) => defined.get(word) ?? 0);
  for (const one of all) {
    const { symbols, words } = one.chunk;
    const weights = weightsOf(words);
    one.usedByBest = largest(symbols, ({ name }) => mentioned.get(name) ?? 0);
    eachCodeWord(one.chunk, (wordId) => {
      const weight = weights[wordId] ?? 0;
      if (weight > one.usesBest && !symbols.some(({ name }) => name === words.vocabulary[wordId]))
        one.usesBest = weight;
    });
  }
}
