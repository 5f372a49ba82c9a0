import * as z from 'zod';
import { hmac, isoTime, type Level, levelSchema, newId, operationTypeSchema, SECOND } from '../base/index.ts';
import { type Journal, type View, verifiedRows } from '../ledger/index.ts';
import { resolveId, type Tables } from '../store/index.ts';
import { type ActionIntent, operationsOf, rankOf, toolOf } from './assess.ts';

type GrantRow = Tables['grants'];

const OPERATIONS: readonly string[] = operationTypeSchema.options;

export const newGrantSchema = z.strictObject({
  scope: z
    .string()
    .refine(
      (scope) =>
        /^tool:(\*|[\w.-]{1,128})$/.test(scope) || (scope.startsWith('op:') && OPERATIONS.includes(scope.slice(3))),
      `must be tool:NAME, tool:* or op:TYPE, where TYPE is one of ${OPERATIONS.join(', ')}`,
    ),
  level: levelSchema
    .extract(['confirm', 'confirm_sensitive', 'verify'])
    .default('confirm')
    .describe('The highest level that the grant covers'),
  seconds: z.int().positive().max(31_536_000).default(300),
  uses: z.int().positive().max(1_000_000_000).default(1),
  secret: z.string().min(8, 'must have at least 8 characters').max(1000).optional(),
  passphrase: z.string().max(1000).optional().describe('Needed for the level verify'),
});

export const grantSchema = z.object({
  id: z.string(),
  scope: z.string(),
  level: levelSchema,
  status: z.enum(['active', 'used', 'expired', 'revoked']),
  usesLeft: z.int(),
  hasSecret: z.boolean(),
  createdAt: z.string(),
  expiresAt: z.string(),
});
export type Grant = z.infer<typeof grantSchema>;

export const grantsOf = ({ db, profile }: View) => db.selectFrom('grants').selectAll().where('profile', '=', profile);

export const describeGrant = (row: GrantRow): Grant => ({
  id: row.id,
  scope: row.scope,
  level: row.level,
  status: row.status,
  usesLeft: row.uses_left,
  hasSecret: row.secret_hash !== null,
  createdAt: isoTime(row.created_at),
  expiresAt: isoTime(row.expires_at),
});

const hashSecret = ({ profileServices }: View, id: string, secret: string): string =>
  hmac(profileServices.sealKey, `grant ${id} ${secret}`).toString('hex');

export async function createGrant(
  journal: Journal,
  { scope, level, seconds, uses, secret }: z.output<typeof newGrantSchema>,
): Promise<Grant> {
  const { profile, now } = journal;
  const id = newId();
  const row: GrantRow = {
    profile,
    id,
    seq: journal.append({
      type: 'grant.created',
      subject: id,
      details: { scope, level, seconds, uses, hasSecret: secret !== undefined },
    }),
    scope,
    level,
    status: 'active',
    uses_left: uses,
    secret_hash: secret === undefined ? null : hashSecret(journal, id, secret),
    created_at: now,
    expires_at: now + seconds * SECOND,
  };
  await journal.rows.insert('grants', [row]);
  return describeGrant(row);
}

async function updateGrant(
  journal: Journal,
  row: GrantRow,
  event: string,
  fields: Partial<GrantRow>,
): Promise<GrantRow> {
  const changed = { ...row, ...fields };
  journal.append({
    type: `grant.${event}`,
    subject: row.id,
    details: { usesLeft: changed.uses_left, expiresAt: isoTime(row.expires_at) },
  });
  await journal.rows.update('grants', { id: row.id }, fields);
  return changed;
}

/**
 * Marks overdue grants as expired, and returns the active ones, oldest first. An expiry is recorded when it is first
 * noticed.
 */
export async function expireGrants(journal: Journal): Promise<GrantRow[]> {
  const rows = await grantsOf(journal).where('status', '=', 'active').orderBy('seq').execute();
  for (const row of journal.caller.role === 'auditor' ? [] : rows)
    if (row.expires_at <= journal.now) await updateGrant(journal, row, 'expired', { status: 'expired' });
  return rows.filter((row) => row.expires_at > journal.now);
}

/**
 * Spends one use of a matching grant, and returns its id. The journal is the profile's only writer, so no use is
 * counted twice.
 */
export async function useGrant(
  journal: Journal,
  intent: ActionIntent,
  level: Level,
  secret: string | undefined,
): Promise<string | undefined> {
  const tool = toolOf(intent);
  const scopes = [...operationsOf(intent).map((type) => `op:${type}`), ...(tool ? [`tool:${tool}`, 'tool:*'] : [])];
  const [grant] = (await expireGrants(journal))
    .filter((row) => scopes.includes(row.scope) && rankOf(row.level) >= rankOf(level))
    .filter((row) => row.secret_hash === null || row.secret_hash === hashSecret(journal, row.id, secret ?? ''))
    .sort((a, b) => rankOf(a.level) - rankOf(b.level));
  if (!grant) return undefined;
  await verifiedRows(journal, 'grants');
  await updateGrant(journal, grant, 'used', {
    uses_left: grant.uses_left - 1,
    status: grant.uses_left > 1 ? 'active' : 'used',
  });
  return grant.id;
}

export async function revokeGrant(journal: Journal, prefix: string): Promise<Grant> {
  await expireGrants(journal);
  const row = await grantsOf(journal)
    .where('id', '=', await resolveId(journal, 'grants', prefix, 'grant'))
    .executeTakeFirstOrThrow();
  return describeGrant(
    row.status === 'active' ? await updateGrant(journal, row, 'revoked', { status: 'revoked' }) : row,
  );
}
