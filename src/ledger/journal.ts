import { type Caller, DocketError, type Keys } from '../base/index.ts';
import { insertRows, type Tables } from '../store/index.ts';
import { signCheckpoint } from './checkpoint.ts';
import { type EntryDetails, type LedgerEntry, sealOf } from './entry.ts';
import { storeTemplate } from './entry-rows.ts';
import { type HeadRow, readHead, writeHead } from './head.ts';
import type { Proof } from './inclusion.ts';
import { type Frontier, leafHash } from './merkle.ts';
import { DAMAGE_HINT, type PayloadRef } from './payloads.ts';
import type { ProfileKit } from './profiles.ts';
import { joinLeaf, splitEntry } from './templates.ts';
import type { View } from './view.ts';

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

/** What a committed write leaves for the next, which may rely on it if it finds the same head. */
export interface LastWrite {
  head: HeadRow;
  templateIds: ReadonlyMap<string, number>;
}

const MOST_TEMPLATES = 20;

export class OpenJournal implements Journal {
  readonly db: View['db'];
  readonly profile: string;
  readonly kit: ProfileKit;
  readonly payloads: View['payloads'];
  readonly fullText: View['fullText'];
  readonly vectors: View['vectors'];
  readonly projects: View['projects'];
  readonly timeZone: View['timeZone'];
  readonly now: number;
  readonly caller: Caller;
  readonly #recordedCaller: LedgerEntry['caller'];
  readonly #keys: Keys;
  readonly #frontier: Frontier;
  readonly #lastWrite: LastWrite | undefined;
  readonly #appended: { row: Tables['ledger_entries']; template: string; leaf: string }[] = [];

  static async open(view: View, caller: Caller, keys: Keys, lastWrite: LastWrite | undefined): Promise<OpenJournal> {
    const { frontier, isGenuine, isKnown } = await readHead(view, keys, lastWrite?.head);
    // Sealing on top of a forged head would make the forgery genuine.
    if (!isGenuine) {
      const message = `The ledger of "${view.profile}" was altered: its latest signature does not hold, so nothing is added`;
      throw new DocketError('storage_error', message, { hint: DAMAGE_HINT });
    }
    return new OpenJournal(view, caller, keys, frontier, isKnown ? lastWrite : undefined);
  }

  private constructor(view: View, caller: Caller, keys: Keys, frontier: Frontier, lastWrite: LastWrite | undefined) {
    this.db = view.db;
    this.profile = view.profile;
    this.kit = view.kit;
    this.payloads = view.payloads;
    this.fullText = view.fullText;
    this.vectors = view.vectors;
    this.projects = view.projects;
    this.timeZone = view.timeZone;
    this.now = view.now;
    this.caller = caller;
    this.#recordedCaller = describeCaller(caller, view.kit);
    this.#keys = keys;
    this.#frontier = frontier;
    this.#lastWrite = lastWrite;
  }

  get nextSeq(): number {
    return this.#frontier.size + 1;
  }

  append({ type, subject, details = {}, payload, policy = this.kit.policyHash() }: NewEntry): number {
    const { profile, now: at, nextSeq: seq } = this;
    const caller = this.#recordedCaller;
    const split = splitEntry({ profile, seq, type, subject, details, policy, caller, payload: payload ?? null }, at);
    const leaf = joinLeaf(split);
    const hash = leafHash(leaf);
    const [seal, peak] = [sealOf(this.kit.sealKey, hash), this.#frontier.append(hash)];
    const row = { profile, seq, type, at, template_id: null, leaf: split.values, seal, peak };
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

  /** Stores the entries and the new head. */
  async close(): Promise<LastWrite | undefined> {
    if (this.#appended.length === 0) return this.#lastWrite;
    const known = this.#lastWrite?.templateIds;
    const templateIds = new Map(known && known.size < MOST_TEMPLATES ? known : []);
    for (const { row, template } of this.#appended) {
      row.template_id = templateIds.get(template) ?? (await storeTemplate(this, template));
      templateIds.set(template, row.template_id);
    }
    await insertRows(
      this.db,
      'ledger_entries',
      this.#appended.map(({ row }) => row),
    );
    return { head: await writeHead(this, this.#frontier), templateIds };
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
