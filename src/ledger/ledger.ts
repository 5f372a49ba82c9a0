import { type Caller, type Clock, type Config, canonicalJson, DocketError, isoTime, type Keys } from '../base/index.ts';
import { type Database, type FullText, insertRows, type Store, type Tables, type VectorIndex } from '../store/index.ts';
import { signCheckpoint } from './checkpoint.ts';
import { compress } from './compression.ts';
import { type EntryDetails, type LedgerEntry, leafOf, sealOf } from './entry.ts';
import { readHead, writeHead } from './head.ts';
import type { Proof } from './inclusion.ts';
import type { RowCheck } from './index-rows.ts';
import { leafHash } from './merkle.ts';
import { DAMAGE_HINT, type PayloadRef, Payloads } from './payloads.ts';
import { type ProfileKit, profileKits } from './profiles.ts';

/** One profile's data, in one state. */
export interface View {
  readonly db: Database;
  readonly profile: string;
  readonly kit: ProfileKit;
  readonly payloads: Payloads;
  readonly fullText: FullText;
  readonly vectors: VectorIndex;
  readonly now: number;
}

export interface NewEntry {
  type: string;
  subject: string;
  details?: EntryDetails;
  payload?: PayloadRef;
  /** The hash of the policy in force, where that is more than the user's config. */
  policy?: string;
}

/** A transaction in which rows and the entries that record them land together or not at all. */
export interface Journal extends View {
  readonly caller: Caller;
  /** The number that the next entry will get. */
  readonly nextSeq: number;
  append(entry: NewEntry): number;
  /** Appends an entry that commits to `text`, and proves it. */
  appendWithProof(entry: NewEntry, text: string): Promise<Proof>;
}

/** The way to the store for everything above it. */
export class Ledger {
  readonly store: Store;
  readonly keys: Keys;
  readonly clock: Clock;
  readonly kitOf: (profile: string) => Promise<ProfileKit>;

  readonly rowChecks: readonly RowCheck[];

  constructor(store: Store, keys: Keys, config: Config, clock: Clock, rowChecks: readonly RowCheck[]) {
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
    const recordedCaller = describeCaller(caller, kit);
    return this.store.write(profile, async (db) => {
      const { frontier, isGenuine } = await readHead(db, this.keys, profile);
      // Signing on top of a forged head would make the forgery genuine.
      if (!isGenuine) {
        const message = `The ledger of "${profile}" was altered: its latest signature does not hold, so nothing is added`;
        throw new DocketError('storage_error', message, { hint: DAMAGE_HINT });
      }
      const view = this.#view(db, kit);
      const rows: Tables['ledger_entries'][] = [];
      const journal: Journal = {
        ...view,
        caller,
        get nextSeq() {
          return frontier.size + 1;
        },
        append({ type, subject, details = {}, payload, policy = kit.policyHash() }) {
          const seq = frontier.size + 1;
          const leaf = Buffer.from(
            canonicalJson({
              version: 1,
              profile,
              seq,
              at: isoTime(view.now),
              type,
              subject,
              details,
              policy,
              caller: recordedCaller,
              payload: payload ?? null,
            } satisfies LedgerEntry),
          );
          const hash = leafHash(leaf);
          rows.push({
            profile,
            seq,
            type,
            at: view.now,
            leaf: compress(leaf),
            seal: sealOf(kit.sealKey, hash),
            peak: frontier.append(hash),
          });
          return seq;
        },
        appendWithProof: async (entry, text) => {
          const payload = await view.payloads.putOne(text, journal.nextSeq);
          const [stored] = await view.payloads.rows([payload.id]);
          const path = frontier.nextPath().map((hash) => hash.toString('hex'));
          journal.append({ ...entry, payload });
          const checkpoint = signCheckpoint(this.keys, profile, frontier, view.now);
          return {
            entry: JSON.parse(rows.slice(-1).map(leafOf).join()),
            salt: stored?.salt?.toString('hex') ?? '',
            path,
            checkpoint,
          };
        },
      };
      const result = await work(journal);
      if (rows.length > 0) {
        await insertRows(db, 'ledger_entries', rows);
        await writeHead(db, this.keys, profile, frontier, view.now);
      }
      return result;
    });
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
      now: Math.floor(this.clock()),
    };
  }
}

function describeCaller(
  { actor, role, surface, sessionId, requestId, metadata }: Caller,
  { redact }: ProfileKit,
): LedgerEntry['caller'] {
  const masked = Object.entries(metadata).map(([key, value]) => {
    // Scanned with its key, since a value may be a secret only by its name.
    const label = `${key}: `;
    const text = typeof value === 'string' ? redact(label + value).text : undefined;
    return [redact(key).text, text?.startsWith(label) ? text.slice(label.length) : (text ?? value)];
  });
  return { actor, role, surface, sessionId, requestId, metadata: Object.fromEntries(masked) };
}
