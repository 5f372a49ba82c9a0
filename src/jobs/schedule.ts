// The table `job_schedule` records when each profile next has work. It lets a round of the scheduler read only the
// profiles that have changed or are due.
import { type Config, canonicalJson, MINUTE, sha256 } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';

/**
 * The minimum time between two plans for one profile. Planning reads the profile's memory, which is too costly to do
 * after every write.
 */
export const REPLAN_AFTER = 15 * MINUTE;

/** Returns a hash of the settings that decide when a job has work. When it changes, every profile is planned again. */
const settingsHashOf = ({ features, memory, retention, timeZone, webhook }: Config): string =>
  sha256(canonicalJson({ features, memory, retention, timeZone, checkpoints: webhook?.checkpointHours })).slice(0, 16);

/** Returns the profiles that are due, and those that were written to at or after `since` and have an outdated plan. */
export function profilesToVisit({ store, clock }: Ledger, config: Config, since: number): Promise<string[]> {
  const now = Math.floor(clock());
  return store.read(async (db) => {
    const changed = db
      .selectFrom('ledger_heads as head')
      .leftJoin('job_schedule as plan', 'plan.profile', 'head.profile')
      .select('head.profile')
      .where('head.signed_at', '>=', Math.floor(since))
      .where((row) =>
        row.or([
          row('plan.profile', 'is', null),
          row('plan.settings', '!=', settingsHashOf(config)),
          row('plan.seen_size', '!=', row.ref('head.size')).and('plan.planned_at', '<=', now - REPLAN_AFTER),
        ]),
      );
    const woken = db.selectFrom('job_schedule').select('profile').where('wake_at', '<=', now);
    const rows = [...(await changed.execute()), ...(await woken.execute())];
    return [...new Set(rows.map(({ profile }) => profile))];
  });
}

export async function ledgerSizeOf({ store }: Ledger, profile: string): Promise<number> {
  const head = await store.query((db) =>
    db.selectFrom('ledger_heads').select('size').where('profile', '=', profile).executeTakeFirst(),
  );
  return head?.size ?? 0;
}

/**
 * Stores when a profile next has work. `size` is the ledger's size, and must be read before planning so that a write
 * during planning counts as a change.
 */
export async function savePlan(
  { store, clock }: Ledger,
  config: Config,
  profile: string,
  size: number,
  wakeAt: number,
) {
  const plan = {
    seen_size: size,
    settings: settingsHashOf(config),
    planned_at: Math.floor(clock()),
    wake_at: wakeAt < Number.MAX_SAFE_INTEGER ? Math.ceil(wakeAt) : null,
  };
  await store.write(profile, (db) =>
    db
      .insertInto('job_schedule')
      .values({ profile, ...plan })
      .onConflict((conflict) => conflict.column('profile').doUpdateSet(plan))
      .execute(),
  );
}

/** Returns the profile whose name comes next after `last`. */
export async function profileAfter({ store }: Ledger, last: string): Promise<string | undefined> {
  const next = await store.query((db) =>
    db
      .selectFrom('ledger_heads')
      .select('profile')
      .where('profile', '>', last)
      .orderBy('profile')
      .limit(1)
      .executeTakeFirst(),
  );
  return next?.profile;
}
