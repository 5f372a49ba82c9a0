import {
  type Config,
  DocketError,
  HOUR,
  instantOf,
  lowestTrust,
  newId,
  type TimeZone,
  type Trust,
} from '../../base/index.ts';
import { servedPackets, trustOfAuthor } from '../../context/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { messageRowWithId, zoneOf } from '../../sessions/index.ts';
import { type BlockEdit, type Edit, isBlockEdit } from '../edits.ts';
import { Masker } from '../gates/masking.ts';
import { defaultConfidence } from '../gates/review.ts';
import { blockTarget, describeTarget, type MemoryValue, type Provenance, startOf } from '../model.ts';
import { requireLive, resolveItem } from '../revisions.ts';
import { blockNamed, GLOBAL, namespacesNamed } from '../settings.ts';
import { editedText } from './block-text.ts';
import type { Skip } from './commit.ts';
import { echoesAmong } from './echoes.ts';
import { type Insert, type Replace, setsItem, targetOf, targetsReadBy } from './edit-targets.ts';
import type { CommitProposal } from './submit.ts';
import { WorkingCopy } from './working-copy.ts';

/** Matches the whole id of an item or of a message. */
const WHOLE_ID = /^[0-9a-f]{24}(:\d{1,9})?$/;

/** Masks the secrets in the edits, and expands their item ids and namespaces. */
export async function normalizeEdits(journal: Journal, edits: readonly Edit[], masker: Masker): Promise<Edit[]> {
  const whole = (id: string) => (WHOLE_ID.test(id) ? id : resolveItem(journal, id));
  const settled: Edit[] = [];
  for (const given of edits) {
    const edit = masker.fields(given);
    if ('item' in edit) edit.item = await whole(edit.item);
    if ('supersedes' in edit && edit.supersedes) edit.supersedes = await whole(edit.supersedes);
    if ('namespace' in edit && edit.namespace) edit.namespace = namespacesNamed(edit.namespace, journal.projects)[0];
    if ('derivedFrom' in edit && edit.derivedFrom) edit.derivedFrom = await Promise.all(edit.derivedFrom.map(whole));
    settled.push(edit);
  }
  return settled;
}

interface EditRequest {
  message: string;
  edits: readonly Edit[];
  id?: string;
  /** The trust with which the edits were staged, which may be lower than the author's trust now. */
  trust?: Trust;
}

/** Works out what edits would change. It writes nothing. */
export async function planEdits(journal: Journal, config: Config, request: EditRequest): Promise<CommitProposal> {
  const { message, id = newId() } = request;
  const masker = new Masker(journal.profileServices.redact);
  const edits = await normalizeEdits(journal, request.edits, masker);
  const trust = lowestTrust([await trustOfAuthor(journal), request.trust ?? 'owner']);
  const planner = new Planner(journal, config, id, trust, await zoneOf(journal));
  await planner.plan(edits);
  const [packetId] = journal.caller.role === 'agent' ? await servedPackets(journal, journal.caller).latest(1) : [];
  const { copy, skipped, confidence, repeats } = planner;
  return { id, kind: 'edit', message, changes: copy.changes(), trust, confidence, skipped, repeats, masker, packetId };
}

class Planner {
  readonly copy: WorkingCopy;
  readonly skipped: Skip[] = [];
  readonly confidence = new Map<string, number>();
  readonly repeats: NonNullable<CommitProposal['repeats']> = [];
  readonly #zone: TimeZone;
  readonly #journal: Journal;
  readonly #config: Config;
  readonly #stamp: Provenance;
  readonly #messageTrust = new Map<string, Trust>();

  constructor(journal: Journal, config: Config, commitId: string, trust: Trust, zone: TimeZone) {
    const { actor, role, sessionId } = journal.caller;
    this.copy = new WorkingCopy(journal);
    this.#journal = journal;
    this.#config = config;
    this.#zone = zone;
    this.#stamp = { trust, actor, role, commitId, sessionId, derivedFrom: [], promotedBy: null };
  }

