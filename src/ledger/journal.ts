import type { Caller, Keys } from '../base/index.ts';
import { insertRows, type Tables } from '../store/index.ts';
import { signCheckpoint } from './checkpoint.ts';
import { type EntryDetails, type LedgerEntry, sealOf } from './entry.ts';
import { cryptValues, hasMetadata } from './entry-rows.ts';
import type { Proof } from './inclusion.ts';
import { type Frontier, leafHash } from './merkle.ts';
import type { PayloadRef } from './payloads.ts';
import { recordCaller } from './recorded-caller.ts';
import { type KnownTemplates, storeTemplates } from './template-store.ts';
import { joinLeaf, splitEntry } from './templates.ts';
import type { View } from './view.ts';

export interface NewEntry {
  type: string;
  subject: string;
  details?: EntryDetails;
  payload?: PayloadRef;
  /** The hash of the policy in force. By default it is the hash of the user's config alone. */
  policy?: string;
}

/**
 * A write transaction on one profile. Its rows and the ledger entries that record them are committed together or not at
 * all.
 */
export interface Journal extends View {
  readonly caller: Caller;
  /** The number that the next entry will get. */
  readonly nextSeq: number;
  append(entry: NewEntry): number;
  /** Appends an entry that commits to `text`, and returns the proof of its inclusion. */
  appendWithProof(entry: NewEntry, text: string): Promise<Proof>;
}

export class OpenJournal implements Journal {
  readonly db: View['db'];
  readonly profile: string;
  readonly profileServices: View['profileServices'];
  readonly keyring: View['keyring'];
  readonly cipher: View['cipher'];
  readonly rows: View['rows'];
  readonly payloads: View['payloads'];
  readonly fullText: View['fullText'];
  readonly vectors: View['vectors'];
  readonly projects: View['projects'];
  readonly timeZone: View['timeZone'];
  readonly lookups: View['lookups'];
  readonly now: number;
  readonly caller: Caller;
  readonly #recordedCaller: LedgerEntry['caller'];
  readonly #keys: Keys;
  readonly #frontier: Frontier;
  readonly #appended: { row: Tables['ledger_entries']; template: string; leaf: string }[] = [];

  /** The journal adds its entries to `frontier`. */
  constructor(view: View, caller: Caller, keys: Keys, frontier: Frontier) {
    this.db = view.db;
    this.profile = view.profile;
    this.profileServices = view.profileServices;
    this.keyring = view.keyring;
    this.cipher = view.cipher;
    this.rows = view.rows;
    this.payloads = view.payloads;
    this.fullText = view.fullText;
    this.vectors = view.vectors;
    this.projects = view.projects;
    this.timeZone = view.timeZone;
    this.lookups = view.lookups;
    this.now = view.now;
    this.caller = caller;
    this.#recordedCaller = recordCaller(view, caller);
    this.#keys = keys;
    this.#frontier = frontier;
  }

  get nextSeq(): number {
    return this.#frontier.size + 1;
  }

  append({ type, subject, details = {}, payload, policy = this.profileServices.policyHash() }: NewEntry): number {
    const { profile, now: at, nextSeq: seq } = this;
    const caller = this.#recordedCaller;
    const split = splitEntry({ profile, seq, type, subject, details, policy, caller, payload: payload ?? null }, at);
    const leaf = joinLeaf(split);
    const hash = leafHash(leaf);
    const [seal, peak] = [sealOf(this.profileServices.sealKey, hash), this.#frontier.append(hash)];
    const values = hasMetadata(split.template)
      ? cryptValues(this.cipher.keys.integrity, seal, split.values)
      : split.values;
    const row = { profile, seq, type, at, template_id: null, leaf: values, seal, peak };
    this.#appended.push({ row, template: split.template, leaf });
    return seq;
  }

  async appendWithProof(entry: NewEntry, text: string): Promise<Proof> {
    const payload = await this.payloads.putOne(text, this.nextSeq);
    const [stored] = await this.payloads.rows([payload.id]);
    const path = this.#frontier.nextPath().map((hash) => hash.toString('hex'));
    this.append({ ...entry, payload });
    return {
      entry: JSON.parse(this.#appended.at(-1)?.leaf ?? ''),
      salt: stored?.salt?.toString('hex') ?? '',
      path,
      checkpoint: signCheckpoint(this.#keys, this.profile, this.#frontier, this.now),
    };
  }

  /** Stores the appended entries with their templates, and returns the templates for the next write to reuse. */
  async storeEntries(earlier: KnownTemplates | undefined): Promise<KnownTemplates> {
    const known = await storeTemplates(
      this,
      this.#appended.map(({ template }) => template),
      earlier,
    );
    await insertRows(
      this.db,
      'ledger_entries',
      this.#appended.map(({ row, template }) => ({ ...row, template_id: known.ids.get(template) ?? null })),
    );
    return known;
  }
}
