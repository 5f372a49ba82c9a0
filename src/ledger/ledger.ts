import { type Caller, type Clock, type Config, type Keys, Lru, ProjectRegistry } from '../base/index.ts';
import type { Database, Store } from '../store/index.ts';
import type { RowCheck } from './index-rows.ts';
import { type Journal, type LastWrite, OpenJournal } from './journal.ts';
import { Payloads } from './payloads.ts';
import { type ProfileKit, profileKits } from './profiles.ts';
import type { View } from './view.ts';

const REMEMBERED_TEMPLATES = 10_000;

/** The way to the store for everything above it. */
export class Ledger {
  readonly store: Store;
  readonly keys: Keys;
  readonly clock: Clock;
  readonly kitOf: (profile: string) => Promise<ProfileKit>;
  readonly rowChecks: readonly RowCheck[];
  readonly projects: ProjectRegistry;
  readonly timeZone: string | undefined;
  readonly #lastWrites = new Lru<LastWrite>(REMEMBERED_TEMPLATES);

  constructor(
    store: Store,
    keys: Keys,
    config: Config,
    clock: Clock,
    rowChecks: readonly RowCheck[],
    dataFolder?: string,
  ) {
    this.projects = new ProjectRegistry(dataFolder, config);
    this.timeZone = config.timeZone;
    this.rowChecks = rowChecks;
    this.store = store;
    this.keys = keys;
    this.clock = clock;
    this.kitOf = profileKits(keys, config);
  }

  async read<Result>(profile: string, work: (view: View) => Promise<Result>): Promise<Result> {
    const kit = await this.kitOf(profile);
    return this.store.read((db) => work(this.#view(db, kit)));
  }

  /** For rows that follow from others and can be made again, such as vectors. They need no entry. */
  async writeDerived<Result>(profile: string, work: (view: View) => Promise<Result>): Promise<Result> {
    const kit = await this.kitOf(profile);
    return this.store.write(profile, (db) => work(this.#view(db, kit)));
  }

  async write<Result>(caller: Caller, work: (journal: Journal) => Promise<Result>): Promise<Result> {
    const { profile } = caller;
    const kit = await this.kitOf(profile);
    const { result, written } = await this.store.write(profile, async (db) => {
      const journal = await OpenJournal.open(this.#view(db, kit), caller, this.keys, this.#lastWrites.get(profile));
      return { result: await work(journal), written: await journal.close() };
    });
    if (written) this.#lastWrites.set(profile, written, written.templateIds.size);
    return result;
  }

  #view(db: Database, kit: ProfileKit): View {
    const payloads = new Payloads(db, kit.name, kit.payloadKey);
    return {
      db,
      profile: kit.name,
      kit,
      payloads,
      fullText: this.store.dialect.fullText,
      vectors: this.store.dialect.vectors,
      projects: this.projects,
      timeZone: this.timeZone,
      now: Math.floor(this.clock()),
    };
  }
}
