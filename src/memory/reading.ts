import * as z from 'zod';
import {
  type Config,
  DocketError,
  diffLines,
  inheritedBy,
  isoTime,
  type Page,
  splitLines,
  toPage,
  trustSchema,
} from '../base/index.ts';
import { type Ledger, markingDamage, type View } from '../ledger/index.ts';
import { zoneOf } from '../sessions/index.ts';
import { seqAt } from './commits/undo.ts';
import { matcherOf, type ValueFilter } from './item-filter.ts';
import {
  blockTarget,
  hasValue,
  itemSchema,
  type LiveRevision,
  type MemoryItem,
  type MemoryValue,
  provenanceSchema,
  snapshotOf,
  snapshotSchema,
  type Tier,
  tierSchema,
} from './model.ts';
import { describeItem, readWithInherited } from './recall.ts';
import {
  currentAt,
  currentRevisions,
  hydrate,
  namespaceColumns,
  requireLive,
  resolveItem,
  revisionsOf,
} from './revisions.ts';
import { blocksIn, namespacesNamed, projectOfNamespace, tokensOf } from './settings.ts';

export const blockSchema = z.object({
  name: z.string(),
  content: z.string(),
  version: z.int().describe('The version, which is 0 until the block is first written'),
  tokens: z.int(),
  budget: z.int(),
  updatedAt: z.string().nullable(),
  provenance: provenanceSchema.nullable(),
  inherited: z
    .array(z.object({ profile: z.string(), content: z.string(), trust: trustSchema }))
    .describe('The inherited texts of the block, which come before its own text in a packet'),
});
export type MemoryBlock = z.infer<typeof blockSchema>;

export const matchSchema = itemSchema.extend({ score: z.number() });
export type MemoryMatch = z.infer<typeof matchSchema>;

export const blameSchema = z.object({
  target: z.string(),
  lines: z.array(z.object({ text: z.string(), commitId: z.string(), actor: z.string(), at: z.string() })),
  history: z.array(
    z.object({
      version: z.int(),
      commitId: z.string(),
      value: snapshotSchema.nullable(),
      supersededBy: z.string().nullable(),
    }),
  ),
});
export type Blame = z.infer<typeof blameSchema>;

const ROWS_PER_READ = 1000;

type Point = string | Date | undefined;

const seqOrNow = async (view: View, asOf: Point): Promise<number | undefined> =>
  asOf === undefined ? undefined : seqAt(view, asOf);

/** Reads all blocks. With `asOf`, it returns only the profile's own texts and no inherited ones. */
export async function readBlocks(
  ledger: Ledger,
  config: Config,
  profile: string,
  { asOf, markDamaged }: { asOf?: Point; markDamaged?: boolean | undefined },
): Promise<MemoryBlock[]> {
  const settings = blocksIn(config);
  const targets = settings.map(({ name }) => blockTarget(name));
  const read = async (view: View) => ({
    profile: view.profile,
    blocks: await currentRevisions(markingDamage(view, { markDamaged }), targets, await seqOrNow(view, asOf)),
  });
  const { own, inherited } =
    asOf === undefined
      ? await readWithInherited(ledger, config, profile, read)
      : { own: await ledger.read(profile, read), inherited: [] };
  return settings.map(({ name, budget }) => {
    const { version = 0, value } = own.blocks.get(blockTarget(name)) ?? {};
    return {
      name,
      content: value?.content ?? '',
      version,
      tokens: tokensOf(value),
      budget,
      updatedAt: value ? isoTime(value.updatedAt) : null,
      provenance: value?.provenance ?? null,
      inherited: inherited.flatMap(({ profile, blocks }) => {
        const above = blocks.get(blockTarget(name))?.value;
        return above ? { profile, content: above.content, trust: above.provenance.trust } : [];
      }),
    };
  });
}

export async function readItem(
  ledger: Ledger,
  config: Config,
  profile: string,
  prefix: string,
  asOf: Point,
): Promise<MemoryItem> {
  const read = async (view: View): Promise<MemoryItem> => {
    const id = await resolveItem(view, prefix);
    return describeItem(
      requireLive((await currentRevisions(view, [id], await seqOrNow(view, asOf))).get(id), id),
      view.profile,
      view.now,
    );
  };
  let result = ledger.read(profile, read);
  for (const parent of asOf === undefined ? inheritedBy(profile, config) : []) {
    result = result.catch((error: unknown) => {
      if (!(error instanceof DocketError && error.code === 'not_found')) throw error;
      return ledger.read(parent, read).catch(() => Promise.reject(error));
    });
  }
  return result;
}

