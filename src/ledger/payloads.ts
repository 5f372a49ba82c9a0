import { sql } from 'kysely';
import { DocketError, hmac, hmacHex, pooledRandomBytes } from '../base/index.ts';
import {
  asHex,
  bytesIn,
  type Database,
  runCached,
  selectByValues,
  selectIn,
  type Tables,
  type ValuesInRows,
} from '../store/index.ts';
import type { Cipher } from './cipher.ts';
import { compress, decompress } from './compression.ts';
import { DAMAGE_HINT } from './damage.ts';
import type { ProfileServices } from './profile-services.ts';
import type { SealedRows } from './sealed-rows.ts';

export interface PayloadRef {
  id: number;
  commitment: string;
}

/** Maps texts to the payloads that hold them. */
export type PayloadsByText = ReadonlyMap<string, PayloadRef>;

const NO_TEXTS: PayloadsByText = new Map();

/** The addresses from a read of more rows than this are not remembered, so that a long write's memory stays small. */
const MAX_REMEMBERED_ROWS = 20;

/** The placeholder that is returned for an erased text. */
export const ERASED = '[erased]';

export const unreadableText = (id: number): DocketError =>
  new DocketError('storage_error', `Stored text ${id} was changed or removed`, { hint: DAMAGE_HINT });

type PayloadRow = Tables['payloads'];

/**
 * Builds the associated data for a body's encryption. If a body decrypts, it is the one that was stored with this
 * address and commitment.
 */
export const contextOfBody = ({
  id,
  commitment,
  address,
  salt,
}: Pick<PayloadRow, 'id' | 'commitment' | 'address' | 'salt'>): string =>
  `payload ${id} ${[commitment, address, salt].map((bytes) => bytes && bytesIn(bytes).toString('base64'))}`;

/**
 * A write's cache of payload lookups. It stays valid, because nobody else can write to the profile during the
 * transaction.
 */
export class PayloadLookups {
  /** This is set once the transaction has erased a payload. */
  hasErased = false;
  /** The highest payload id when the transaction began, and the highest now. */
  ids: { atStart: number; last: number } | undefined;
  /** The payload at each address, in hex. Null means that no such text is stored. */
  readonly byAddress = new Map<string, PayloadRef | null>();
  /** The addresses of the texts that were read ahead, so that each is hashed once. */
  readonly addresses = new Map<string, Address>();
  /** The payloads that an earlier transaction has read. Their texts need neither hashing nor a lookup. */
  readEarlier: PayloadsByText;

  constructor(readEarlier: PayloadsByText = NO_TEXTS) {
    this.readEarlier = readEarlier;
  }
}

interface Address {
  bytes: Buffer;
  hex: string;
}

/** The address of each profile's last manifest. It is looked up with the next write's texts, in case that write repeats it. */
const lastManifests = new WeakMap<ProfileServices, Address>();

interface PayloadServices {
  db: Database;
  profile: string;
  profileServices: ProfileServices;
  cipher: Cipher;
  rows: SealedRows;
}

/** Stores and reads a profile's texts. Each text is stored once, encrypted, under a keyed hash that is its address. */
export class Payloads {
  readonly #view: PayloadServices;
  readonly #profile: string;
  readonly #lookups: PayloadLookups;

  constructor(view: PayloadServices, lookups = new PayloadLookups()) {
    this.#view = view;
    this.#profile = view.profileServices.name;
    this.#lookups = lookups;
  }

