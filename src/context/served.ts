import { type Caller, HOUR, isRecord, lowestTrust, sha256, type Trust, type Witness } from '../base/index.ts';
import type { Journal, Ledger, ProfileKit, View } from '../ledger/index.ts';
import { selectIn } from '../store/index.ts';

export const referenceHash = (kit: ProfileKit, reference: string): number => kit.hashTerm(`\0${reference}`);

/** Refers to a message by its text, for one that a client has sent and that has no id yet. */
export const textReference = (text: string): string => `text:${sha256(text)}`;

export interface ServedPackets {
  /** The lowest trust among them and other reads, or `owner` for none. */
  trust(): Promise<Trust>;
  /** The same among the packets alone. */
  packetTrust(): Promise<Trust>;
  /** Their ids, newest first. */
  latest(count: number): Promise<string[]>;
  /** Those of the references that one of them has. */
  holding(references: readonly string[]): Promise<Set<string>>;
}

/** What an actor may have been influenced by: the packets of its session or, if it has none, of the last hour. */
export function servedPackets({ db, profile, kit, now }: View, { actor, sessionId }: Caller): ServedPackets {
  const own = db.selectFrom('packets').where('packets.profile', '=', profile).where('actor', '=', actor);
  const served = sessionId ? own.where('session_id', '=', sessionId) : own.where('created_at', '>', now - HOUR);
  const packetTrust = async () =>
    lowestTrust((await served.select('trust').distinct().execute()).map(({ trust }) => trust));
  return {
    packetTrust,
    async trust() {
      const all = db.selectFrom('exposures').select('seq').where('profile', '=', profile).where('actor', '=', actor);
      const exposures = sessionId ? all.where('session_id', '=', sessionId) : all.where('created_at', '>', now - HOUR);
      const [exposure, trust] = await Promise.all([exposures.limit(1).executeTakeFirst(), packetTrust()]);
      return exposure ? 'external' : trust;
    },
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

/** Notes that an agent has seen external text, so that what it writes next counts as external. */
export async function recordExposure(
  journal: Journal,
  subject: string,
  sessionId = journal.caller.sessionId,
): Promise<void> {
  const { profile, caller, now } = journal;
  const seq = journal.append({ type: 'trust.lowered', subject });
  await journal.rows.insert('exposures', [
    { profile, seq, actor: caller.actor, session_id: sessionId, created_at: now },
  ]);
}

/** Without it, a search would be a way to read external text and stay trusted. */
export const exposureWitness =
  (ledger: Ledger): Witness =>
  async (caller, operation, result) => {
    if (caller.role === 'agent' && holdsExternal(result))
      await ledger.write(caller, (journal) => recordExposure(journal, operation));
  };

export function holdsExternal(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(holdsExternal);
  return isRecord(value) && (value.trust === 'external' || Object.values(value).some(holdsExternal));
}

/** An owner's write inherits nothing. Any other is at best an agent's, and no better than what its author was shown. */
export async function trustOfAuthor(journal: Journal): Promise<Trust> {
  const { caller } = journal;
  if (caller.role !== 'agent') return caller.role === 'owner' ? 'owner' : 'agent';
  return lowestTrust(['agent', await servedPackets(journal, caller).trust()]);
}
