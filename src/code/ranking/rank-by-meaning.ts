import type { Redactor } from '../../redact/index.ts';
import { rerankBest, type SemanticModels, totalOf } from '../../search/index.ts';
import type { Claim } from '../claims.ts';

const RERANKER_WEIGHT = 0.2;
/** The models read only the best chunks, so their work does not grow with the repository. */
const RERANKED_CHARACTERS = 56_000;
const MOST_SYMBOLS = 4;

/** Takes and gives claims whose scores are log-odds. */
export async function rankByMeaning(
  models: SemanticModels,
  query: string,
  claims: readonly Claim[],
  redact: Redactor,
): Promise<Claim[]> {
  const textOf = ({ file, symbols, start, end }: Claim): string => {
    const title = [file.path.split('/').slice(-2).join('/'), ...symbols.slice(0, MOST_SYMBOLS)].join(' ');
    return [title, ...file.maskedLines(redact).slice(start - 1, end)].join('\n');
  };
  const lexical = claims.map((claim) => ({ ...claim, parts: { lexical: claim.score } }));
  const reranked = await rerankBest(models, lexical, {
    query,
    textOf,
    characters: RERANKED_CHARACTERS,
    weight: RERANKER_WEIGHT,
  });
  return reranked.map((claim) => ({ ...claim, score: totalOf(claim.parts) }));
}
