import { largest, sum } from '../../base/index.ts';
import type { Exclusion } from '../../context/index.ts';
import type { Claim } from '../claims.ts';
import type { Lead } from './leads.ts';

/** Decides how many of a search's results go into the packet. */
export type SelectionMode =
  /** A change or a bug report gets every place that is reasonably likely. */
  | 'change'
  /** A how or what question gets its answer and the code around it. */
  | 'question'
  /** A where, which or why question gets only its answer. So does a remark on code that the task names. */
  | 'lookup'
  /** The project does not seem to have what is asked for, so only a few close matches are worth showing. */
  | 'miss'
  /** The task asked for the whole budget to be used. */
  | 'fill';

/** A lead's worth is `chance / (tokens / USUAL_TOKENS) ** SIZE_EXPONENT`. */
const USUAL_TOKENS = 200;
const SIZE_EXPONENT = 0.9;
const FRAME_TOKENS = 20;
const CHARACTERS_PER_TOKEN = 4;

/** The minimum worth of a lead at the usual budget. A larger budget lowers it, since tokens are then cheaper. */
const MIN_WORTH = 0.0015;
const USUAL_BUDGET = 8000;
/** To answer a question, a lead must also reach this share of the best lead's probability. */
const MIN_SHARE_OF_BEST = 0.08;
/** The share of the budget that a question may use. When many places match equally well, more of them do not help. */
const SHARE_OF_BUDGET = { question: 0.7, lookup: 0.3 };
const MAX_TOKENS_FOR_MISS = 600;

/**
 * Turns the leads that are worth their tokens into claims, and excludes the rest. No score or priority exceeds
 * `ceiling`.
 */
export function stopAtRelevance(
  leads: readonly Lead[],
  { mode, maxTokens, ceiling }: { mode: SelectionMode; maxTokens: number; ceiling: number },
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
  const minWorth = MIN_WORTH * Math.min(1, USUAL_BUDGET / maxTokens);

  const claims: Claim[] = [];
  const excluded: Exclusion[] = [];
  let spent = 0;
  for (const { lead, tokens, worth } of valued) {
    const { chance, fileChance: _, match, ...claim } = lead;
    const isNearBest = chance >= bestChance * MIN_SHARE_OF_BEST * Math.sqrt(tokens / USUAL_TOKENS);
    const isAnswer = match === 'linked' ? worth >= minWorth * 20 : match !== 'none' && isNearBest;
    const hasRoom = (share: number): boolean =>
      chance === bestChance || spent + tokens <= share * Math.max(maxTokens, USUAL_BUDGET);
    const isRelevant = {
      fill: true,
      change: worth >= minWorth || chance === bestChance,
      question: isAnswer && hasRoom(SHARE_OF_BUDGET.question),
      lookup: isAnswer && hasRoom(SHARE_OF_BUDGET.lookup),
      miss: match === 'linked' || (match === 'strong' && spent + tokens <= MAX_TOKENS_FOR_MISS),
    }[mode];
    // Probabilities span many powers of ten. The fourth root spreads them from 0 to 1 without changing their order.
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

/** Counts the file's probability twice, so that the likeliest file is listed first even if it has many chunks. */
const relevanceOf = ({ chance, fileChance }: Lead): number => chance * fileChance;

/** Estimates a lead's tokens, because counting them exactly for every lead would take longer than the search. */
const estimateTokens = ({ file, start, end }: Lead): number =>
  FRAME_TOKENS + sum(file.lines.slice(start - 1, end), (line) => line.trim().length + 3) / CHARACTERS_PER_TOKEN;
