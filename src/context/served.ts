import { type Caller, HOUR, lowestTrust, type Trust } from '../base/index.ts';
import type { ProfileKit, View } from '../ledger/index.ts';
import { selectIn } from '../store/index.ts';

export const referenceHash = (kit: ProfileKit, reference: string): number => kit.hashTerm(`\0${reference}`);

export interface ServedPackets {
  /** The lowest trust among them, or `owner` for none. */
  trust(): Promise<Trust>;
  /** Their ids, newest first. */
  latest(count: number): Promise<string[]>;
  /** Those of the references that one of them has. */
  holding(references: readonly string[]): Promise<Set<string>>;
}

/** What an actor may have been influenced by: the packets of its session or, if it has none, of the last hour. */
export function servedPackets({ db, profile, kit, now }: View, { actor, sessionId }: Caller): ServedPackets {
  const own = db.selectFrom('packets').where('packets.profile', '=', profile).where('actor', '=', actor);
  const served = sessionId ? own.where('session_id', '=', sessionId) : own.where('created_at', '>', now - HOUR);
  return {
    trust: async () => lowestTrust((await served.select('trust').distinct().execute()).map(({ trust }) => trust)),
    async latest(count) {
      const rows = await served
        .select('id')
        .orderBy('created_at', 'desc')
        .orderBy('seq', 'desc')
        .limit(count)
        .execute();
      return rows.map(({ id }) => id);
    },
    async holding(references) {
      const byHash = new Map(references.map((reference) => [referenceHash(kit, reference), reference]));
      const rows = await selectIn(byHash.keys(), (batch) =>
        db
          .selectFrom('packet_references')
          .select('target')
          .distinct()
          .where('profile', '=', profile)
          .where('target', 'in', batch)
          .where('seq', 'in', served.select('packets.seq'))
          .execute(),
      );
      return new Set(rows.flatMap(({ target }) => byHash.get(target) ?? []));
    },
  };
}
