import { isDeepStrictEqual } from 'node:util';
import type { View } from '../../ledger/index.ts';
import { isExpired, LOW_CONFIDENCE, type MemoryChange, type MemoryValue, type Revision } from '../model.ts';
import { normalizeForRepeats, repeatHashes, saysTheSame, signatureOf } from '../repeats.ts';
import { currentRevisions, keyHash, liveByHash } from '../revisions.ts';
import { GLOBAL } from '../settings.ts';

type Identity = Pick<MemoryValue, 'namespace' | 'key'>;

/** The part of memory that a commit concerns, with the commit's own changes applied on top. */
export class WorkingCopy {
  readonly #view: View;
  readonly #stored = new Map<string, Revision>();
  readonly #changes = new Map<string, MemoryChange>();
  // These indexes may list targets whose value has changed since, so each use checks the current value.
  readonly #byKey = new Map<string, Set<string>>();
  readonly #bySignature = new Map<string, Set<string>>();

  constructor(view: View) {
    this.#view = view;
  }

  async load(targets: Iterable<string>): Promise<void> {
    for (const revision of (await currentRevisions(this.#view, targets)).values()) this.#learn(revision);
  }

  /** Loads the live items that have one of the keys, or that repeat one of the texts. */
  async loadConflicting(identities: readonly Identity[], contents: readonly string[]): Promise<void> {
    const { profileServices } = this.#view;
    const keys = identities.flatMap(({ namespace, key }) => (key ? keyHash(profileServices, namespace, key) : []));
    for (const revision of await liveByHash(this.#view, 'key_hash', keys)) this.#learn(revision);
    const repeats = contents.flatMap((content) => repeatHashes(profileServices, content));
    for (const revision of await liveByHash(this.#view, 'repeat_hash', repeats)) this.#learn(revision);
  }

  stored(target: string): Revision | undefined {
    return this.#stored.get(target);
  }

  valueOf(target: string): MemoryValue | null {
    const change = this.#changes.get(target);
    return change ? change.after : (this.#stored.get(target)?.value ?? null);
  }

  set(target: string, after: MemoryValue | null, more: Partial<MemoryChange> = {}): void {
    this.#changes.set(target, { ...more, target, before: this.#stored.get(target), after });
    if (after) this.#index(target, after);
  }

  /** Finds another live item with the same key in the same namespace. */
  holderOfKey(identity: Identity, except?: string): string | undefined {
    if (!identity.key) return undefined;
    return [...(this.#byKey.get(placeOf(identity)) ?? [])].find((target) => {
      const value = this.valueOf(target);
      return target !== except && value && placeOf(value) === placeOf(identity);
    });
  }

  /**
   * Finds the live items that make `value` redundant. They say the same, are visible wherever it would be, and last at
   * least as long.
   */
  duplicatesOf(value: MemoryValue, except?: string): string[] {
    return [...(this.#bySignature.get(signatureOf(value.content)) ?? [])].filter((target) => {
      const twin = this.valueOf(target);
      if (target === except || !twin || isExpired(twin, this.#view.now) || !saysTheSame(twin.content, value.content))
        return false;
      // An item that has ended is not a duplicate, because the fact can become true again. Neither is one with
      // different metadata, which may be all that tells two items apart.
      if (twin.validUntil != null && twin.validUntil !== value.validUntil) return false;
      if (value.metadata && !isDeepStrictEqual(twin.metadata, value.metadata)) return false;
      if (value.tier === 'episodic' && value.validFrom !== undefined && twin.validFrom !== value.validFrom)
        return false;
      // Items with different titles are not duplicates: under the titles Alice and Bob, the same words are two facts.
      if (twin.title && value.title && normalizeForRepeats(twin.title) !== normalizeForRepeats(value.title))
        return false;
      const isSeen =
        [value.namespace, GLOBAL].includes(twin.namespace) &&
        twin.confidence >= Math.min(value.confidence, LOW_CONFIDENCE);
      return isSeen && (twin.expiresAt === null || value.expiresAt !== null);
    });
  }

  /** Lists the changes, except those that leave their target as it was. */
  changes(): MemoryChange[] {
    return [...this.#changes.values()].filter(
      ({ before, after, past }) => past?.length || !isSame(before?.value ?? null, after),
    );
  }

  #learn(revision: Revision): void {
    this.#stored.set(revision.target, revision);
    if (revision.value) this.#index(revision.target, revision.value);
  }

  #index(target: string, value: MemoryValue): void {
    if (value.tier === null) return;
    const add = (index: Map<string, Set<string>>, name: string) =>
      index.set(name, (index.get(name) ?? new Set<string>()).add(target));
    if (value.key) add(this.#byKey, placeOf(value));
    add(this.#bySignature, signatureOf(value.content));
  }
}

const placeOf = ({ namespace, key }: Identity): string => `${namespace}\0${key?.normalize('NFC')}`;

function isSame(a: MemoryValue | null, b: MemoryValue | null): boolean {
  if (!a || !b) return a === b;
  // Blocks are compared by their text alone, because a block's confidence only describes its last edit.
  const substance = ({
    createdAt: _,
    updatedAt: __,
    provenance: ___,
    validUntil = null,
    metadata = {},
    ...fields
  }: MemoryValue) =>
    fields.tier ? { validFrom: undefined, hides: undefined, ...fields, validUntil, metadata } : fields.content;
  return isDeepStrictEqual(substance(a), substance(b));
}
