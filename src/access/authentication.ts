import { timingSafeEqual } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Caller, DocketError, HOUR, hmac, Lru, newId, sha256, shortId } from '../base/index.ts';
import { DAMAGE_HINT, type Ledger, readDigests, type View, verifiedRows } from '../ledger/index.ts';
import { runCached } from '../store/index.ts';
import { callerOf, describeKey, type KeyRow } from './api-keys.ts';

export const SIGN_IN_LIFETIME = 12 * HOUR;

const CACHED_ROWS = 100_000;

/** A profile's API keys and sign-outs, cached together with the table digests that they were verified against. */
interface Credentials {
  digests: string;
  keys: Map<string, KeyRow>;
  signOuts: Set<string>;
}

type Lookup = [row: KeyRow | undefined, digests: string | undefined];

type RequestContext = Pick<Caller, 'requestId' | 'surface' | 'metadata'>;

const unauthorized = (why: string, details?: { keyId: string }) =>
  new DocketError('unauthorized', why, {
    hint: 'Send Authorization: Bearer KEY. `docket keys create` makes a key.',
    details,
  });

const isEqualInConstantTime = (a: string, b: string): boolean =>
  a.length === b.length && timingSafeEqual(Buffer.from(a), Buffer.from(b));

const idIn = (key: string): string => /^docket_([0-9a-f]{24})_/.exec(key)?.[1] ?? '';

/**
 * Finds an API key by its id. On a distributed store, a query by id alone goes to every shard, so the profile in which
 * the key was last found is tried first.
 */
async function findKey(db: View['db'], id: string, profile: string | undefined): Promise<KeyRow | undefined> {
  if (id === '') return undefined;
  const byId = () => db.selectFrom('api_keys').selectAll().where('id', '=', id);
  if (profile !== undefined) {
    const [row] = await runCached(db, 'api key of profile', [id, profile], () => byId().where('profile', '=', profile));
    if (row) return row;
  }
  const [row, other] = await runCached(db, 'api key', [id], byId);
  // A distributed store cannot enforce that a key id is unique across profiles.
  if (other)
    throw new DocketError('storage_error', `Several profiles have a key with the id ${id}`, { hint: DAMAGE_HINT });
  return row;
}

/** Finds the id and the profile of a whole key. Returns undefined for a text that does not have a key's form. */
export async function locateKey({ store }: Ledger, key: string): Promise<Pick<KeyRow, 'id' | 'profile'> | undefined> {
  const id = idIn(key);
  if (id === '') return undefined;
  const row = await store.query((db) => findKey(db, id, undefined));
  if (!row) throw new DocketError('not_found', `The store at ${store.dialect.location} has no key ${shortId(id)}`);
  return { id, profile: row.profile };
}

/**
 * Authenticates requests by API key or by sign-in ticket. Every request queries the store, so that a revocation takes
 * effect at once on every replica.
 */
export class Authenticator {
  readonly #ledger: Ledger;
  readonly #verified = new Lru<Credentials>(CACHED_ROWS);
  /** Caches each key's profile, so that one round trip can read both the key and the profile's table digests. */
  readonly #profileOfKey = new Lru<string>(CACHED_ROWS);
  readonly #lookups = new Map<string, { isWaiting: boolean; result: Promise<Lookup> }>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  async byKey(key: string | undefined): Promise<KeyRow> {
    if (!key) throw unauthorized('The request has no key');
    return (await this.#activeKey(idIn(key), (row) => !row.for_sign_in && isEqualInConstantTime(row.hash, sha256(key))))
      .row;
  }

