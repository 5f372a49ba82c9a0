import * as z from 'zod';
import {
  type Config,
  DocketError,
  nameSchema,
  operationFactory,
  type Page,
  pageQueryShape,
  pageSchema,
  periodShape,
  type RunOperation,
} from '../base/index.ts';
import { findPacketRow, type ProfileSpending, profileSpendingSchema, spendingByProfile } from '../context/index.ts';
import { findDocument } from '../documents/index.ts';
import { damageShape, type Ledger, markingDamage, storedAttachments, type View } from '../ledger/index.ts';
import { blockNamed, blockTarget, resolveItem } from '../memory/index.ts';
import { findSession } from '../sessions/index.ts';
import { withResumptions } from './copies.ts';
import { type Erasure, type ErasureScope, erase, erasureSchema, wholeProfile } from './erase.ts';
import {
  type AppliedErasures,
  appliedErasuresSchema,
  applyErasures,
  type ErasureRecord,
  erasureRecordOf,
  erasureRecordSchema,
} from './erasure-record.ts';
import { type Fact, factsWithSources, sourcedFactSchema } from './fact-sources.ts';
import { type Forgotten, forget, forgottenSchema } from './forget.ts';
import { type Impact, impactOf, impactSchema, resolveMessage } from './impact.ts';
import { type Revocation, revocationSchema, revoke } from './revoke.ts';
import { type Stats, statsOf, statsSchema } from './stats.ts';

interface Services {
  config: Config;
  ledger: Ledger;
  /** Expands the start of a run's id. Runs belong to a higher layer, so the core supplies this. */
  resolveRunId(view: View, prefix: string): Promise<string>;
}

const operation = operationFactory<Services>();

const dryRun = z.boolean().default(false);
const erasableSchema = z.enum(['message', 'session', 'item', 'block', 'document', 'packet', 'run', 'profile']);
export type Erasable = z.infer<typeof erasableSchema>;

async function scopeOf(
  view: View,
  { config, resolveRunId }: Services,
  kind: Erasable,
  id: string,
): Promise<ErasureScope> {
  switch (kind) {
    case 'message': {
      const subject = await resolveMessage(view, id);
      return { subject, select: { message: (other) => other === subject } };
    }
    case 'session': {
      const subject = (await findSession(view, id)).id;
      return { subject, select: { session: (other) => other === subject } };
    }
    case 'document': {
      const subject = (await findDocument(view, id)).id;
      return { subject, select: { document: (other) => other === subject } };
    }
    case 'packet': {
      const subject = (await findPacketRow(view, id)).id;
      return { subject, select: { packet: (other) => other.id === subject } };
    }
    case 'run': {
      const subject = await resolveRunId(view, id);
      // A run's packets contain its prompt, and their calls contain its outputs, so the packets are erased too.
      const chain = await withResumptions(view, [subject]);
      const packets = new Set(
        (await storedAttachments(view)).flatMap((run) => (chain.has(run.owner) ? run.packets : [])),
      );
      return { subject, select: { run: ({ owner }) => owner === subject, packet: (other) => packets.has(other.id) } };
    }
    case 'profile':
      if (id.normalize('NFC') === view.profile) return wholeProfile(view);
      throw new DocketError('forbidden', `This caller's profile is "${view.profile}", not "${id}"`, {
        hint: 'Name it with --profile too.',
      });
    default: {
      const subject =
        kind === 'block' ? blockTarget(blockNamed(id, config).name) : await resolveItem(view, id, { proposed: true });
      return { subject, select: { target: ({ target }) => target === subject } };
    }
  }
}

const eraseOne = operation({
  name: 'lineage.erase',
  summary: 'Erases something permanently, together with the summaries, packets and packs that contained it.',
  role: 'owner',
  input: z.strictObject({ kind: erasableSchema, id: nameSchema, dryRun }),
  output: erasureSchema,
  handle: (services, caller, { kind, id, dryRun }) =>
    erase(services, caller, (view) => scopeOf(view, services, kind, id), dryRun),
});

