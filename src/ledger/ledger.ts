import {
  type Caller,
  type Clock,
  type Config,
  DocketError,
  type Keys,
  Lru,
  ProjectRegistry,
  sum,
} from '../base/index.ts';
import type { Database, Store } from '../store/index.ts';
import { BatchedReads } from './batched-reads.ts';
import { Cipher } from './cipher.ts';
import { DAMAGE_HINT } from './damage.ts';
import { readHead, selectHead, writeHead } from './head.ts';
import type { RowCheck } from './index-rows.ts';
import { type Journal, OpenJournal } from './journal.ts';
import { Keyring, type ProfileKeys } from './keyring.ts';
import type { Frontier } from './merkle.ts';
import { PayloadLookups, Payloads, type PayloadsByText } from './payloads.ts';
import { prepareServices } from './prepare-services.ts';
import { createProfileServices, type ProfileServices } from './profile-services.ts';
import { type BatchedView, RecentTexts } from './recent-texts.ts';
import { RowDigests } from './row-digests.ts';
import { SealedRows } from './sealed-rows.ts';
import { type KnownTemplates, selectTemplates } from './template-store.ts';
import { TextFunctionCache } from './text-function-cache.ts';
import type { HigherLookups, View } from './view.ts';

const REMEMBERED_TEMPLATES = 10_000;
const CACHED_PROFILES = 10_000;

export interface LedgerOptions {
  store: Store;
  keys: Keys;
  config: Config;
  clock: Clock;
  rowChecks: readonly RowCheck[];
  lookups: HigherLookups;
  /** The store's location, so that other threads can open it. */
  place: { dataFolder: string; database: string | undefined };
  /** The folder of the registry that maps repositories to projects. */
  projectsFolder: string | undefined;
}

/** A write's result, and the templates that are stored once it has committed. */
interface WriteResult<Result> {
  result: Result;
  templates: KnownTemplates | undefined;
  /** Set if a profile without a head must get one, even though nothing has changed. */
  needsHead?: true;
}

/**
 * Describes what a write will probably read. Those reads then share a round trip with the lock.
 */
export interface ReadAhead {
  /** The texts that the write may store. */
  texts?: readonly string[];
  /** The payloads that an earlier read found. Before it stores a text, the write must check that nothing was erased since. */
  readEarlier?: PayloadsByText;
  /** Set if `texts` have not been redacted yet. */
  areRaw?: true;
  /**
   * Does more of a large write's work before the lock is taken. It receives the same `profileServices` that the write will have.
   */
  prepare?(profileServices: ProfileServices): void;
  /** Starts the reads that the write will repeat. Their results are cached, and are not used here. */
  reads?(view: View): readonly Promise<unknown>[];
  /** Set if the write takes few round trips and can safely be run twice, so that it may share a transaction. */
  mayShare?: boolean;
}

/**
 * A write with more characters than this counts as large. More of its work is done before the lock is taken, and its
 * texts are not looked up ahead.
 */
const MAX_READ_AHEAD_LENGTH = 100_000;

/** The entry point to the store for all higher layers. It opens read views and write journals on one profile. */
export class Ledger {
  readonly store: Store;
  readonly keys: Keys;
  readonly keyring: Keyring;
  readonly clock: Clock;
  readonly rowChecks: readonly RowCheck[];
  readonly place: LedgerOptions['place'];
  readonly projects: ProjectRegistry;
  readonly timeZone: string | undefined;
  readonly textFunctions = new TextFunctionCache();
  readonly #config: Config;
  readonly #lookups: HigherLookups;
  readonly #profileServices = new Lru<Promise<ProfileServices>>(CACHED_PROFILES);
  /**
   * The templates of each profile's last write in this process. The next write can rely on them if the head still has
   * that write's seal.
   */
  readonly #lastWrites = new Lru<{ seal: Buffer; templates: KnownTemplates }>(REMEMBERED_TEMPLATES);

  readonly #recentTexts = new RecentTexts();
  // Semantic search scans all of a profile's vectors, which is too slow for a transaction that other profiles wait for.
  readonly #batchedReads = new BatchedReads((profile, work) =>
    this.read(profile, (view) => work(this.#recentTexts.through(view)), { mayShare: !this.#config.retrieval.semantic }),
  );

  constructor({ store, keys, config, clock, rowChecks, lookups, place, projectsFolder }: LedgerOptions) {
    this.store = store;
    this.keys = keys;
    this.keyring = new Keyring(keys);
    this.clock = clock;
    this.rowChecks = rowChecks;
    this.place = place;
    this.projects = new ProjectRegistry(projectsFolder, config);
    this.timeZone = config.timeZone;
    this.#config = config;
    this.#lookups = lookups;
  }

  /**
   * Returns a profile's redactor and keyed hash functions. Call it outside a transaction, because after a key rotation
   * it reads the profile's secret from the store.
   */
  async servicesOf(profile: string): Promise<ProfileServices> {
    const known = this.#profileServices.get(profile);
    if (known) return known;
    const isRotated = this.keys.retired.length > 0;
    const stored = isRotated ? await this.store.query((db) => this.keyring.read(db, profile)) : undefined;
    return this.#profileServices.set(
      profile,
      createProfileServices(profile, stored?.secret ?? this.keys.secretOf(profile), this.#config),
      1,
    );
  }

  async read<Result>(
    profile: string,
    work: (view: View) => Promise<Result>,
    { mayShare = false } = {},
  ): Promise<Result> {
    const profileServices = await this.servicesOf(profile);
    return this.store.read((db) => work(this.#view(db, profileServices)), { mayShare });
  }

  /**
   * Reads like `read`, but shares one transaction with the profile's other reads of this kind that begin in the same turn
   * of the event loop. A packet's sources read this way, so that their statements share round trips. `work` must be
   * short and have no other effect, because the transaction may serve other profiles too, and is repeated if it fails.
   */
  async readTogether<Result>(profile: string, work: (view: BatchedView) => Promise<Result>): Promise<Result> {
    return this.#batchedReads.run(profile, work).catch((error) => Promise.reject(this.store.explain(error)));
  }

  /** Writes rows that need no entry, such as vectors and the state of a retry. */
  writeDerived<Result>(profile: string, work: (view: View) => Promise<Result>): Promise<Result> {
    return this.#writeSealed(profile, {}, async (view, _, known) => ({
      result: await work(view),
      templates: known,
    }));
  }

