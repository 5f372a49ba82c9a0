import { hmac, type Keys } from '../base/index.ts';
import { bytesIn, runCached, type Tables } from '../store/index.ts';
import { type Checkpoint, signCheckpoint } from './checkpoint.ts';
import { Frontier } from './merkle.ts';
import type { View } from './view.ts';

/** The end of a profile's ledger, as it was last sealed. */
export interface Head {
  frontier: Frontier;
  isGenuine: boolean;
  /** It is the one that the caller wrote last. */
  isKnown: boolean;
  /**
   * Undefined while the ledger is empty, or the head is not genuine. Signing is too slow for every write, and Ed25519
   * gives the same signature whenever it is done.
   */
  checkpoint(): Checkpoint | undefined;
}

export type HeadRow = Tables['ledger_heads'];

/** Before format 10, a head held its checkpoint's signature in place of a seal. */
const SIGNATURE_BYTES = 64;

const headSeal = ({ kit }: View, { size, signed_at, frontier }: Omit<HeadRow, 'profile' | 'signature'>): Buffer =>
  hmac(kit.sealKey, `head ${size} ${signed_at} ${frontier.toString('hex')}`);

const isSameHead = (a: HeadRow, b: HeadRow): boolean =>
  a.size === b.size && a.signed_at === b.signed_at && a.frontier.equals(b.frontier) && a.signature.equals(b.signature);

export async function readHead(view: View, keys: Keys, known?: HeadRow): Promise<Head> {
  const { db, profile } = view;
  const [stored] = await runCached(db, 'head', [profile], () =>
    db.selectFrom('ledger_heads').selectAll().where('profile', '=', profile),
  );
  if (!stored) return { frontier: new Frontier(), isGenuine: true, isKnown: false, checkpoint: () => undefined };
  const row = { ...stored, frontier: bytesIn(stored.frontier), signature: bytesIn(stored.signature) };
  const isSigned = row.signature.length === SIGNATURE_BYTES && new Date(row.signed_at).toJSON() !== null;
  const sign = () => signCheckpoint(keys, profile, new Frontier(row.size, row.frontier), row.signed_at);
  const isKnown = known !== undefined && isSameHead(row, known);
  const isGenuine =
    isKnown || row.signature.equals(isSigned ? Buffer.from(sign().signature, 'hex') : headSeal(view, row));
  return {
    frontier: new Frontier(row.size, row.frontier),
    isGenuine,
    isKnown,
    checkpoint: () => (isGenuine ? sign() : undefined),
  };
}

export async function writeHead(view: View, tree: Frontier): Promise<HeadRow> {
  const { db, profile, now: signed_at } = view;
  const [size, frontier] = [tree.size, tree.pack()];
  const row = { profile, size, frontier, signed_at, signature: headSeal(view, { size, frontier, signed_at }) };
  await runCached(db, 'write head', Object.values(row), () =>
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
      ),
  );
  return row;
}
