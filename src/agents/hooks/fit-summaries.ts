import { o200k, sum } from '../../base/index.ts';
import { type SessionSummary, summaryLines } from '../../sessions/index.ts';

type Cut = (summary: SessionSummary) => Partial<SessionSummary>;

const keepDecisions =
  (limit: number): Cut =>
  ({ decided, decidedByUser }) => {
    const kept = [
      ...decided.filter((line) => !decidedByUser.includes(line)),
      ...decided.filter((line) => decidedByUser.includes(line)),
    ].slice(-limit);
    return { decided: decided.filter((line) => kept.includes(line)) };
  };

/** The ways to shorten a summary, in order. The least useful lines are cut first, and the user's own decisions last. */
const CUTS: Cut[] = [
  ({ changed }) => ({ changed: changed.slice(0, 8) }),
  () => ({ outcome: null }),
  ({ asked }) => ({ asked: asked.slice(0, 1) }),
  ({ open, changed }) => ({ open: open.slice(0, 2), changed: changed.slice(0, 3) }),
  (summary) => keepDecisions(Math.max(1, summary.decidedByUser.length))(summary),
  keepDecisions(3),
  ({ open }) => ({ open: open.slice(0, 1) }),
  keepDecisions(1),
];

/**
 * Shortens summaries, given newest first, until they fit in `maxTokens` together. Each cut is applied to the oldest
 * first.
 */
export function fitSummaries(summaries: readonly SessionSummary[], maxTokens: number): SessionSummary[] {
  const tokensOf = (summary: SessionSummary) => o200k.count(summaryLines(summary).join('\n'));
  const fitted = summaries.map((summary) => ({ ...summary }));
  let excess = sum(fitted, tokensOf) - maxTokens;
  for (const cut of CUTS) {
    for (const summary of fitted.toReversed()) {
      if (excess <= 0) return fitted;
      excess -= tokensOf(summary);
      excess += tokensOf(Object.assign(summary, cut(summary)));
    }
  }
  return fitted;
}
