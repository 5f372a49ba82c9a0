import { randomBytes, timingSafeEqual } from 'node:crypto';
import * as z from 'zod';
import {
  type Caller,
  DocketError,
  HOUR,
  hmac,
  isoTime,
  nameSchema,
  newId,
  roleSchema,
  sha256,
  shortId,
  timeSchema,
  validate,
} from '../base/index.ts';
import type { Journal, Ledger } from '../ledger/index.ts';
import { insertRows, resolveId, type Tables } from '../store/index.ts';

export type KeyRow = Tables['api_keys'];

export const newKeySchema = z.strictObject({
  role: roleSchema,
  name: nameSchema.optional().describe('The actor on the ledger; by default the role and the start of the id'),
  prefix: nameSchema.optional().describe('Makes it a service key, for every profile whose name starts so'),
  expiresAt: timeSchema.optional(),
});

export const keySchema = z.object({
  id: z.string(),
  name: z.string(),
  role: roleSchema,
  profile: z.string(),
  prefix: z.string().nullable(),
  status: z.enum(['active', 'expired', 'revoked']),
  createdAt: z.string(),
  expiresAt: z.string().nullable(),
});
export type ApiKey = z.infer<typeof keySchema>;

export const SIGN_IN_LIFETIME = 12 * HOUR;

export function describeKey(row: KeyRow, now: number): ApiKey {
  const { id, name, role, profile, prefix, expires_at: expiresAt } = row;
  const status = row.revoked_at !== null ? 'revoked' : expiresAt !== null && expiresAt <= now ? 'expired' : 'active';
  return {
    id,
    name,
    role,
    profile,
    prefix,
    status,
    createdAt: isoTime(row.created_at),
    expiresAt: expiresAt === null ? null : isoTime(expiresAt),
  };
}

export async function createKey(
  journal: Journal,
  { role, name, prefix, expiresAt }: z.output<typeof newKeySchema>,
  forSignIn = false,
): Promise<ApiKey & { key: string }> {
  const { db, profile, caller, now } = journal;
  if (caller.key && (prefix !== undefined || role === 'auditor'))
    throw new DocketError('forbidden', 'Only the operator makes keys that reach beyond one profile');
  if (expiresAt !== undefined && expiresAt <= now)
    throw new DocketError('invalid_input', 'The key would have expired already');
  const id = newId();
  const key = `docket_${id}_${randomBytes(24).toString('hex')}`;
  const reach = prefix?.normalize('NFC') ?? (role === 'auditor' ? '' : null);
  const row: KeyRow = {
    profile,
    id,
    role,
    seq: journal.append({
      type: 'key.created',
      subject: id,
      details: { role, prefix: reach, expiresAt: expiresAt === undefined ? null : isoTime(expiresAt) },
    }),
    hash: sha256(key),
    name: name ?? `${role}-${shortId(id)}`,
    prefix: reach,
    for_sign_in: Number(forSignIn),
    created_at: now,
    expires_at: expiresAt ?? null,
    revoked_at: null,
  };
  await insertRows(db, 'api_keys', [row]);
  return { ...describeKey(row, now), key };
}

/** A key's holder neither sees nor revokes the operator's keys that happen to be recorded under the same profile. */
export function keysOf({ db, profile }: Pick<Journal, 'db' | 'profile'>, { key }: Caller) {
  const all = db.selectFrom('api_keys').selectAll().where('profile', '=', profile);
  return key && key.role !== 'auditor' ? all.where('prefix', 'is', null) : all;
}

export async function revokeKey(journal: Journal, prefix: string): Promise<ApiKey> {
  const { db, caller, now } = journal;
  const row = await keysOf(journal, caller)
    .where('id', '=', await resolveId(journal, 'api_keys', prefix, 'key'))
    .executeTakeFirst();
  if (!row) throw new DocketError('not_found', `There is no key ${prefix} in this profile`);
  if (row.revoked_at === null) {
    journal.append({ type: 'key.revoked', subject: row.id });
    await db.updateTable('api_keys').set({ revoked_at: now }).where('id', '=', row.id).execute();
  }
  return describeKey({ ...row, revoked_at: now }, now);
}

