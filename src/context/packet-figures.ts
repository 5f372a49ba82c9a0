import type { TimeRange } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { createdIn, DAY_COLUMN, ROW_COUNT, sumOf } from '../store/index.ts';

interface PacketFigures {
  /** A day has one row for its packets and one for its calls. */
  days: ({ day: number } & (
    | Record<'packets' | 'tokens' | 'redactions', number>
    | Record<'wouldMask' | 'withheld' | 'wouldWithhold', number>
  ))[];
  /** The number of observed calls of each task type. */
  observed: { taskType: string; calls: number }[];
  /** The ids of the latest packets, and of the latest ones that had something withheld. */
  latest: string[];
  latestWithholding: string[];
}

const withheldIf = (observed: 0 | 1) => sumOf(`case when observed = ${observed} then withheld else 0 end`);

/** Adds up the packets and calls of a period. The two lists of ids hold at most `maxListed` each. */
export async function packetFiguresOf(
  { db, profile }: View,
  period: TimeRange,
  maxListed: number,
): Promise<PacketFigures> {
  const packets = db.selectFrom('packets').where(createdIn(profile, period));
  const calls = db.selectFrom('model_calls').where(createdIn(profile, period));
  const latest = packets.select('id').where('hash', 'is not', null).orderBy('seq', 'desc').limit(maxListed);
  const idsOf = async (query: typeof latest) => (await query.execute()).map(({ id }) => id);
  return {
    days: [
      ...(await calls
        .select([DAY_COLUMN, sumOf('would_mask').as('wouldMask')])
        .select([withheldIf(0).as('withheld'), withheldIf(1).as('wouldWithhold')])
        .groupBy('day')
        .execute()),
      ...(await packets
        .select([DAY_COLUMN, ROW_COUNT.as('packets'), sumOf('tokens').as('tokens')])
        .select(sumOf('redactions').as('redactions'))
        .groupBy('day')
        .execute()),
    ],
    observed: await calls
      .select(['task_type as taskType', ROW_COUNT.as('calls')])
      .where('observed', '=', 1)
      .groupBy('task_type')
      .execute(),
    latest: await idsOf(latest),
    latestWithholding: await idsOf(latest.where('id', 'in', calls.select('packet_id').where('withheld', '>', 0))),
  };
}