export interface ItemFilter extends ValueFilter {
  tier?: Tier | undefined;
  namespace?: string | undefined;
  limit: number;
}

export async function listItems(
  view: View,
  filter: ItemFilter & { asOf?: Point; cursor?: number | null | undefined },
  isWanted: (value: MemoryValue) => boolean = () => true,
): Promise<Page<MemoryItem>> {
  let query = currentAt(view, await seqOrNow(view, filter.asOf)).where('repeat_hash', 'is not', null);
  // The tier is matched in the JSON, because a past revision has it in no other column.
  if (filter.tier) query = query.where('state', 'like', `%"tier":"${filter.tier}"%`);
  if (filter.namespace)
    query = query.where('namespace', 'in', namespacesNamed(filter.namespace, view.projects).flatMap(namespaceColumns));
  const accepts = matcherOf(filter, await zoneOf(view));
  const found: (LiveRevision & { seq: number })[] = [];
  // Tags and metadata are stored encrypted, so they can be compared only after the rows are read.
  for (let [before, size] = [filter.cursor, filter.limit + 1]; found.length <= filter.limit; size = ROWS_PER_READ) {
    const rows = await (before ? query.where('id', '<', before) : query).orderBy('id', 'desc').limit(size).execute();
    for (const revision of (await hydrate(view, rows)).filter(hasValue))
      if (accepts(revision.value) && isWanted(revision.value)) found.push({ ...revision, seq: revision.id });
    if (rows.length < size) break;
    before = rows.at(-1)?.id;
  }
  const { items, nextCursor } = toPage(found.slice(0, filter.limit + 1), filter.limit);
  return { items: items.map((revision) => describeItem(revision, view.profile, view.now)), nextCursor };
}

/** Counts the live items of each project, by its identity. */
export async function itemsByProject({ db, profile }: View): Promise<Map<string, number>> {
  const rows = await db
    .selectFrom('memory_revisions')
    .select(({ fn }) => ['namespace', fn.countAll<number>().as('count')])
    .where('profile', '=', profile)
    .where('live', 'in', tierSchema.options)
    // A range uses the index on both databases, and ";" is the character after ":".
    .where('namespace', '>', 'project:')
    .where('namespace', '<', 'project;')
    .groupBy('namespace')
    .execute();
  return new Map(rows.map(({ namespace, count }) => [projectOfNamespace(namespace ?? '') ?? '', Number(count)]));
}

/** Resolves a block's name, or the start of an item's id, to a target. */
export async function resolveTarget(
  view: View,
  config: Config,
  name: string,
  options?: { proposed: boolean },
): Promise<string> {
  if (name.startsWith(blockTarget(''))) return name;
  return blocksIn(config).some((block) => block.name === name) ? blockTarget(name) : resolveItem(view, name, options);
}

export async function blame(view: View, target: string): Promise<Blame> {
  const rows = await revisionsOf(view).where('target', '=', target).where('from_seq', 'is not', null).execute();
  const revisions = await hydrate(
    view,
    rows.sort((a, b) => a.id - b.id),
  );
  const linesAt = new Map<number, Blame['lines']>();
  let lines: Blame['lines'] = [];
  for (const { id, sameAs, value } of revisions) {
    // After a rollback, each line is attributed to its original author again.
    if (!value || linesAt.has(sameAs)) lines = linesAt.get(sameAs) ?? [];
    else {
      const author = {
        commitId: value.provenance.commitId,
        actor: value.provenance.actor,
        at: isoTime(value.updatedAt),
      };
      lines = await carryOver(lines, value.content, author);
    }
    linesAt.set(id, lines);
  }
  const history = revisions.map(({ version, commitId, value, supersededBy }) => ({
    version,
    commitId,
    value: value && snapshotOf(value),
    supersededBy,
  }));
  return { target, lines, history };
}

async function carryOver(
  old: Blame['lines'],
  content: string,
  author: Omit<Blame['lines'][number], 'text'>,
): Promise<Blame['lines']> {
  const hunks = await diffLines(old.map(({ text }) => `${text}\n`).join(''), content);
  const [removed, added] = [new Set<number>(), new Set<number>()];
  for (const { oldStart, newStart, lines } of hunks) {
    let [from, to] = [oldStart - 1, newStart - 1];
    for (const line of lines) {
      if (line.startsWith('-')) removed.add(from++);
      else if (line.startsWith('+')) added.add(to++);
      else [from, to] = [from + 1, to + 1];
    }
  }
  const kept = old.filter((_, at) => !removed.has(at)).values();
  return splitLines(content).map((text, at) => (added.has(at) ? undefined : kept.next().value) ?? { text, ...author });
}