  async plan(edits: readonly Edit[]): Promise<void> {
    const itemEdits = edits.filter(setsItem);
    await this.copy.load(targetsReadBy(edits));
    const identities = itemEdits.map((edit) => {
      const old = edit.op === 'replace' ? this.copy.valueOf(edit.item) : null;
      return { namespace: edit.namespace ?? old?.namespace ?? GLOBAL, key: edit.key ?? old?.key ?? null };
    });
    await this.#loadMessages(itemEdits.flatMap((edit) => edit.derivedFrom ?? []));
    const inserts = itemEdits.filter((edit) => edit.op === 'insert');
    await this.copy.loadConflicting(
      identities,
      inserts.map(({ content }) => content),
    );
    // An insert with a key is never treated as an echo, because a fact may deliberately return to an earlier value.
    const echoes = await echoesAmong(
      this.#journal,
      inserts.flatMap(({ key, content }) => (key ? [] : content)),
    );

    for (const [index, edit] of edits.entries()) {
      this.#assertVersion(edit);
      if (isBlockEdit(edit)) this.#editBlock(edit);
      else if (edit.op === 'replace') this.#replace(edit);
      else if (edit.op === 'delete') this.#set(edit.item, this.#live(edit.item) && null, edit);
      else this.#insert(edit, index, !edit.key && echoes.has(edit.content));
    }
  }

  async #loadMessages(ids: readonly string[]): Promise<void> {
    for (const id of new Set(ids.filter((one) => one.includes(':')))) {
      const row = await messageRowWithId(this.#journal, id);
      if (!row || row.erased_seq !== null)
        throw new DocketError('not_found', `There is no message ${id} in this profile`);
      if (row.stays) {
        throw new DocketError('forbidden', `Message ${id} is localOnly, and memory gets into packets that may leave`, {
          hint: 'If the fact may leave this machine, commit it without that message in derivedFrom.',
        });
      }
      this.#messageTrust.set(id, row.trust);
    }
  }

