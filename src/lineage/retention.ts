import { type Config, DAY } from '../base/index.ts';
import { oldestPacketTime } from '../context/index.ts';
import { storedAttachments, type View } from '../ledger/index.ts';
import { storedTargets } from '../memory/index.ts';
import { storedSessions } from '../sessions/index.ts';
import type { ErasureScope } from './erase.ts';
import type { ErasureSelector } from './erasure-plan.ts';

/** Returns the scope of everything that is older than its retention period. */
export function pastRetention(
  { now }: View,
  { retention: { sessionDays, packetDays, itemDays } }: Config,
): ErasureScope {
  const isOlder = (time: number | undefined, days: number | undefined) =>
    time !== undefined && days !== undefined && time <= now - days * DAY;
  const select: ErasureSelector = {
    session: (_, updatedAt) => isOlder(updatedAt, sessionDays),
    packet: ({ createdAt }) => isOlder(createdAt, packetDays),
    run: ({ createdAt }) => isOlder(createdAt, packetDays),
    target: ({ fadingSince }) => isOlder(fadingSince, itemDays),
  };
  return { subject: 'retention', select };
}

/** Returns the next time at which something passes its retention period, or Infinity if nothing ever will. */
export async function nextPastRetention(
  view: View,
  { retention: { sessionDays, packetDays, itemDays } }: Config,
): Promise<number> {
  const earliestExpiry = async (days: number | undefined, times: () => Promise<(number | undefined)[]>) =>
    (days === undefined ? [] : await times()).reduce(
      (first: number, time) => (time === undefined ? first : Math.min(first, time + (days ?? 0) * DAY)),
      Number.POSITIVE_INFINITY,
    );
  return Math.min(
    await earliestExpiry(sessionDays, async () => (await storedSessions(view)).map(({ updated_at }) => updated_at)),
    await earliestExpiry(packetDays, async () => [
      await oldestPacketTime(view),
      ...(await storedAttachments(view)).map(({ createdAt }) => createdAt),
    ]),
    await earliestExpiry(itemDays, async () => (await storedTargets(view)).map(({ fadingSince }) => fadingSince)),
  );
}
