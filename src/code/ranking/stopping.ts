import { largest, sum } from '../../base/index.ts';
import type { Exclusion } from '../../context/index.ts';
import type { Claim } from '../claims.ts';
import type { Lead } from './leads.ts';

/** How much of what a search found the task wants. */
export type Appetite =
  /** A change or a bug report wants every place that has a fair chance. */
  | 'change'
  /** A question of how or what wants its answer and the code around it. */
  | 'question'
  /** A question of where, which or why wants only its answer. So does a remark on code that the task names. */
  | 'lookup'
  /** The project does not seem to have what is asked for, so only a few close matches are worth showing. */
  | 'miss'
  /** The task asked for the whole budget to be used. */
  | 'fill';

/** A lead's worth is its chance divided by its size in units of this many tokens, to this power. */
const USUAL_TOKENS = 200;
const SIZE_EXPONENT = 0.9;
const FRAME_TOKENS = 20;
const CHARACTERS_PER_TOKEN = 4;

/** The least worth that gets in at the usual budget. A larger budget lowers it, since tokens are then cheaper. */
const LEAST_WORTH = 0.0015;
const USUAL_BUDGET = 8000;
/** For a question, a lead must also be worth this share of the best one. */
const LEAST_SHARE_OF_BEST = 0.08;
/** Where many places match about equally well, more of them would not answer a question better. */
const SHARE_OF_BUDGET = { question: 0.7, lookup: 0.3 };
const TOKENS_OF_A_MISS = 600;

/** Decides where relevance ends. The claims' scores and priorities are at most `ceiling`. */
export function stopAtRelevance(
  leads: readonly Lead[],
  { appetite, maxTokens, ceiling }: { appetite: Appetite; maxTokens: number; ceiling: number },
): { claims: Claim[]; excluded: Exclusion[] } {
  const valued = leads
    .map((lead) => {
      const tokens = estimateTokens(lead);
      return { lead, tokens, worth: lead.chance / (tokens / USUAL_TOKENS) ** SIZE_EXPONENT };
    })
    .sort((a, b) => b.worth - a.worth);
  const bestWorth = largest(valued, ({ worth }) => worth);
  const bestChance = largest(leads, ({ chance, match }) => (match === 'none' || match === 'linked' ? 0 : chance));
  const bestRelevance = largest(leads, relevanceOf);
  const leastWorth = LEAST_WORTH * Math.min(1, USUAL_BUDGET / maxTokens);

  const claims: Claim[] = [];
  const excluded: Exclusion[] = [];
  let spent = 0;
  for (const { lead, tokens, worth } of valued) {
    const { chance, fileChance: _, match, ...claim } = lead;
    const isNearBest = chance >= bestChance * LEAST_SHARE_OF_BEST * Math.sqrt(tokens / USUAL_TOKENS);
    const isAnswer = match === 'linked' ? worth >= leastWorth * 20 : match !== 'none' && isNearBest;
    const hasRoom = (share: number): boolean =>
      chance === bestChance || spent + tokens <= share * Math.max(maxTokens, USUAL_BUDGET);
    const isRelevant = {
      fill: true,
      change: worth >= leastWorth || chance === bestChance,
      question: isAnswer && hasRoom(SHARE_OF_BUDGET.question),
      lookup: isAnswer && hasRoom(SHARE_OF_BUDGET.lookup),
      miss: match === 'linked' || (match === 'strong' && spent + tokens <= TOKENS_OF_A_MISS),
    }[appetite];
    // Chances span many powers of ten. The root spreads them from 0 to 1 without changing their order.
    const score = ceiling * (relevanceOf(lead) / bestRelevance) ** (1 / 4);
    if (isRelevant) {
      claims.push({ ...claim, score, priority: (ceiling * worth) / bestWorth });
      spent += tokens;
    } else {
      const place = { path: claim.file.path, startLine: claim.start, endLine: claim.end };
      excluded.push({ kind: 'code', ...place, score: Math.round(score * 10_000) / 10_000, ...LOW_RELEVANCE });
    }
  }
  return { claims, excluded };
}

export const LOW_RELEVANCE = {
  reason: 'low_relevance',
  detail: 'it matches too weakly to be worth its tokens; `fill` lets in weak matches',
};

/** The file counts twice, so that the likeliest file is listed first even where its chance is spread over many chunks. */
const relevanceOf = ({ chance, fileChance }: Lead): number => chance * fileChance;

/** Counting every lead's tokens exactly would take longer than finding them. */
const estimateTokens = ({ file, start, end }: Lead): number =>
  FRAME_TOKENS + sum(file.lines.slice(start - 1, end), (line) => line.trim().length + 3) / CHARACTERS_PER_TOKEN;
