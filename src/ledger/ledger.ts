import { type Caller, type Clock, type Config, DocketError, type Keys, Lru, ProjectRegistry } from '../base/index.ts';
import type { Database, Store } from '../store/index.ts';
import { Cipher } from './cipher.ts';
import { DAMAGE_HINT } from './damage.ts';
import { readHead, writeHead } from './head.ts';
import type { RowCheck } from './index-rows.ts';
import { type Journal, OpenJournal, type TemplateIds } from './journal.ts';
import { Keyring, type ProfileKeys } from './keyring.ts';
import type { Frontier } from './merkle.ts';
import { Payloads } from './payloads.ts';
import { makeKit, type ProfileKit } from './profiles.ts';
import { RowDigests } from './row-digests.ts';
import { SealedRows } from './sealed-rows.ts';
import type { View } from './view.ts';

const REMEMBERED_TEMPLATES = 10_000;
const CACHED_KITS = 2000;

export interface LedgerParts {
  store: Store;
  keys: Keys;
  config: Config;
  clock: Clock;
  rowChecks: readonly RowCheck[];
  /** Where the store is, so that other threads can open it. */
  place: { dataFolder: string; database: string | undefined };
  /** The folder that remembers which repository is which project. */
  projectsFolder: string | undefined;
}

/** What a write gives back, and the templates that are known to be stored once it has committed. */
interface Written<Result> {
  result: Result;
  templateIds: TemplateIds | undefined;
}

/** The way to the store for everything above it. */
export class Ledger {
  readonly store: Store;
  readonly keys: Keys;
  readonly keyring: Keyring;
  readonly clock: Clock;
  readonly rowChecks: readonly RowCheck[];
  readonly place: LedgerParts['place'];
  readonly projects: ProjectRegistry;
  readonly timeZone: string | undefined;
  readonly #config: Config;
  readonly #kits = new Lru<Promise<ProfileKit>>(CACHED_KITS);
  /** A write may rely on the last one's templates if it finds that write's seal on the head. */
  readonly #lastWrites = new Lru<{ seal: Buffer; templateIds: TemplateIds }>(REMEMBERED_TEMPLATES);

  constructor({ store, keys, config, clock, rowChecks, place, projectsFolder }: LedgerParts) {
    this.store = store;
    this.keys = keys;
    this.keyring = new Keyring(keys);
    this.clock = clock;
    this.rowChecks = rowChecks;
    this.place = place;
    this.projects = new ProjectRegistry(projectsFolder, config);
    this.timeZone = config.timeZone;
    this.#config = config;
  }

  /** Call it outside a transaction: after a rotation, a profile's secret has to be read from the store. */
  async kitOf(profile: string): Promise<ProfileKit> {
    const known = this.#kits.get(profile);
    if (known) return known;
    const isRotated = this.keys.retired.length > 0;
    const stored = isRotated ? await this.store.query((db) => this.keyring.read(db, profile)) : undefined;
    return this.#kits.set(profile, makeKit(profile, stored?.secret ?? this.keys.secretOf(profile), this.#config), 1);
  }

  async read<Result>(profile: string, work: (view: View) => Promise<Result>): Promise<Result> {
    const kit = await this.kitOf(profile);
    return this.store.read((db) => work(this.#view(db, kit)));
  }

  /** Writes rows that need no entry, such as vectors and the state of a retry. */
  writeDerived<Result>(profile: string, work: (view: View) => Promise<Result>): Promise<Result> {
    return this.#sealing(profile, async (view, _, templateIds) => ({ result: await work(view), templateIds }));
  }

  write<Result>(caller: Caller, work: (journal: Journal) => Promise<Result>): Promise<Result> {
    return this.#sealing(caller.profile, async (view, tree, known) => {
      const journal = new OpenJournal(view, caller, this.keys, tree);
      return { result: await work(journal), templateIds: await journal.storeEntries(known) };
    });
  }

  /** Runs a write on top of the profile's head, and seals a new head if the write added entries or changed rows. */
  async #sealing<Result>(
    profile: string,
    work: (view: View, tree: Frontier, known: TemplateIds | undefined) => Promise<Written<Result>>,
  ): Promise<Result> {
    const { keyring } = this;
    const kit = await this.kitOf(profile);
    const { result, templateIds, seal } = await this.store.write(profile, async (db) => {
      const { frontier: tree, isGenuine, sealed } = await readHead({ db, profile, keyring });
      // Sealing on top of a forged or a missing head would make the forgery genuine.
      if (sealed ? sealed.isOutdated : !isGenuine || (await keyring.read(db, profile))) throw altered(profile);
      const keys = sealed?.keys ?? keyring.generate(profile);
      const digests = sealed?.digests ?? new RowDigests(keys.integrity);
      const view = this.#view(db, kit, keys, digests);
      const [last, size] = [this.#lastWrites.get(profile), tree.size];
      const written = await work(view, tree, last && sealed?.seal.equals(last.seal) ? last.templateIds : undefined);
      if (tree.size === size && !digests.isChanged) return { ...written, seal: undefined };
      if (view.cipher.keys !== sealed?.keys) {
        await keyring.assertCurrent(db);
        await keyring.store(db, profile, view.cipher.keys);
      }
      // A checkpoint stays the same until the next entry.
      const signedAt = sealed && tree.size === size ? sealed.signedAt : view.now;
      return { ...written, seal: await writeHead(view, keys, { tree, signedAt, digests }) };
    });
    if (seal && templateIds) this.#lastWrites.set(profile, { seal, templateIds }, templateIds.size + 1);
    return result;
  }

  #view(db: Database, kit: ProfileKit, writeKeys?: ProfileKeys, digests?: RowDigests): View {
    const { keyring, store } = this;
    const profile = kit.name;
    const cipher = new Cipher(keyring, db, profile, writeKeys);
    const rows = new SealedRows(db, store.dialect, profile, digests);
    return {
      db,
      profile,
      kit,
      keyring,
      cipher,
      rows,
      payloads: new Payloads({ db, kit, cipher, rows }),
      fullText: store.dialect.fullText,
      vectors: store.dialect.vectors,
      projects: this.projects,
      timeZone: this.timeZone,
      now: Math.floor(this.clock()),
    };
  }
}

const altered = (profile: string): DocketError =>
  new DocketError(
    'storage_error',
    `The ledger of "${profile}" was altered: its latest signature does not hold, so nothing is added`,
    { hint: DAMAGE_HINT },
  );