const unauthorized = (why: string) =>
  new DocketError('unauthorized', why, { hint: 'Send Authorization: Bearer KEY. `docket keys create` makes a key.' });

const isSame = (a: string, b: string): boolean =>
  a.length === b.length && timingSafeEqual(Buffer.from(a), Buffer.from(b));

/** Read afresh for every request, so that a revocation holds at once on every replica. */
async function activeKey({ store, clock }: Ledger, id: string, isGenuine: (row: KeyRow) => boolean): Promise<KeyRow> {
  const row = await store.query((db) => db.selectFrom('api_keys').selectAll().where('id', '=', id).executeTakeFirst());
  if (!row || !isGenuine(row)) throw unauthorized('The key is unknown');
  const { status } = describeKey(row, clock());
  if (status !== 'active') throw unauthorized(`The key is ${status}`);
  return row;
}

const idIn = (key: string): string => /^docket_([0-9a-f]{24})_/.exec(key)?.[1] ?? '';

export async function authenticate(ledger: Ledger, key: string | undefined): Promise<KeyRow> {
  if (!key) throw unauthorized('The request has no key');
  return activeKey(ledger, idIn(key), (row) => !row.for_sign_in && isSame(row.hash, sha256(key)));
}

const sealed = ({ keys }: Ledger, claim: string): string => `${claim}.${hmac(keys.cookieKey, claim).toString('hex')}`;

/** Gives a ticket for a cookie. It names the key without holding it, and any replica can check it. */
export async function signIn(ledger: Ledger, key: string): Promise<{ row: KeyRow; ticket: string }> {
  const row = await activeKey(ledger, idIn(key), ({ hash }) => isSame(hash, sha256(key)));
  if (row.for_sign_in) {
    const spent = await ledger.store.write(row.profile, (db) =>
      db
        .updateTable('api_keys')
        .set({ hash: '' })
        .where('id', '=', row.id)
        .where('hash', '=', row.hash)
        .executeTakeFirstOrThrow(),
    );
    if (spent.numUpdatedRows === 0n) throw unauthorized('The link has been used');
  }
  return { row, ticket: sealed(ledger, `${row.id}.${Math.floor(ledger.clock()) + SIGN_IN_LIFETIME}`) };
}

export async function authenticateTicket(ledger: Ledger, ticket: string): Promise<KeyRow> {
  const [, id = '', until = ''] = /^([0-9a-f]{24})\.(\d{1,16})\.[0-9a-f]{64}$/.exec(ticket) ?? [];
  if (!id || !isSame(ticket, sealed(ledger, `${id}.${until}`)) || Number(until) <= ledger.clock())
    throw unauthorized('The sign-in has expired');
  return activeKey(ledger, id, () => true);
}

/** `named` is the profile that the request names, which a key with a prefix needs. */
export function callerOf(
  { id, name, role, profile: own, prefix }: KeyRow,
  named: string | undefined,
  request: Pick<Caller, 'requestId' | 'surface' | 'metadata'>,
): Caller {
  const profile = named === undefined ? own : validate(nameSchema, named, { what: 'profile' }).normalize('NFC');
  if (named === undefined && prefix)
    throw new DocketError('invalid_input', 'A service key must name a profile', {
      hint: `Send Docket-Profile: ${prefix}NAME`,
    });
  if (prefix === null ? profile !== own : !profile.startsWith(prefix))
    throw new DocketError('forbidden', `The key does not serve the profile "${profile}"`);
  return {
    ...request,
    profile,
    role,
    actor: name,
    sessionId: null,
    remote: role === 'agent',
    key: { id, role, prefix },
    metadata: { ...request.metadata, keyId: id },
  };
}