  /** Stores the texts that are new, for the entry `seq`, and returns a function that returns each text's reference. */
  async put(texts: Iterable<string>, seq: number): Promise<(text: string) => PayloadRef> {
    const { byAddress: known, readEarlier } = this.#lookups;
    const addresses = new Map<string, Address>();
    for (const text of new Set(texts)) if (!readEarlier.has(text)) addresses.set(text, this.#addressOf(text));
    const [ids] = await Promise.all([this.#ids(), this.#lookUp([...addresses.values()])]);
    const refs = new Map<string, PayloadRef>();
    const fresh: PayloadRow[] = [];
    for (const [text, { bytes: address, hex }] of addresses) {
      let ref = known.get(hex);
      if (!ref) {
        const body = Buffer.from(text);
        const salt = pooledRandomBytes(16);
        const commitment = hmac(salt, body);
        ref = { id: ++ids.last, commitment: commitment.toString('hex') };
        known.set(hex, ref);
        const row = { profile: this.#profile, id: ref.id, seq, commitment, address, salt, erased_seq: null };
        const stored = this.#view.profileServices.compressed?.get(text) ?? compress(body);
        fresh.push({ ...row, body: this.#view.cipher.encrypt(stored, contextOfBody(row)) });
      }
      refs.set(text, ref);
    }
    await this.#view.rows.insert('payloads', fresh);
    return (text) => {
      const ref = refs.get(text) ?? readEarlier.get(text);
      if (!ref) throw new Error('The text is not among those that were stored');
      return ref;
    };
  }

  async putOne(text: string, seq: number): Promise<PayloadRef> {
    return (await this.put([text], seq))(text);
  }

  /** Stores a text that cannot have been stored before, and saves the round trip that would look for it. */
  putUnique(text: string, seq: number): Promise<PayloadRef> {
    return this.#putAt(this.#addressOf(text), text, seq, true);
  }

  /**
   * Stores a packet's manifest, which is a text that names the payloads with these ids. If this transaction has added one
   * of them, no earlier manifest can be the same, so it is not looked up. The lookup is also skipped if `mayRepeat`
   * returns false.
   */
  async putManifest(
    json: string,
    seq: number,
    namedIds: readonly number[],
    mayRepeat: () => Promise<boolean>,
  ): Promise<PayloadRef> {
    const { atStart } = await this.#ids();
    const address = this.#addressOf(json);
    const isLookedUp = this.#lookups.byAddress.has(address.hex);
    const isNew = !isLookedUp && (namedIds.some((id) => id > atStart) || !(await mayRepeat()));
    lastManifests.set(this.#view.profileServices, address);
    return this.#putAt(address, json, seq, isNew);
  }

  /** Finds out at once which of the texts are stored, so that storing them later needs no further read. */
  async lookUp(texts: readonly string[]): Promise<void> {
    const { addresses, byAddress, readEarlier } = this.#lookups;
    // The newest payload that was read earlier is looked up again. A restore loses the newest rows first, so if that
    // payload is still stored, the older ones are too.
    const idOf = (text: string) => readEarlier.get(text)?.id ?? 0;
    const newest = texts.reduce((one, other) => (idOf(other) > idOf(one) ? other : one), texts[0] ?? '');
    for (const text of texts) if (text === newest || idOf(text) === 0) addresses.set(text, this.#addressOf(text));
    const last = lastManifests.get(this.#view.profileServices);
    await Promise.all([this.#ids(), this.#lookUp([...addresses.values(), ...(last ? [last] : [])])]);
    const isStillStored =
      byAddress.get(this.#addressOf(newest).hex)?.commitment === readEarlier.get(newest)?.commitment;
    if (!isStillStored) this.#lookups.readEarlier = NO_TEXTS;
  }

  /** Returns the ids of the texts that are stored, and leaves out the other texts. */
  async idsOf(texts: readonly string[]): Promise<number[]> {
    const addresses = [...new Set(texts)].map((text) => this.#addressOf(text));
    await this.#lookUp(addresses);
    return addresses.flatMap(({ hex }) => this.#lookups.byAddress.get(hex)?.id ?? []);
  }

  async commitments(ids: Iterable<number>): Promise<Map<number, string>> {
    const rows = await selectIn(ids, (batch) =>
      this.#select().select(['id', 'commitment']).where('id', 'in', batch).execute(),
    );
    return new Map(rows.map(({ id, commitment }) => [id, commitment.toString('hex')]));
  }

  /**
   * Removes the payloads' texts, addresses and salts. The commitment stays, and without its salt it reveals nothing
   * about the text.
   */
  async erase(ids: readonly number[] | 'all', seq: number): Promise<void> {
    this.#lookups.byAddress.clear();
    this.#lookups.readEarlier = NO_TEXTS;
    this.#lookups.hasErased = true;
    await this.#view.rows.update(
      'payloads',
      { erased_seq: null, ...(ids !== 'all' && { id: ids }) },
      { address: null, salt: null, body: null, erased_seq: seq },
    );
  }

  /**
   * Reads payloads, and returns a function that looks up each text by id. That function throws for a payload that was
   * tampered with.
   */
  async get(ids: Iterable<number> | ValuesInRows): Promise<(id: number) => string> {
    const rows = new Map((await this.rows(ids)).map((row) => [row.id, row]));
    return (id) => this.#textOf(id, rows.get(id));
  }

  /** Starts the read that `get` will repeat in a write, without decrypting anything. */
  readAhead(ids: ValuesInRows): Promise<unknown> {
    return selectByValues(this.#view, 'payloads', 'id', ids);
  }

  /** Reads the text that a ledger entry commits to. */
  async committed({ id, commitment }: PayloadRef): Promise<string> {
    const rows = await this.rows([id]);
    return this.#textOf(
      id,
      rows.find((row) => row.commitment.toString('hex') === commitment),
    );
  }

  /** Returns the rows with their bodies as plain text. A body that was changed comes back as null, as an erased one does. */
  async rows(ids: Iterable<number> | ValuesInRows): Promise<PayloadRow[]> {
    const rows = await selectByValues(this.#view, 'payloads', 'id', ids);
    for (const row of rows) {
      const compressed = row.body && (await this.#view.cipher.tryDecrypt(row.body, contextOfBody(row)));
      row.body = compressed ? decompress(compressed) : null;
    }
    if (this.#view.rows.digestsOfWrite) this.#rememberAddresses(rows);
    return rows;
  }

  async lastId(): Promise<number> {
    return (await this.#ids()).last;
  }

  /** Remembers where these texts are stored, because a write often stores them again, such as a changed item's title. */
  #rememberAddresses(rows: readonly PayloadRow[]): void {
    // Rows that were read before an erasure in this transaction may no longer hold their texts.
    if (rows.length > MAX_REMEMBERED_ROWS || this.#lookups.hasErased) return;
    const hex = (bytes: Buffer) => bytesIn(bytes).toString('hex');
    for (const { id, address, commitment, body } of rows)
      if (address && body) this.#lookups.byAddress.set(hex(address), { id, commitment: hex(commitment) });
  }

  #putAt(address: Address, text: string, seq: number, isNew: boolean): Promise<PayloadRef> {
    const { byAddress, addresses } = this.#lookups;
    if (isNew) byAddress.set(address.hex, null);
    addresses.set(text, address);
    return this.putOne(text, seq).finally(() => addresses.delete(text));
  }

  async #ids(): Promise<NonNullable<PayloadLookups['ids']>> {
    if (this.#lookups.ids) return this.#lookups.ids;
    const [{ id } = { id: 0 }] = await runCached(this.#view.db, 'last payload', [this.#profile], () =>
      this.#select().select('id').orderBy('id', 'desc').limit(sql.lit(1)),
    );
    this.#lookups.ids ??= { atStart: id, last: id };
    return this.#lookups.ids;
  }

  #addressOf(text: string): Address {
    const known = this.#lookups.addresses.get(text);
    if (known) return known;
    const hex = hmacHex(this.#view.profileServices.payloadKey, text);
    return { bytes: Buffer.from(hex, 'hex'), hex };
  }

  async #lookUp(addresses: readonly Address[]): Promise<void> {
    const known = this.#lookups.byAddress;
    const unknown = addresses.filter(({ hex }) => !known.has(hex));
    if (unknown.length === 0) return;
    const wanted = unknown.map(({ bytes }) => bytes);
    const { db } = this.#view;
    const columns = `id, ${asHex(db, 'address')} as address, ${asHex(db, 'commitment')} as commitment`;
    const rows = await selectByValues(this.#view, 'payloads', 'address', wanted, columns);
    for (const { hex } of unknown) known.set(hex, known.get(hex) ?? null);
    for (const { id, address, commitment } of rows) known.set(String(address), { id, commitment: String(commitment) });
  }

  #textOf(id: number, row: PayloadRow | undefined): string {
    if (row?.body) return row.body.toString();
    if (row?.erased_seq) return ERASED;
    throw unreadableText(id);
  }

  #select() {
    return this.#view.db.selectFrom('payloads').where('profile', '=', this.#profile);
  }
}
