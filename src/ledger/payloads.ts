import { sql } from 'kysely';
import { DocketError, freshBytes, hmac } from '../base/index.ts';
import { type Database, insertRows, runCached, selectIn, type Tables } from '../store/index.ts';
import { compress, expand } from './compression.ts';

export interface PayloadRef {
  id: number;
  commitment: string;
}

export const DAMAGE_HINT = 'Run `docket ledger verify`, and restore the store from a backup.';

/** Stands where an erased text stood. */
export const ERASED = '[erased]';

type PayloadRow = Tables['payloads'];

/** Every body of text of one profile, stored once. */
export class Payloads {
  readonly #db: Database;
  readonly #profile: string;
  readonly #key: Buffer;
  /** It lives for one transaction, in which nobody else adds to the profile. */
  #lastId: number | undefined;

  constructor(db: Database, profile: string, key: Buffer) {
    this.#db = db;
    this.#profile = profile;
    this.#key = key;
  }

  /** Stores the texts that are new, for the entry `seq`, and returns a function that gives each text's reference. */
  async put(texts: Iterable<string>, seq: number): Promise<(text: string) => PayloadRef> {
    const addresses = new Map([...new Set(texts)].map((text) => [text, hmac(this.#key, text)]));
    const known = await this.#find(addresses.values());
    const refs = new Map<string, PayloadRef>();
    const fresh: PayloadRow[] = [];
    let lastId = known.size < addresses.size ? await this.lastId() : 0;
    for (const [text, address] of addresses) {
      let ref = known.get(address.toString('hex'));
      if (!ref) {
        const body = Buffer.from(text);
        const salt = freshBytes(16);
        const commitment = hmac(salt, body);
        ref = { id: ++lastId, commitment: commitment.toString('hex') };
        known.set(address.toString('hex'), ref);
        fresh.push({
          profile: this.#profile,
          id: ref.id,
          seq,
          commitment,
          address,
          salt,
          body: compress(body),
          erased_seq: null,
        });
      }
      refs.set(text, ref);
    }
    await insertRows(this.#db, 'payloads', fresh);
    this.#lastId = fresh.at(-1)?.id ?? this.#lastId;
    return (text) => {
      const ref = refs.get(text);
      if (!ref) throw new Error('The text is not among those that were stored');
      return ref;
    };
  }

  async putOne(text: string, seq: number): Promise<PayloadRef> {
    return (await this.put([text], seq))(text);
  }

  /** The ids of those of the texts that are stored. */
  async idsOf(texts: readonly string[]): Promise<number[]> {
    return [...(await this.#find(texts.map((text) => hmac(this.#key, text)))).values()].map(({ id }) => id);
  }

  async commitments(ids: Iterable<number>): Promise<Map<number, string>> {
    const rows = await selectIn(ids, (batch) =>
      this.#select().select(['id', 'commitment']).where('id', 'in', batch).execute(),
    );
    return new Map(rows.map(({ id, commitment }) => [id, commitment.toString('hex')]));
  }

  /** Without its salt, a commitment says nothing about the text. */
  async erase(ids: readonly number[] | 'all', seq: number): Promise<void> {
    const update = this.#db
      .updateTable('payloads')
      .set({ address: null, salt: null, body: null, erased_seq: seq })
      .where('profile', '=', this.#profile)
      .where('erased_seq', 'is', null);
    await (ids === 'all' ? update.execute() : selectIn(ids, (batch) => update.where('id', 'in', batch).execute()));
  }

  /** Reads payloads, and returns a function that gives each one's text. A changed one is an error, never a text. */
  async get(ids: Iterable<number>): Promise<(id: number) => string> {
    const rows = new Map((await this.rows(ids)).map((row) => [row.id, row]));
    return (id) => this.#textOf(id, rows.get(id));
  }

  /** The text that a ledger entry commits to. */
  async committed({ id, commitment }: PayloadRef): Promise<string> {
    const rows = await this.rows([id]);
    return this.#textOf(
      id,
      rows.find((row) => row.commitment.toString('hex') === commitment),
    );
  }

  async rows(ids: Iterable<number>): Promise<PayloadRow[]> {
    const rows = await selectIn(ids, (batch) => this.#select().selectAll().where('id', 'in', batch).execute());
    return rows.map((row) => ({ ...row, body: row.body && expand(row.body) }));
  }

  isIntact({ body, salt, address, commitment }: PayloadRow): boolean {
    if (!body || !salt || !address) return false;
    return hmac(this.#key, body).equals(address) && hmac(salt, body).equals(commitment);
  }

  async lastId(): Promise<number> {
    this.#lastId ??=
      (
        await runCached(this.#db, 'last payload', [this.#profile], () =>
          this.#select().select('id').orderBy('id', 'desc').limit(sql.lit(1)),
        )
      )[0]?.id ?? 0;
    return this.#lastId;
  }

  async #find(addresses: Iterable<Buffer>): Promise<Map<string | undefined, PayloadRef>> {
    const rows = await selectIn(addresses, (batch) =>
      runCached(this.#db, `find payloads ${batch.length}`, [this.#profile, ...batch], () =>
        this.#select().select(['id', 'address', 'commitment']).where('address', 'in', batch),
      ),
    );
    return new Map(
      rows.map(({ id, address, commitment }) => [
        address?.toString('hex'),
        { id, commitment: commitment.toString('hex') },
      ]),
    );
  }

  #textOf(id: number, row: PayloadRow | undefined): string {
    if (row?.body && this.isIntact(row)) return row.body.toString();
    if (row?.erased_seq) return ERASED;
    throw new DocketError('storage_error', `Stored text ${id} was changed or removed`, { hint: DAMAGE_HINT });
  }

  #select() {
    return this.#db.selectFrom('payloads').where('profile', '=', this.#profile);
  }
}