  #assertVersion(edit: Edit): void {
    const target = targetOf(edit);
    if (target === undefined || !('expectVersion' in edit) || edit.expectVersion === undefined) return;
    const stored = this.copy.stored(target);
    const version = stored?.version ?? 0;
    if (version === edit.expectVersion || (!stored && !isBlockEdit(edit))) return;
    const since = stored ? ` since commit ${stored.commitId}` : '';
    throw new DocketError(
      'conflict',
      `The ${describeTarget(target)} is at version ${version}${since}, not ${edit.expectVersion}`,
      {
        hint: 'Read it again, and make the edit on what it says now.',
        details: { target, version, expectVersion: edit.expectVersion },
      },
    );
  }

  #editBlock(edit: BlockEdit): void {
    const target = blockTarget(edit.block);
    const old = this.copy.valueOf(target);
    // The block must be in the config, except for a deletion from a stored block, so that a block that was removed from
    // the config can still be emptied.
    if (!old || edit.op !== 'delete') blockNamed(edit.block, this.#config);
    const content = editedText(old?.content ?? '', edit);
    const keepsText = edit.op === 'insert' || edit.selector !== undefined;
    const value = { ...this.#blank(edit), content, createdAt: old?.createdAt ?? this.#journal.now };
    this.#set(
      target,
      content.trim() === '' ? null : { ...value, provenance: this.#provenance([], keepsText ? old : null) },
      edit,
    );
  }

  #insert(edit: Insert, index: number, isEcho: boolean): void {
    const { op: _, derivedFrom = [], supersedes, ...fields } = edit;
    const provenance = this.#provenance(derivedFrom);
    const stated = this.#withExpiry(
      this.#withFields({ ...this.#blank(edit), tier: 'archival', provenance }, fields),
      edit,
    );
    const holder = this.copy.holderOfKey(stated);
    const rivals = [...new Set([holder, supersedes])].filter((target) => target !== undefined);
    const value = this.#inTime(
      stated,
      rivals.map((target) => this.#live(target)),
      edit,
    );
    const replaced = value.validUntil === stated.validUntil && value.key === stated.key ? rivals : [];
    const twins = this.copy.duplicatesOf(value);
    // With a key or `supersedes`, only the item that would be replaced counts as a repeat. The same words under another
    // key are another fact.
    const twin = value.key || supersedes ? twins.find((target) => rivals.includes(target)) : twins[0];
    if (twin)
      for (const source of derivedFrom.filter((id) => id.includes(':'))) this.repeats.push({ source, target: twin });
    if (twin || isEcho)
      return void this.skipped.push(
        twin ? { edit: index, reason: 'repeat', item: twin } : { edit: index, reason: 'from_packet' },
      );

    const isAdoptable = (other: MemoryValue | null) =>
      other?.key === null && other.namespace === value.namespace && other.tier === value.tier;
    const keyless =
      value.tier === 'episodic' ? undefined : twins.find((target) => isAdoptable(this.copy.valueOf(target)));
    const id = keyless ?? newId();
    for (const target of replaced) this.#set(target, null, edit, id);
    if (keyless)
      this.#replace({ op: 'replace', item: keyless, key: value.key, pinned: edit.pinned, confidence: edit.confidence });
    else this.#set(id, value, edit);
  }

  /**
   * Places a new fact in time among those that it competes with. It inherits their pin. If it is older than one of
   * them, it is stored as a past fact instead.
   */
  #inTime(value: MemoryValue, rivals: readonly MemoryValue[], { pinned }: Insert): MemoryValue {
    const [validFrom, validUntil] = [
      value.validFrom ?? Number.POSITIVE_INFINITY,
      value.validUntil ?? Number.POSITIVE_INFINITY,
    ];
    const later = rivals.find(
      (rival) => (rival.validFrom ?? Number.NEGATIVE_INFINITY) > validFrom || validUntil <= startOf(rival),
    );
    if (later) return { ...value, key: null, validUntil: Math.min(validUntil, startOf(later)) };
    return { ...value, pinned: pinned ?? rivals.some((rival) => rival.pinned) };
  }

  /** Applies the fields that an edit sets to a value. */
  #withFields(
    old: MemoryValue,
    { validFrom, validUntil, ...fields }: Pick<Replace, 'validFrom' | 'validUntil'>,
  ): MemoryValue {
    const times = {
      validFrom: validFrom && instantOf(validFrom, this.#zone),
      validUntil: validUntil && instantOf(validUntil, this.#zone),
    };
    const value = { ...old, ...given({ ...fields, ...times }) };
    if (value.validFrom !== undefined && value.validUntil != null && value.validUntil < value.validFrom)
      throw new DocketError('invalid_input', "An item's validUntil must not be before its validFrom");
    return value;
  }

  #replace(edit: Replace): void {
    const { op: _, item, expectVersion: __, derivedFrom, ...fields } = edit;
    const old = this.#live(item);
    const provenance = this.#provenance(derivedFrom ?? [], edit.content === undefined ? old : null);
    if (derivedFrom === undefined) provenance.derivedFrom = old.provenance.derivedFrom;
    const changed = { ...this.#withFields(old, fields), updatedAt: this.#journal.now, provenance };
    const value = changed.tier === old.tier ? changed : this.#withExpiry(changed, edit);
    const holder = this.copy.holderOfKey(value, item);
    if (holder) {
      throw new DocketError('conflict', `The ${describeTarget(holder)} has that key already`, {
        hint: 'Insert with the key to supersede it.',
      });
    }
    this.#set(item, value, edit);
  }

  #set(target: string, value: MemoryValue | null, edit: Edit, supersededBy?: string): void {
    const confidence = edit.confidence ?? defaultConfidence(this.#journal.caller);
    this.confidence.set(target, Math.min(confidence, this.confidence.get(target) ?? 1));
    this.copy.set(target, value, supersededBy ? { supersededBy } : {});
  }

  #live(item: string): MemoryValue {
    const value = this.copy.valueOf(item);
    if (value) return value;
    if (!this.copy.stored(item))
      throw new DocketError('not_found', `There is no item ${item} in this profile`, {
        hint: 'Inherited items are read-only.',
      });
    requireLive(this.copy.stored(item), item);
    throw new DocketError('invalid_input', `An earlier edit of this commit removes the ${describeTarget(item)}`);
  }

  #blank({ confidence = defaultConfidence(this.#journal.caller) }: Edit): MemoryValue {
    const { now } = this.#journal;
    return {
      content: '',
      title: null,
      tags: [],
      key: null,
      tier: null,
      namespace: GLOBAL,
      confidence,
      pinned: false,
      createdAt: now,
      updatedAt: now,
      expiresAt: null,
      provenance: this.#stamp,
    };
  }

  #withExpiry(value: MemoryValue, { expiresAt }: Insert | Replace): MemoryValue {
    const usual =
      value.tier === 'working' ? this.#journal.now + Math.round(this.#config.memory.workingHours * HOUR) : null;
    return { ...value, expiresAt: expiresAt ?? usual };
  }

  /**
   * Builds a value's provenance. Text keeps the trust of its sources, so that an edit or a summary cannot launder
   * external text.
   */
  #provenance(derivedFrom: string[], kept?: MemoryValue | null): Provenance {
    const sources = derivedFrom.map((id) => this.#messageTrust.get(id) ?? this.#live(id).provenance.trust);
    const inherited = this.#stamp.role === 'owner' ? [] : [...sources, kept?.provenance.trust ?? 'owner'];
    return { ...this.#stamp, derivedFrom, trust: lowestTrust([this.#stamp.trust, ...inherited]) };
  }
}

/** Drops the fields that an edit leaves undefined. */
function given<Fields extends object>(fields: Fields): Partial<MemoryValue> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
