import { type Keys, Lru } from '../base/index.ts';
import { type Database, runCached } from '../store/index.ts';
import { type Checkpoint, isSigned, signCheckpoint, statementOf } from './checkpoint.ts';
import { Frontier } from './merkle.ts';

/** The end of a profile's ledger, as it was last signed. */
export interface Head {
  frontier: Frontier;
  /** Undefined while the ledger is empty. */
  checkpoint: Checkpoint | undefined;
  isGenuine: boolean;
}

/** A checkpoint that this process has just signed, key and all, need not be verified. */
const lastSigned = new Lru<string>(10_000);

export async function readHead(db: Database, keys: Keys, profile: string): Promise<Head> {
  const [row] = await runCached(db, 'head', [profile], () =>
    db.selectFrom('ledger_heads').selectAll().where('profile', '=', profile),
  );
  if (!row) return { frontier: new Frontier(), checkpoint: undefined, isGenuine: true };
  const frontier = new Frontier(row.size, row.frontier);
  const checkpoint = {
    ...statementOf(keys, profile, frontier, row.signed_at),
    signature: row.signature.toString('hex'),
  };
  return {
    frontier,
    checkpoint,
    isGenuine: lastSigned.get(profile) === JSON.stringify(checkpoint) || isSigned(checkpoint),
  };
}

export async function writeHead(db: Database, keys: Keys, profile: string, frontier: Frontier, at: number) {
  const checkpoint = signCheckpoint(keys, profile, frontier, at);
  lastSigned.set(profile, JSON.stringify(checkpoint), 1);
  const head = {
    size: frontier.size,
    frontier: frontier.pack(),
    signed_at: at,
    signature: Buffer.from(checkpoint.signature, 'hex'),
  };
  await runCached(db, 'write head', [profile, ...Object.values(head), ...Object.values(head)], () =>
    db
      .insertInto('ledger_heads')
      .values({ profile, ...head })
      .onConflict((conflict) => conflict.column('profile').doUpdateSet(head)),
  );
}