const erasures = operation({
  name: 'lineage.erasures',
  summary: "Returns the record of the profile's erasures, to apply after a restore. It holds no erased text.",
  role: 'owner',
  readOnly: true,
  input: z.strictObject({}),
  output: erasureRecordSchema,
  handle: ({ ledger }, { profile }) => ledger.read(profile, erasureRecordOf),
});

const applyRecord = operation({
  name: 'lineage.applyErasures',
  summary: 'Erases everything that an erasure record lists and the profile still has. Use it after restoring a backup.',
  role: 'owner',
  input: z.strictObject({ record: erasureRecordSchema, dryRun }),
  output: appliedErasuresSchema,
  handle: (services, caller, { record, dryRun }) => applyErasures(services, caller, record, dryRun),
});

const impact = operation({
  name: 'lineage.impact',
  summary:
    'Lists the packets that contained a file, a document, an item, a commit or a secret, and the memory written after them.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({
    target: z.string().min(1, 'must not be empty').max(4096),
    limit: pageQueryShape.limit
      .unwrap()
      .optional()
      .describe('The maximum number of packets to return. Defaults to all'),
    cursor: pageQueryShape.cursor,
    ...damageShape,
  }),
  output: impactSchema,
  handle: ({ ledger }, { profile }, { target, ...page }) =>
    ledger.read(profile, (view) => impactOf(markingDamage(view, page), target, page)),
});

const revokeItem = operation({
  name: 'memory.revoke',
  summary: 'Rolls back an item, and everything that was derived from it.',
  role: 'owner',
  input: z.strictObject({ id: nameSchema, dryRun, expectPlan: nameSchema.optional() }),
  output: revocationSchema,
  handle: ({ ledger, config }, caller, request) => ledger.write(caller, (journal) => revoke(journal, config, request)),
});

const forgetAbout = operation({
  name: 'memory.forget',
  summary:
    'Finds the facts and messages about something. An owner erases them; an agent hides them, if the user asked.',
  role: 'agent',
  input: z.strictObject({ about: z.string().max(500), dryRun }),
  output: forgottenSchema,
  handle: forget,
});

const facts = operation({
  name: 'lineage.facts',
  summary: 'Lists the archival items, each with its earlier versions and the messages that it came from.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({ ...pageQueryShape, ...damageShape }),
  output: pageSchema(sourcedFactSchema),
  handle: ({ ledger }, { profile }, page) =>
    ledger.read(profile, (view) => factsWithSources(markingDamage(view, page), page)),
});

const stats = operation({
  name: 'lineage.stats',
  summary: 'Returns daily figures, tokens and cost by model, and the most used sources.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({ ...periodShape, ...damageShape }),
  output: statsSchema,
  handle: ({ ledger, config }, caller, period) =>
    ledger.read(caller.profile, (view) => statsOf(markingDamage(view, period), config, caller, period)),
});

const spending = operation({
  name: 'lineage.spending',
  summary: 'Returns tokens and cost for each profile that the caller can access, highest cost first.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({
    since: periodShape.since.describe('Counts from the start of this day, in UTC'),
    limit: pageQueryShape.limit,
  }),
  output: z.array(profileSpendingSchema),
  handle: ({ ledger }, { profile, key }, { since = 0, limit }) =>
    ledger.store.read((db) => spendingByProfile(db, { profile, prefix: key ? key.prefix : '' }, since, limit)),
});

