import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import {
  type Caller,
  DocketError,
  isoTime,
  nameSchema,
  newId,
  roleSchema,
  sha256,
  shortId,
  timeSchema,
  validate,
} from '../base/index.ts';
import type { Journal } from '../ledger/index.ts';
import { resolveId, type Tables } from '../store/index.ts';

export type KeyRow = Tables['api_keys'];

export const newKeySchema = z.strictObject({
  role: roleSchema,
  name: nameSchema
    .optional()
    .describe('The actor name that the ledger records. Defaults to the role and the start of the key id'),
  prefix: nameSchema
    .optional()
    .describe('Makes this a service key, which works for every profile whose name starts with the prefix'),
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

/** Creates an API key and stores its hash. A key with `forSignIn` works only once, for a sign-in link. */
export async function createKey(
  journal: Journal,
  { role, name, prefix, expiresAt }: z.output<typeof newKeySchema>,
  forSignIn = false,
): Promise<ApiKey & { key: string }> {
  const { profile, caller, now } = journal;
  if (caller.key && (prefix !== undefined || role === 'auditor'))
    throw new DocketError('forbidden', 'Only the operator makes keys that reach beyond one profile');
  if (expiresAt !== undefined && expiresAt <= now)
    throw new DocketError('invalid_input', 'The key would have expired already');
  const id = newId();
  const key = `docket_${id}_${randomBytes(24).toString('hex')}`;
  const profilePrefix = prefix?.normalize('NFC') ?? (role === 'auditor' ? '' : null);
  const row: KeyRow = {
    profile,
    id,
    role,
    seq: journal.append({
      type: 'key.created',
      subject: id,
      details: { role, prefix: profilePrefix, expiresAt: expiresAt === undefined ? null : isoTime(expiresAt) },
    }),
    hash: sha256(key),
    name: name ?? `${role}-${shortId(id)}`,
    prefix: profilePrefix,
    for_sign_in: Number(forSignIn),
    created_at: now,
    expires_at: expiresAt ?? null,
    revoked_at: null,
  };
  await journal.rows.insert('api_keys', [row]);
  return { ...describeKey(row, now), key };
}

/**
 * Selects the API keys that a caller may see and revoke. A caller with a key, other than an auditor, does not see the
 * operator's service keys, even if they are stored under the same profile.
 */
export function keysOf({ db, profile }: Pick<Journal, 'db' | 'profile'>, { key }: Caller) {
  const all = db.selectFrom('api_keys').selectAll().where('profile', '=', profile);
  return key && key.role !== 'auditor' ? all.where('prefix', 'is', null) : all;
}

export async function revokeKey(journal: Journal, prefix: string): Promise<ApiKey> {
  const { caller, now } = journal;
  const row = await keysOf(journal, caller)
    .where('id', '=', await resolveId(journal, 'api_keys', prefix, 'key'))
    .executeTakeFirst();
  if (!row) throw new DocketError('not_found', `There is no key ${prefix} in this profile`);
  if (row.revoked_at === null) {
    journal.append({ type: 'key.revoked', subject: row.id });
    await journal.rows.update('api_keys', { id: row.id }, { revoked_at: now });
  }
  return describeKey({ ...row, revoked_at: now }, now);
}

/**
 * Builds the caller for a request that was authenticated with an API key. `named` is the profile that the request asks
 * for, which is required for a service key.
 */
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
    key: { id, name, role, prefix },
    metadata: { ...request.metadata, keyId: id },
  };
}
