// Encrypts and seals the profiles of a store from before format 14. The work is done in short transactions, each of
// which records its progress, so it can be interrupted and several processes can share it. The upgrade changes no
// hashes.
import { DocketError, encrypt, hmac, type Keys } from '../base/index.ts';
import {
  bytesIn,
  type Database,
  ENCRYPTING,
  insertRows,
  readMetaValue,
  type Tables,
  updateRows,
  writeMetaValue,
} from '../store/index.ts';
import { signCheckpoint } from './checkpoint.ts';
import { draftContext, packContext } from './cipher-contexts.ts';
import { decompress } from './compression.ts';
import { cryptValues, hasMetadata } from './entry-rows.ts';
import { writeHead } from './head.ts';
import { damagedKeys, type ProfileKeys } from './keyring.ts';
import type { Ledger } from './ledger.ts';
import { Frontier } from './merkle.ts';
import { contextOfBody } from './payloads.ts';
import { keyFor } from './profile-services.ts';
import { RowDigests } from './row-digests.ts';
import { SealedRows } from './sealed-rows.ts';
import { SEALED_TABLES } from './tables.ts';
import { isCommitted } from './verify/texts.ts';

interface UpgradeProgress {
  /** The profile that is being upgraded, or was upgraded last. */
  profile?: string;
  /** The index of the profile's next step, and the last row that this step has done. */
  step?: number;
  after?: number;
}

interface UpgradeContext {
  ledger: Ledger;
  db: Database;
  profile: string;
  keys: ProfileKeys;
}

/** Upgrades some rows after the one numbered `after`. Returns the last one's number, or undefined if none are left. */
type UpgradeStep = (upgrading: UpgradeContext, after: number) => Promise<number | undefined>;

const ROWS_PER_STEP = 200;
const STEPS_PER_TRANSACTION = 12;

const encryptPayloads: UpgradeStep = async ({ db, profile, keys }, after) => {
  const own = db.selectFrom('payloads').selectAll().where('profile', '=', profile);
  const rows = await own.where('id', '>', after).orderBy('id').limit(ROWS_PER_STEP).execute();
  for (const row of rows) {
    if (row.body === null) continue;
    const text = decompress(bytesIn(row.body));
    const isIntact =
      isCommitted({ ...row, body: text }) &&
      row.address !== null &&
      hmac(keyFor(keys.secret, 'payload'), text).equals(bytesIn(row.address));
    // A text that was tampered with before the upgrade is encrypted under a wrong context, so that reading it still
    // fails.
    const body = encrypt(keys.text, bytesIn(row.body), isIntact ? contextOfBody(row) : 'damaged');
    await updateRows(db, 'payloads', { profile, id: row.id }, { body });
  }
  return rows.at(-1)?.id;
};

const encryptEntries: UpgradeStep = async ({ db, profile, keys }, after) => {
  const rows = await db
    .selectFrom('ledger_entries as entry')
    .innerJoin('entry_templates as template', (join) =>
      join.onRef('template.profile', '=', 'entry.profile').onRef('template.id', '=', 'entry.template_id'),
    )
    .select(['seq', 'leaf', 'seal', 'text'])
    .where('entry.profile', '=', profile)
    .where('seq', '>', after)
    .orderBy('seq')
    .limit(ROWS_PER_STEP)
    .execute();
  for (const { seq, leaf, seal } of rows.filter(({ text }) => hasMetadata(String(text))))
    await updateRows(db, 'ledger_entries', { profile, seq }, { leaf: cryptValues(keys.integrity, seal, leaf) });
  return rows.at(-1)?.seq;
};

const encryptPack: UpgradeStep = async ({ db, profile, keys }, after) => {
  const own = db.selectFrom('packs').selectAll().where('profile', '=', profile);
  const row = await own.where('seq', '>', after).orderBy('seq').limit(1).executeTakeFirst();
  if (!row) return undefined;
  // The row is deleted and inserted again, because the database refuses to update a pack.
  await db.deleteFrom('packs').where('profile', '=', profile).where('id', '=', row.id).execute();
  await insertRows(db, 'packs', [{ ...row, document: encrypt(keys.text, bytesIn(row.document), packContext(row.id)) }]);
  return row.seq;
};

const encryptDrafts: UpgradeStep = async ({ db, profile, keys }) => {
  const rows = await db.selectFrom('memory_drafts').selectAll().where('profile', '=', profile).execute();
  for (const { id, document } of rows) {
    const encrypted = encrypt(keys.text, Buffer.from(document), draftContext(id));
    await updateRows(db, 'memory_drafts', { profile, id }, { document: encrypted.toString('base64') });
  }
  return undefined;
};

/**
 * Only these tables could have rows before a profile's first entry. Any other row of a profile without a head was
 * planted.
 */
const TABLES_BEFORE_A_HEAD = ['memory_drafts', 'barred_calls'] as const;