  /** Gives a new profile an empty head, so that a query for all heads finds the profile before its first entry. */
  async createHead(profile: string): Promise<void> {
    await this.#writeSealed(profile, {}, async (_, __, templates) => ({
      result: undefined,
      templates,
      needsHead: true,
    }));
  }

  write<Result>(caller: Caller, work: (journal: Journal) => Promise<Result>, ahead: ReadAhead = {}): Promise<Result> {
    return this.#writeSealed(caller.profile, ahead, async (view, tree, known) => {
      const journal = new OpenJournal(view, caller, this.keys, tree);
      return { result: await work(journal), templates: await journal.storeEntries(known) };
    });
  }

  /** Runs a write on top of the profile's head, and seals a new head if the write added entries or changed rows. */
  async #writeSealed<Result>(
    profile: string,
    ahead: ReadAhead,
    work: (view: View, tree: Frontier, known: KnownTemplates | undefined) => Promise<WriteResult<Result>>,
  ): Promise<Result> {
    const { keyring } = this;
    const isLarge = sum(ahead.texts ?? [], ({ length }) => length) > MAX_READ_AHEAD_LENGTH;
    const services = await this.servicesOf(profile);
    const profileServices = isLarge || ahead.areRaw ? prepareServices(services, ahead) : services;
    if (isLarge) ahead.prepare?.(profileServices);
    const { texts: given = [], readEarlier, reads, mayShare = false } = isLarge ? ({} as ReadAhead) : ahead;
    const texts = ahead.areRaw ? given.map((text) => profileServices.redact(text).text) : given;
    let now: number | undefined;
    let payloadLookups = new PayloadLookups(readEarlier);
    const readAhead = (db: Database) => {
      payloadLookups = new PayloadLookups(readEarlier);
      const view = this.#view(db, profileServices, undefined, payloadLookups);
      now = view.now;
      // Errors are ignored here, because the write repeats the read and then reports its error in context.
      return Promise.allSettled([
        selectHead(view),
        !this.#lastWrites.get(profile) && selectTemplates(view),
        texts.length > 0 && view.payloads.lookUp(texts),
        ...(reads?.(view) ?? []),
      ]);
    };
    const write = async (db: Database) => {
      const { frontier: tree, isGenuine, sealed } = await readHead({ db, profile, keyring });
      // A write on top of a forged or missing head is refused, because sealing it would make the forgery look genuine.
      if (sealed ? sealed.isOutdated : !isGenuine || (await keyring.read(db, profile))) throw altered(profile);
      const keys = sealed?.keys ?? keyring.generate(profile);
      const digests = sealed?.digests ?? new RowDigests(keys.integrity);
      const view = this.#view(db, profileServices, { keys, digests, now }, payloadLookups);
      if (texts.length > 0) await view.payloads.lookUp(texts);
      const [last, size] = [this.#lastWrites.get(profile), tree.size];
      const written = await work(
        view,
        tree,
        last && { ...last.templates, areStored: last.templates.areStored && sealed?.seal.equals(last.seal) === true },
      );
      const isChanged = tree.size !== size || digests.isChanged || (written.needsHead && !sealed);
      if (!isChanged) return { ...written, seal: undefined };
      if (view.cipher.keys !== sealed?.keys) {
        await keyring.assertCurrent(db);
        await keyring.store(db, profile, view.cipher.keys);
      }
      // The time changes only with a new entry, so that a checkpoint stays the same until then.
      const signedAt = sealed && tree.size === size ? sealed.signedAt : view.now;
      return { ...written, seal: await writeHead(view, keys, { tree, signedAt, digests }) };
    };
    const { result, templates, seal } = await this.store.write(profile, write, {
      readAhead,
      isSmall: texts.length > 0,
      mayShare,
    });
    if (payloadLookups.hasErased) for (const cache of [this.#recentTexts, this.textFunctions]) cache.clear();
    if (seal && templates) this.#lastWrites.set(profile, { seal, templates }, templates.ids.size + 1);
    return result;
  }

  #view(
    db: Database,
    profileServices: ProfileServices,
    writing?: { keys: ProfileKeys; digests: RowDigests; now: number | undefined },
    payloadLookups?: PayloadLookups,
  ): View {
    const { keyring, store } = this;
    const profile = profileServices.name;
    const cipher = new Cipher(keyring, db, profile, writing?.keys);
    const rows = new SealedRows(db, store.dialect, profile, writing?.digests);
    return {
      db,
      profile,
      profileServices,
      keyring,
      cipher,
      rows,
      payloads: new Payloads({ db, profile, profileServices, cipher, rows }, payloadLookups),
      fullText: store.dialect.fullText,
      vectors: store.dialect.vectors,
      projects: this.projects,
      timeZone: this.timeZone,
      lookups: this.#lookups,
      now: writing?.now ?? Math.floor(this.clock()),
    };
  }
}

const altered = (profile: string): DocketError =>
  new DocketError(
    'storage_error',
    `The ledger of "${profile}" was altered: its latest signature does not hold, so nothing is added`,
    { hint: DAMAGE_HINT },
  );
