// Each function returns the time from which its job has something to do if the profile stays as it is, or Infinity for never.

import { type Config, DAY, localDateOf, periodEndOf } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { zoneOf } from '../../sessions/index.ts';
import { startOf } from '../model.ts';
import { planSummaries } from './summaries.ts';
import { liveStates } from './tidying.ts';

const NEVER = Number.POSITIVE_INFINITY;

const earliest = (times: readonly number[]): number => times.reduce((a, b) => Math.min(a, b), NEVER);

export const nextCompaction = async (view: View): Promise<number> =>
  earliest((await liveStates(view, 'working')).map(({ state }) => state.expiresAt ?? NEVER));

/**
 * Returns when the summary job next has work: when an episode's day ends, or when a summary goes stale because one of
 * its episodes expires.
 */
export async function nextSummary(view: View): Promise<number> {
  if ((await planSummaries(view)).edits.length > 0) return view.now;
  const zone = await zoneOf(view);
  const times = (await liveStates(view, 'episodic')).flatMap(({ state }) => [
    startOf(state) > view.now - 2 * DAY ? periodEndOf(localDateOf(startOf(state), zone), zone) : NEVER,
    state.expiresAt ?? NEVER,
  ]);
  return earliest(times.filter((time) => time > view.now));
}

export async function nextDecay(view: View, { memory: { retireBelow, halfLifeDays } }: Config): Promise<number> {
  if (retireBelow === undefined) return NEVER;
  const fading = (await liveStates(view, 'archival')).filter(({ state }) => !state.pinned);
  return earliest(fading.map(({ state }) => state.updatedAt)) - Math.log2(retireBelow) * halfLifeDays * DAY + 1;
}