const sealRows: UpgradeStep = async ({ ledger, db, profile, keys }) => {
  const head = await db.selectFrom('ledger_heads').selectAll().where('profile', '=', profile).executeTakeFirst();
  // A forged head is left as it is, so that it still fails verification.
  if (head && !wasGenuine(head, keys, ledger.keys)) return undefined;
  const digests = new RowDigests(keys.integrity);
  const stored = new SealedRows(db, ledger.store.dialect, profile, undefined);
  for (const table of head ? SEALED_TABLES : TABLES_BEFORE_A_HEAD)
    for await (const rows of stored.scan(table)) digests.add(table, rows);
  const tree = new Frontier(head?.size, head?.frontier);
  await writeHead({ db, profile }, keys, { tree, digests, signedAt: head?.signed_at ?? Math.floor(ledger.clock()) });
  return undefined;
};

const STEPS = [encryptPayloads, encryptEntries, encryptPack, encryptDrafts, sealRows];

export async function upgradeStore(ledger: Ledger): Promise<void> {
  const { store } = ledger;
  if ((await store.query((db) => readMetaValue(db, ENCRYPTING))) === undefined) return;
  // Keys can be rotated only in an upgraded store. If there are retired keys, someone must have planted the upgrade
  // marker to get changed rows sealed.
  if (ledger.keys.retired.length > 0)
    throw new DocketError('storage_error', 'The store was changed to look like one of an older format', {
      hint: 'Restore it from a backup.',
    });
  while (await store.write(null, (db) => advance(ledger, db)));
  await store.dialect
    .rewriteFiles(['payloads', 'packs', 'memory_drafts', 'ledger_entries'])
    .catch((error) => Promise.reject(store.explain(error)));
  await store.write(null, (db) => writeMetaValue(db, ENCRYPTING, undefined));
}

/** Runs the next few upgrade steps, and returns whether any are left. */
async function advance(ledger: Ledger, db: Database): Promise<boolean> {
  const noted = await readMetaValue(db, ENCRYPTING);
  if (noted === undefined) return false;
  let { profile, step = STEPS.length, after = 0 }: UpgradeProgress = JSON.parse(noted);
  let hasMore = true;
  for (let count = 0; count < STEPS_PER_TRANSACTION; count++) {
    const run = STEPS[step];
    if (run && profile !== undefined) {
      const keys = await ledger.keyring.read(db, profile);
      if (!keys) throw damagedKeys(profile);
      const last = await run({ ledger, db, profile, keys }, after);
      [step, after] = last === undefined ? [step + 1, 0] : [step, last];
      continue;
    }
    const next = await profileAfter(db, profile);
    hasMore = next !== undefined;
    if (next === undefined) break;
    // A profile that has keys is skipped. It has already been upgraded, and new keys would make its texts unreadable.
    const isDone = (await ledger.keyring.read(db, next)) !== undefined;
    if (!isDone) await ledger.keyring.store(db, next, ledger.keyring.generate(next));
    [profile, step] = [next, isDone ? STEPS.length : 0];
  }
  await writeMetaValue(db, ENCRYPTING, JSON.stringify({ profile, step, after }));
  return hasMore;
}

/**
 * Finds the next profile by name. It looks in several tables, because a profile can have drafts and barred calls before
 * it has a head.
 */
async function profileAfter(db: Database, last = ''): Promise<string | undefined> {
  const firstIn = (table: 'ledger_heads' | 'payloads' | 'memory_drafts' | 'barred_calls') =>
    db
      .selectFrom(table)
      .select(({ fn }) => fn.min<string | null>('profile').as('profile'))
      .where('profile', '>', last);
  const firsts = firstIn('ledger_heads')
    .unionAll(firstIn('payloads'))
    .unionAll(firstIn('memory_drafts'))
    .unionAll(firstIn('barred_calls'));
  const row = await db
    .selectFrom(firsts.as('firsts'))
    .select(({ fn }) => fn.min<string | null>('profile').as('profile'))
    .executeTakeFirst();
  return row?.profile ?? undefined;
}

const SIGNATURE_BYTES = 64;

/**
 * Verifies a head of an older format. It held its checkpoint's signature before format 10, and an HMAC from then until
 * format 14.
 */
function wasGenuine(head: Tables['ledger_heads'], { secret }: ProfileKeys, storeKeys: Keys): boolean {
  const { profile, size, signed_at: signedAt } = head;
  const [frontier, seal] = [bytesIn(head.frontier), bytesIn(head.signature)];
  if (seal.length !== SIGNATURE_BYTES || new Date(signedAt).toJSON() === null)
    return seal.equals(hmac(keyFor(secret, 'seal'), `head ${size} ${signedAt} ${frontier.toString('hex')}`));
  return seal.toString('hex') === signCheckpoint(storeKeys, profile, new Frontier(size, frontier), signedAt).signature;
}
