// Writers exclude each other with advisory locks. A profile's writer holds the profile's lock, and a shared lock on the
// store. A writer of the whole store holds the store's lock alone.
import { sha256 } from '../base/index.ts';
import type { Pipeline } from './postgres-pipeline.ts';

/**
 * Builds SQL that sets a timeout for one transaction, which also works behind PgBouncer. A timeout that the operator
 * has set is left alone.
 */
const limit = (name: string, value: string): string =>
  `case when current_setting('${name}') = '0' then set_config('${name}', '${value}', true) end`;

/**
 * Builds SQL that sets a transaction's timeouts. A process that freezes in a transaction would keep its locks for ever,
 * so the server ends it once it has sent or read nothing for `silence`. Writers wait longer than that for a lock, so
 * they outlast a frozen replica.
 */
const limits = (silence: string): string =>
  `select ${limit('lock_timeout', '60s')}, ${limit('idle_in_transaction_session_timeout', silence)}, ${limit('tcp_user_timeout', silence)}`;

const WRITE_LIMITS = limits('30s');
/**
 * Longer timeouts for writes to the whole store, because migrations and copies may compute for a long time between two
 * statements.
 */
const WHOLE_STORE_LIMITS = limits('10min');

const lockOf = (name: string): number => Number.parseInt(sha256(`docket:${name}`).slice(0, 13), 16);
const lockOfProfile = (profile: string): number => lockOf(`profile:${profile}`);

/**
 * SQL that mixes the current schema into an advisory lock's id. Such locks belong to the whole database, so stores in
 * different schemas would otherwise wait for each other.
 */
const IN_SCHEMA = '# hashtext(current_schema())::bigint';
const STORE_LOCK = `${lockOf('store')} ${IN_SCHEMA}`;

const LOCK_STORE = `${WHOLE_STORE_LIMITS}; select pg_advisory_xact_lock(${STORE_LOCK})`;
const LOCK_PROFILE = `select pg_advisory_xact_lock_shared(${STORE_LOCK}), pg_advisory_xact_lock($1::bigint ${IN_SCHEMA})`;
const TRY_PROFILES = `${WRITE_LIMITS}, case when pg_try_advisory_xact_lock_shared(${STORE_LOCK}) then to_json(array(
  select id from unnest($1::bigint[]) as id where pg_try_advisory_xact_lock(id ${IN_SCHEMA}))) end as taken`;
const READ_LOCK_TIMEOUT = `select (extract(epoch from current_setting('lock_timeout')::interval) * 1000)::bigint as patience`;

export const lockStore = (pipeline: Pipeline): Promise<unknown> => pipeline.send(LOCK_STORE);

/** Waits for a profile's lock. Call it after `tryLocks`, which sets the timeouts. */
export const waitForLock = (pipeline: Pipeline, profile: string): Promise<unknown> =>
  pipeline.send(LOCK_PROFILE, [lockOfProfile(profile)]);

/**
 * Sets the transaction's timeouts, and takes each profile's lock if it is free. Returns, for each profile, whether this
 * transaction now holds its lock.
 */
export async function tryLocks(pipeline: Pipeline, profiles: readonly string[]): Promise<boolean[]> {
  const locks = profiles.map(lockOfProfile);
  const [row] = (await pipeline.send<{ taken: number[] | null }>(TRY_PROFILES, [`{${locks}}`])).rows;
  return locks.map((lock) => row?.taken?.includes(lock) === true);
}

/** Returns how many milliseconds the transaction may wait for a lock. */
export async function lockTimeoutOf(pipeline: Pipeline): Promise<number> {
  const [row] = (await pipeline.send<{ patience: number }>(READ_LOCK_TIMEOUT)).rows;
  return row?.patience ?? 0;
}
