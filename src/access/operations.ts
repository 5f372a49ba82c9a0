import * as z from 'zod';
import {
  type Config,
  isoTime,
  nameSchema,
  operationFactory,
  type Page,
  pageQueryShape,
  pageSchema,
  type RunOperation,
  roleSchema,
  toPage,
} from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import { listProfiles } from '../ledger/index.ts';
import { newestFirst } from '../store/index.ts';
import { projectsOf } from './admission.ts';
import { type ApiKey, createKey, describeKey, keySchema, keysOf, newKeySchema, revokeKey } from './api-keys.ts';

interface Services {
  config: Config;
  ledger: Ledger;
}

const operation = operationFactory<Services>();

const create = operation({
  name: 'keys.create',
  summary: 'Creates an API key. The key itself is returned only this once.',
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
  summary: 'Lists the profiles that the caller can access, sorted by name.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({
    startingWith: nameSchema.optional(),
    limit: pageQueryShape.limit,
    cursor: nameSchema.nullish(),
  }),
  output: pageSchema(profileSchema),
  async handle({ ledger }, { key, profile }, { startingWith, limit, cursor }) {
    const prefixes = [key?.prefix, startingWith].flatMap((prefix) => prefix || []);
    const name = key?.prefix === null ? profile : undefined;
    const rows = await ledger.store.read((db) => listProfiles(db, { prefixes, name, after: cursor, limit: limit + 1 }));
    const items = rows
      .slice(0, limit)
      .map((row) => ({ name: row.profile, entries: row.size, updatedAt: isoTime(row.signed_at) }));
    return { items, nextCursor: rows.length > limit ? (items.at(-1)?.name ?? null) : null };
  },
});

const whoami = operation({
  name: 'caller.describe',
  summary: 'Describes the caller, and what the server allows it to do.',
  role: 'agent',
  readOnly: true,
  unaudited: true,
  input: z.strictObject({}),
  output: z.object({
    profile: z.string(),
    role: roleSchema,
    actor: z.string(),
    prefix: z.string().nullable().describe('The profile prefix of a service key. Null for other callers'),
    projects: z.array(z.string()),
    tools: z.boolean().describe('Whether the caller may write files and run commands'),
    erase: z.boolean().describe('Whether the caller may erase data'),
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

/** Manages the API keys with which HTTP and MCP clients authenticate. */
export interface KeysApi {
  /**
   * Creates an API key. Only its hash is stored, so `key` cannot be retrieved later. By default the key works for this
   * profile only, and never expires.
   *
   * @example
   * const { key } = await client.keys.create({ role: 'agent', name: 'support-bot' });
   */
  create(input: z.input<typeof newKeySchema>): Promise<ApiKey & { key: string }>;
  /**
   * Lists the profile's API keys, newest first. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.keys.list();
   */
  list(page?: z.input<typeof list.input>): Promise<Page<ApiKey>>;
  /**
   * Revokes an API key, at once and on every replica.
   *
   * @example
   * const { id } = await client.keys.create({ role: 'agent', name: 'trial' });
   * await client.keys.revoke(id);
   */
  revoke(id: string): Promise<ApiKey>;
}

/** Lists the profiles in the store. */
export interface ProfilesApi {
  /**
   * Lists the profiles that the caller can access, sorted by name. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.profiles.list({ startingWith: 'customer-' });
   */
  list(filter?: z.input<typeof profiles.input>): Promise<Page<ProfileSummary>>;
}

export const keysApi = (run: RunOperation<Services>): KeysApi => ({
  create: (input) => run(create, input),
  list: (page = {}) => run(list, page),
  revoke: (id) => run(revoke, { id }),
});

export const profilesApi = (run: RunOperation<Services>): ProfilesApi => ({
  list: (filter = {}) => run(profiles, filter),
});

export const ACCESS_OPERATIONS = [create, list, revoke, profiles, whoami];
