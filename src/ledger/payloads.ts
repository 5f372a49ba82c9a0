import { sql } from 'kysely';
import { DocketError, freshBytes, hmac } from '../base/index.ts';
import { bytesIn, rowsAmong, runCached, selectIn, type Tables } from '../store/index.ts';
import { compress, expand } from './compression.ts';
import { DAMAGE_HINT } from './damage.ts';
import type { View } from './view.ts';

export interface PayloadRef {
  id: number;
  commitment: string;
}

/** Stands where an erased text stood. */
export const ERASED = '[erased]';

type PayloadRow = Tables['payloads'];

/** The context of a body's encryption. A body that decrypts is the one that was stored with this address and commitment. */
export const contextOfBody = ({ id, commitment, address, salt }: Omit<PayloadRow, 'body'>): string =>
  `payload ${id} ${[commitment, address, salt].map((bytes) => bytes && bytesIn(bytes).toString('base64'))}`;

/** Every body of text of one profile, stored once and encrypted. */
export class Payloads {
  readonly #view: Pick<View, 'db' | 'profile' | 'kit' | 'cipher' | 'rows'>;
  readonly #profile: string;
  readonly #key: Buffer;
  /** The last id holds for the whole transaction, in which nobody else adds to the profile. */
  #lastId: number | undefined;
  /** What the transaction has learned of each address, in hex. Null means that no such text is stored. */
  readonly #lookedUp = new Map<string, PayloadRef | null>();

  constructor(view: Pick<View, 'db' | 'profile' | 'kit' | 'cipher' | 'rows'>) {
    this.#view = view;
    this.#profile = view.kit.name;
    this.#key = view.kit.payloadKey;
  }

  /** Stores the texts that are new, for the entry `seq`, and returns a function that gives each text's reference. */
  async put(texts: Iterable<string>, seq: number): Promise<(text: string) => PayloadRef> {
    const addresses = new Map([...new Set(texts)].map((text) => [text, hmac(this.#key, text)]));
    const known = this.#lookedUp;
    let [lastId] = await Promise.all([this.lastId(), this.#lookUp([...addresses.values()])]);
    const refs = new Map<string, PayloadRef>();
    const fresh: PayloadRow[] = [];
    for (const [text, address] of addresses) {
      let ref = known.get(address.toString('hex'));
      if (!ref) {
        const body = Buffer.from(text);
        const salt = freshBytes(16);
        const commitment = hmac(salt, body);
        ref = { id: ++lastId, commitment: commitment.toString('hex') };
        known.set(address.toString('hex'), ref);
        const row = { profile: this.#profile, id: ref.id, seq, commitment, address, salt, erased_seq: null };
        const stored = this.#view.kit.compressed?.get(text) ?? compress(body);
        fresh.push({ ...row, body: this.#view.cipher.encrypt(stored, contextOfBody(row)) });
      }
      refs.set(text, ref);
    }
    await this.#view.rows.insert('payloads', fresh);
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

  /** Finds out at once which of the texts are stored, so that storing them later needs no further read. */
  async lookUp(texts: readonly string[]): Promise<void> {
    await Promise.all([this.lastId(), this.#lookUp(texts.map((text) => hmac(this.#key, text)))]);
  }

  /** Gives the ids of those texts that are stored. */
  async idsOf(texts: readonly string[]): Promise<number[]> {
    const addresses = [...new Set(texts)].map((text) => hmac(this.#key, text));
    await this.#lookUp(addresses);
    return addresses.flatMap((address) => this.#lookedUp.get(address.toString('hex'))?.id ?? []);
  }

  async commitments(ids: Iterable<number>): Promise<Map<number, string>> {
    const rows = await selectIn(ids, (batch) =>
      this.#select().select(['id', 'commitment']).where('id', 'in', batch).execute(),
    );
    return new Map(rows.map(({ id, commitment }) => [id, commitment.toString('hex')]));
  }

  /** Without its salt, a commitment says nothing about the text. */
  async erase(ids: readonly number[] | 'all', seq: number): Promise<void> {
    this.#lookedUp.clear();
    await this.#view.rows.update(
      'payloads',
      { erased_seq: null, ...(ids !== 'all' && { id: ids }) },
      { address: null, salt: null, body: null, erased_seq: seq },
    );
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

  /** Gives the rows with their bodies as plain text. A body that was changed comes back as null, as an erased one does. */
  async rows(ids: Iterable<number>): Promise<PayloadRow[]> {
    const rows = await rowsAmong(this.#view, 'payloads', 'id', ids);
    for (const row of rows) {
      const compressed = row.body && (await this.#view.cipher.tryDecrypt(row.body, contextOfBody(row)));
      row.body = compressed ? expand(compressed) : null;
    }
    return rows;
  }

  async lastId(): Promise<number> {
    this.#lastId ??=
      (
        await runCached(this.#view.db, 'last payload', [this.#profile], () =>
          this.#select().select('id').orderBy('id', 'desc').limit(sql.lit(1)),
        )
      )[0]?.id ?? 0;
    return this.#lastId;
  }

  async #lookUp(addresses: readonly Buffer[]): Promise<void> {
    const known = this.#lookedUp;
    const unknown = addresses.filter((address) => !known.has(address.toString('hex')));
    const rows = await rowsAmong(this.#view, 'payloads', 'address', unknown, 'id, address, commitment');
    for (const address of unknown) known.set(address.toString('hex'), known.get(address.toString('hex')) ?? null);
    for (const { id, address, commitment } of rows)
      if (address) known.set(address.toString('hex'), { id, commitment: commitment.toString('hex') });
  }

  #textOf(id: number, row: PayloadRow | undefined): string {
    if (row?.body) return row.body.toString();
    if (row?.erased_seq) return ERASED;
    throw new DocketError('storage_error', `Stored text ${id} was changed or removed`, { hint: DAMAGE_HINT });
  }

  #select() {
    return this.#view.db.selectFrom('payloads').where('profile', '=', this.#profile);
  }
}