  async byTicket(ticket: string): Promise<KeyRow> {
    const { id, until } = this.#readTicket(ticket);
    if (until <= this.#ledger.clock()) throw unauthorized('The sign-in has expired');
    const { row, signOuts } = await this.#activeKey(id, () => true);
    if (signOuts.has(sha256(ticket))) throw unauthorized('The sign-in has ended');
    return row;
  }

  /**
   * Exchanges an API key for a signed ticket to store in a cookie. The ticket holds the key's id but not the key, and
   * any replica can verify it.
   */
  async signIn(key: string, request: RequestContext): Promise<{ row: KeyRow; ticket: string }> {
    const { row } = await this.#activeKey(idIn(key), ({ hash }) => isEqualInConstantTime(hash, sha256(key)));
    if (row.for_sign_in) {
      await this.#ledger.write(ownCaller(row, request), async (journal) => {
        const spent = await journal.rows.update('api_keys', { id: row.id, hash: row.hash }, { hash: '' });
        if (spent === 0) throw unauthorized('The link has been used');
        journal.append({ type: 'key.signed_in', subject: row.id });
      });
    }
    const until = Math.floor(this.#ledger.clock()) + SIGN_IN_LIFETIME;
    return { row, ticket: this.#signed(`${row.id}.${until}.${newId()}`) };
  }

  /** Invalidates a ticket on every replica. A ticket that is already invalid is ignored. */
  async signOut(ticket: string, request: RequestContext): Promise<void> {
    const row = await this.byTicket(ticket).catch((error) => {
      if (error.code !== 'unauthorized') throw error;
    });
    if (!row) return;
    await this.#ledger.write(ownCaller(row, request), async (journal) => {
      const { profile, rows, now } = journal;
      const expired = (await verifiedRows(journal, 'sign_outs')).filter(({ expires_at }) => expires_at <= now);
      await rows.delete('sign_outs', { ticket_hash: expired.map(({ ticket_hash }) => ticket_hash) });
      const expiresAt = this.#readTicket(ticket).until;
      await rows.insertMissing('sign_outs', [{ profile, ticket_hash: sha256(ticket), expires_at: expiresAt }]);
      journal.append({ type: 'key.signed_out', subject: row.id });
    });
  }

  #signed(claim: string): string {
    return `${claim}.${hmac(this.#ledger.keys.cookieKey, claim).toString('hex')}`;
  }

  #readTicket(ticket: string): { id: string; until: number } {
    const [, claim = '', id = '', until = ''] =
      /^(([0-9a-f]{24})\.(\d{1,16})\.[0-9a-f]{24})\.[0-9a-f]{64}$/.exec(ticket) ?? [];
    if (!id || !isEqualInConstantTime(ticket, this.#signed(claim))) throw unauthorized('The sign-in has expired');
    return { id, until: Number(until) };
  }

  async #activeKey(
    id: string,
    matchesSecret: (row: KeyRow) => boolean,
  ): Promise<{ row: KeyRow; signOuts: Set<string> }> {
    const { clock } = this.#ledger;
    const [stored, digests] = await this.#lookUp(id);
    if (!stored || !matchesSecret(stored)) throw unauthorized('The key is unknown');
    const { keys, signOuts } = await this.#credentialsWith(stored, digests);
    const row = keys.get(id);
    if (!row) throw unauthorized('The key is unknown');
    const { status } = describeKey(row, clock());
    if (status !== 'active') throw unauthorized(`The key is ${status}`, { keyId: id });
    return { row, signOuts };
  }

  /**
   * Reads a key's row and its profile's digests. Requests that bring the same key share a lookup, but only one that has not
   * begun yet, so each request still sees every revocation from before it arrived.
   */
  #lookUp(id: string): Promise<Lookup> {
    const known = this.#lookups.get(id);
    // A request that shares a lookup still counts as waiting for the store, so that an overload is noticed.
    if (known?.isWaiting) return known.result.finally(this.#ledger.store.backlog.join(null));
    const read = (db: View['db']): Promise<Lookup> => {
      lookup.isWaiting = false;
      const profile = this.#profileOfKey.get(id);
      return Promise.all([findKey(db, id, profile), profile === undefined ? undefined : this.#digestsOf(db, profile)]);
    };
    const result = nextTurn()
      .then(() => this.#ledger.store.query(read))
      .finally(() => this.#lookups.get(id) === lookup && this.#lookups.delete(id));
    const lookup = { isWaiting: true, result };
    this.#lookups.set(id, lookup);
    return result;
  }

  /**
   * Returns the verified credentials of a key's profile. They are read and verified again only if the table digests
   * have changed, or if the stored row differs from the cached one.
   */
  async #credentialsWith(row: KeyRow, digests: string | undefined): Promise<Credentials> {
    const ledger = this.#ledger;
    const { profile } = row;
    const known = this.#verified.get(profile);
    if (known && known.digests === digests && isDeepStrictEqual(known.keys.get(row.id), row)) return known;
    this.#profileOfKey.set(row.id, profile, 1);
    const credentials = await ledger.read(profile, async (view) => ({
      digests: await this.#digestsOf(view.db, profile),
      keys: new Map((await verifiedRows(view, 'api_keys')).map((key) => [key.id, key])),
      signOuts: new Set((await verifiedRows(view, 'sign_outs')).map(({ ticket_hash }) => ticket_hash)),
    }));
    return this.#verified.set(profile, credentials, credentials.keys.size + credentials.signOuts.size);
  }

  async #digestsOf(db: View['db'], profile: string): Promise<string> {
    const digests = await readDigests({ db, profile, keyring: this.#ledger.keyring });
    return `${digests?.of('api_keys')} ${digests?.of('sign_outs')}`;
  }
}

/**
 * Builds the caller that records a key's sign-ins and sign-outs. These entries go to the profile that stores the key,
 * even if a service key's prefix does not cover that profile.
 */
const ownCaller = (row: KeyRow, request: RequestContext): Caller =>
  callerOf({ ...row, prefix: null }, undefined, request);
