import { type Caller, HOUR, isRecord, lowestTrust, type ReadRecorder, type Trust } from '../base/index.ts';
import type { Journal, Ledger, View } from '../ledger/index.ts';
import { referencesHeld } from './references.ts';

export interface ServedPackets {
  /** Returns the lowest trust among the served packets and the actor's other reads, or `owner` if there are none. */
  trust(): Promise<Trust>;
  /** Returns the lowest trust among the served packets alone. */
  packetTrust(): Promise<Trust>;
  /** Returns the ids of the latest served packets, newest first. */
  latest(count: number): Promise<string[]>;
  /** Returns the references that at least one served packet has. */
  holding(references: readonly string[]): Promise<Set<string>>;
}

/**
 * Queries the packets that may have influenced an actor: those of its session or, if it has no session, those of the
 * last hour.
 */
export function servedPackets(view: View, { actor, sessionId }: Caller): ServedPackets {
  const { db, profile, now } = view;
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
    holding: (references) => referencesHeld(view, references, served.select('packets.seq')),
  };
}

/** Records that an agent has seen external text, so that what it writes next counts as external. */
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

/**
 * Records an exposure when an operation shows an agent external text. Otherwise an agent could read such text through a
 * search and stay trusted.
 */
export const exposureRecorder =
  (ledger: Ledger): ReadRecorder =>
  async (caller, operation, result) => {
    if (caller.role === 'agent' && holdsExternal(result))
      await ledger.write(caller, (journal) => recordExposure(journal, operation));
  };

export function holdsExternal(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(holdsExternal);
  return isRecord(value) && (value.trust === 'external' || Object.values(value).some(holdsExternal));
}

/**
 * Returns the trust of the caller's write. An owner's write is always `owner`. Any other is at most `agent`, and no
 * higher than what its author was shown.
 */
export async function trustOfAuthor(journal: Journal): Promise<Trust> {
  const { caller } = journal;
  if (caller.role !== 'agent') return caller.role === 'owner' ? 'owner' : 'agent';
  return lowestTrust(['agent', await servedPackets(journal, caller).trust()]);
}
