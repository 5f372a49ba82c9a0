import type { Keys } from '../base/index.ts';
import type { Database } from '../store/index.ts';
import { type Checkpoint, isSigned, signCheckpoint, statementOf } from './checkpoint.ts';
import { Frontier } from './merkle.ts';

/** The end of a profile's ledger, as it was last signed. */
export interface Head {
  frontier: Frontier;
  /** Undefined while the ledger is empty. */
  checkpoint: Checkpoint | undefined;
  isGenuine: boolean;
}

export async function readHead(db: Database, keys: Keys, profile: string): Promise<Head> {
  const row = await db.selectFrom('ledger_heads').selectAll().where('profile', '=', profile).executeTakeFirst();
  if (!row) return { frontier: new Frontier(), checkpoint: undefined, isGenuine: true };
  const frontier = new Frontier(row.size, row.frontier);
  const checkpoint = {
    ...statementOf(keys, profile, frontier, row.signed_at),
    signature: row.signature.toString('hex'),
  };
  return { frontier, checkpoint, isGenuine: isSigned(checkpoint) };
}

export async function writeHead(db: Database, keys: Keys, profile: string, frontier: Frontier, at: number) {
  const { signature } = signCheckpoint(keys, profile, frontier, at);
  const head = {
    size: frontier.size,
    frontier: frontier.pack(),
    signed_at: at,
    signature: Buffer.from(signature, 'hex'),
  };
  await db
    .insertInto('ledger_heads')
    .values({ profile, ...head })
    .onConflict((conflict) => conflict.column('profile').doUpdateSet(head))
    .execute();
}