/** Traces where data came from and where it went, reports usage, and erases data. */
export interface LineageApi {
  /**
   * Returns tokens and cost for each profile, highest cost first. For a caller without an API key, it covers every
   * profile in the store. The default period is all time, and `limit` defaults to 50.
   *
   * @example
   * const profiles = await client.lineage.spending({ since: '2025-01-01' });
   */
  spending(options?: z.input<typeof spending.input>): Promise<ProfileSpending[]>;
  /**
   * Lists the facts that are stored about the profile's user, most recently written first. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.lineage.facts();
   * for (const { content, earlier, messages } of items) console.log(content, earlier, messages);
   */
  facts(page?: z.input<typeof facts.input>): Promise<Page<Fact>>;
  /**
   * Finds the packets that contained a target, and the calls and commits that followed. The target is a path, a
   * document's name or id, the id of an item, a commit or a message, or a secret's fingerprint. By default it returns
   * all such packets.
   *
   * @example
   * const { packets } = await client.lineage.impact('src/cookie.ts');
   */
  impact(target: string, page?: Omit<z.input<typeof impact.input>, 'target'>): Promise<Impact>;
  /**
   * Erases something permanently, with everything that contained it. With `dryRun`, it only reports what would be
   * erased.
   *
   * @example
   * const { id } = await client.sessions.get('last');
   * console.log(await client.lineage.erase('session', id, { dryRun: true }));
   * await client.lineage.erase('session', id);
   */
  erase(kind: Erasable, id: string, options?: { dryRun?: boolean }): Promise<Erasure>;
  /**
   * Returns the record of every erasure so far. Store it separately from the backups.
   *
   * @example
   * import { writeFile } from 'node:fs/promises';
   *
   * await writeFile('erasures.json', JSON.stringify(await client.lineage.erasures()));
   */
  erasures(): Promise<ErasureRecord>;
  /**
   * Repeats the erasures in a record, after a restored backup has brought the data back. Applying a record twice is
   * safe. With `dryRun`, it only reports what would be erased.
   *
   * @example
   * import { readFile } from 'node:fs/promises';
   *
   * await client.lineage.applyErasures(JSON.parse(await readFile('erasures.json', 'utf8')));
   */
  applyErasures(record: ErasureRecord, options?: { dryRun?: boolean }): Promise<AppliedErasures>;
  /**
   * Returns daily figures, tokens and cost by model, and the most used sources. The default period is all time.
   *
   * @example
   * const stats = await client.lineage.stats({ since: '2025-01-01' });
   */
  stats(period?: z.input<typeof stats.input>): Promise<Stats>;
}

/** The method of `client.memory` that withdraws an item together with what was derived from it. */
export interface RevocationApi {
  /**
   * Rolls back an item and everything derived from it, in a commit that can itself be rolled back. With `dryRun`, it
   * only returns the plan.
   *
   * @example
   * const [wrong] = await client.memory.search('lives in Porto');
   * if (wrong) await client.memory.revoke(wrong.id);
   */
  revoke(item: string, options?: { dryRun?: boolean; expectPlan?: string }): Promise<Revocation>;
}

/** The method of `client.memory` that forgets a topic. */
export interface ForgettingApi {
  /**
   * Forgets the items and messages that contain all the significant words of `about`. For an owner they are erased,
   * which cannot be undone. For an agent they are hidden from recall by a commit, and only if the user has just asked
   * for that. With `dryRun`, it only lists the matches.
   *
   * @example
   * const { matches } = await client.memory.forget({ about: 'Porto', dryRun: true });
   */
  forget(request: { about: string; dryRun?: boolean }): Promise<Forgotten>;
}

export const forgettingApi = (run: RunOperation<Services>): ForgettingApi => ({
  forget: (request) => run(forgetAbout, request),
});

export const lineageApi = (run: RunOperation<Services>): LineageApi => ({
  impact: (target, page) => run(impact, { ...page, target }),
  erase: (kind, id, options) => run(eraseOne, { ...options, kind, id }),
  facts: (page = {}) => run(facts, page),
  spending: (options = {}) => run(spending, options),
  erasures: () => run(erasures, {}),
  applyErasures: (record, options) => run(applyRecord, { ...options, record }),
  stats: (period = {}) => run(stats, period),
});

export const revocationApi = (run: RunOperation<Services>): RevocationApi => ({
  revoke: (id, options) => run(revokeItem, { ...options, id }),
});

export const LINEAGE_OPERATIONS = [
  eraseOne,
  erasures,
  applyRecord,
  impact,
  facts,
  revokeItem,
  forgetAbout,
  stats,
  spending,
];
