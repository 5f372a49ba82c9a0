import { sql } from 'kysely';
import * as z from 'zod';
import {
  type Config,
  isoTime,
  nameSchema,
  operationsOver,
  type Page,
  pageQueryShape,
  pageSchema,
  type Run,
  roleSchema,
  toPage,
} from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import { newestFirst } from '../store/index.ts';
import { projectsOf } from './admission.ts';
import { type ApiKey, createKey, describeKey, keySchema, keysOf, newKeySchema, revokeKey } from './api-keys.ts';

interface Services {
  config: Config;
  ledger: Ledger;
}

const operation = operationsOver<Services>();

const create = operation({
  name: 'keys.create',
  summary: 'Makes an API key. The key itself is shown only this once.',
  role: 'owner',
  input: newKeySchema,
  output: keySchema.extend({ key: z.string() }),
  handle: ({ ledger }, caller, input) => ledger.write(caller, (journal) => createKey(journal, input)),
});

const list = operation({
  name: 'keys.list',
  summary: 'Lists API keys, newest first.',
  role: 'owner',
  readOnly: true,
  input: z.strictObject(pageQueryShape),
  output: pageSchema(keySchema),
  handle: ({ ledger }, caller, page) =>
    ledger.read(caller.profile, async (view) => {
      const { items, nextCursor } = toPage(await newestFirst(keysOf(view, caller), page).execute(), page.limit);
      return { items: items.map((row) => describeKey(row, view.now)), nextCursor };
    }),
});

const revoke = operation({
  name: 'keys.revoke',
  summary: 'Revokes an API key, at once and on every replica.',
  role: 'owner',
  input: z.strictObject({ id: nameSchema }),
  output: keySchema,
  handle: ({ ledger }, caller, { id }) => ledger.write(caller, (journal) => revokeKey(journal, id)),
});

const profileSchema = z.object({ name: z.string(), entries: z.int(), updatedAt: z.string() });
export type ProfileSummary = z.infer<typeof profileSchema>;

const profiles = operation({
  name: 'profiles.list',
  summary: 'Lists the profiles that the caller can reach, by name.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({
    startingWith: nameSchema.optional(),
    limit: pageQueryShape.limit,
    cursor: nameSchema.nullish(),
  }),
  output: pageSchema(profileSchema),
  async handle({ ledger }, { key, profile }, { startingWith, limit, cursor }) {
    const rows = await ledger.store.read((db) => {
      // A profile whose head was removed is listed too, or verifying every profile would pass it over.
      const headless = db
        .selectFrom('profile_keys')
        .leftJoin('ledger_heads', 'ledger_heads.profile', 'profile_keys.profile')
        .select(['profile_keys.profile', sql.lit(0).as('size'), sql.lit(0).as('signed_at')])
        .where('ledger_heads.profile', 'is', null);
      const heads = db.selectFrom('ledger_heads').select(['profile', 'size', 'signed_at']).where('size', '>', 0);
      let query = db.selectFrom(heads.unionAll(headless).as('profiles')).selectAll();
      for (const start of [key?.prefix, startingWith])
        if (start) query = query.where(sql<boolean>`substr(profile, 1, ${sql.lit([...start].length)}) = ${start}`);
      if (key?.prefix === null) query = query.where('profile', '=', profile);
      return (cursor ? query.where('profile', '>', cursor) : query)
        .orderBy('profile')
        .limit(limit + 1)
        .execute();
    });
    const items = rows
      .slice(0, limit)
      .map((row) => ({ name: row.profile, entries: row.size, updatedAt: isoTime(row.signed_at) }));
    return { items, nextCursor: rows.length > limit ? (items.at(-1)?.name ?? null) : null };
  },
});

const whoami = operation({
  name: 'caller.describe',
  summary: 'Says who the caller is, and what the server lets it use.',
  role: 'agent',
  readOnly: true,
  unaudited: true,
  input: z.strictObject({}),
  output: z.object({
    profile: z.string(),
    role: roleSchema,
    actor: z.string(),
    prefix: z.string().nullable().describe('Set if its key serves several profiles'),
    projects: z.array(z.string()),
    tools: z.boolean().describe('Whether it may write files and run commands'),
    erase: z.boolean().describe('Whether it may erase'),
  }),
  handle: async ({ config }, { profile, role, actor, key }) => ({
    profile,
    role,
    actor,
    prefix: key?.prefix ?? null,
    projects: projectsOf(config, profile),
    tools: !key || config.server.tools,
    erase: role === 'owner' && (!key || config.server.erase !== 'operator'),
  }),
});

export interface KeysApi {
  /** Only the hash is stored, so keep `key` now. */
  create(input: z.input<typeof newKeySchema>): Promise<ApiKey & { key: string }>;
  list(page?: z.input<typeof list.input>): Promise<Page<ApiKey>>;
  revoke(id: string): Promise<ApiKey>;
}

export interface ProfilesApi {
  list(filter?: z.input<typeof profiles.input>): Promise<Page<ProfileSummary>>;
}

export const keysApi = (run: Run<Services>): KeysApi => ({
  create: (input) => run(create, input),
  list: (page = {}) => run(list, page),
  revoke: (id) => run(revoke, { id }),
});

export const profilesApi = (run: Run<Services>): ProfilesApi => ({ list: (filter = {}) => run(profiles, filter) });

export const ACCESS_OPERATIONS = [create, list, revoke, profiles, whoami];
