import { decrypt, encrypt } from '../base/index.ts';
import { bytesIn, cached, runCached, type Tables, write } from '../store/index.ts';
import { type Checkpoint, signCheckpoint } from './checkpoint.ts';
import type { ProfileKeys } from './keyring.ts';
import { Frontier } from './merkle.ts';
import { RowDigests } from './row-digests.ts';
import type { View } from './view.ts';

/** The head of a profile's ledger: its Merkle frontier and the digests of its rows, as the last write sealed them. */
export interface Head {
  frontier: Frontier;
  /** Whether the head's seal is valid. A profile without a head counts as genuine and empty. */
  isGenuine: boolean;
  /** The head's sealed contents. They are undefined if there is no head, or if it is not genuine. */
  sealed?: {
    keys: ProfileKeys;
    digests: RowDigests;
    signedAt: number;
    /** The head's seal, which is different after every write. */
    seal: Buffer;
    /** Whether there are entries after the head, which means that someone has put an earlier head back. */
    isOutdated: boolean;
  };
  /**
   * Signs a checkpoint for this head. Returns undefined if the ledger is empty or the head is not genuine. Signing is
   * too slow to do on every write, and Ed25519 gives the same signature at any later time.
   */
  checkpoint(): Checkpoint | undefined;
}

type HeadSource = Pick<View, 'db' | 'profile' | 'keyring'>;

const contextOf = ({ size, signed_at, frontier }: Omit<Tables['ledger_heads'], 'profile' | 'signature'>): string =>
  `head ${size} ${signed_at} ${frontier.toString('hex')}`;

export const selectHead = ({ db, profile }: Pick<View, 'db' | 'profile'>) =>
  runCached(db, 'head', [profile, profile], () =>
    db
      .selectFrom('ledger_heads as head')
      .leftJoin('profile_keys', 'profile_keys.profile', 'head.profile')
      .select(({ selectFrom }) => [
        'size',
        'frontier',
        'signed_at',
        'signature',
        'wrapped',
        selectFrom('ledger_entries as entry')
          .select(({ fn }) => fn.max<number | null>('seq').as('seq'))
          // The profile is compared by value, because Citus would query every shard if this referred to the head's
          // column.
          .where('entry.profile', '=', profile)
          .as('last_seq'),
      ])
      .where('head.profile', '=', profile),
  );

export async function readHead({ db, profile, keyring }: HeadSource): Promise<Head> {
  const [row] = await selectHead({ db, profile });
  if (!row) return { frontier: new Frontier(), isGenuine: true, checkpoint: () => undefined };
  const { size, signed_at: signedAt } = row;
  const [packed, seal] = [bytesIn(row.frontier), bytesIn(row.signature)];
  const keys = row.wrapped && (await keyring.unwrap(db, profile, row.wrapped));
  const digests = keys && decrypt(keys.integrity, seal, contextOf({ size, signed_at: signedAt, frontier: packed }));
  const frontier = new Frontier(size, packed);
  if (!keys || !digests) return { frontier, isGenuine: false, checkpoint: () => undefined };
  return {
    frontier,
    isGenuine: true,
    sealed: {
      keys,
      digests: new RowDigests(keys.integrity, digests),
      signedAt,
      seal,
      isOutdated: (row.last_seq ?? 0) > size,
    },
    checkpoint: () =>
      size > 0 ? signCheckpoint(keyring.storeKeys, profile, new Frontier(size, packed), signedAt) : undefined,
  };
}

/** Returns the digests of the profile's rows, unless its head is missing, forged or an earlier one. */
export async function readDigests(place: HeadSource): Promise<RowDigests | undefined> {
  const { sealed } = await readHead(place);
  return sealed?.isOutdated ? undefined : sealed?.digests;
}

/** Seals and stores a head, and returns its seal. */
export async function writeHead(
  { db, profile }: Pick<View, 'db' | 'profile'>,
  { integrity }: ProfileKeys,
  { tree, signedAt, digests }: { tree: Frontier; signedAt: number; digests: RowDigests },
): Promise<Buffer> {
  const end = { size: tree.size, frontier: tree.pack(), signed_at: signedAt };
  const row = { profile, ...end, signature: encrypt(integrity, digests.pack(), contextOf(end)) };
  const upsert = () =>
    db
      .insertInto('ledger_heads')
      .values(row)
      .onConflict((conflict) =>
        conflict.column('profile').doUpdateSet(({ ref }) => ({
          size: ref('excluded.size'),
          frontier: ref('excluded.frontier'),
          signed_at: ref('excluded.signed_at'),
          signature: ref('excluded.signature'),
        })),
      );
  await write(db, cached(db, 'write head', Object.values(row), upsert));
  return row.signature;
}
