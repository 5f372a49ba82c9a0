import { sql } from 'kysely';
import * as z from 'zod';
import { type Caller, type Config, compareText, DAY, groupBy, increment, isoDate, sum } from '../base/index.ts';
import {
  budgetStateSchema,
  budgetStatesOf,
  budgetsFor,
  modelSpendingSchema,
  readManifestUnlessDamaged,
  shownPathOf,
  spendingByModel,
  spendingSchema,
  sumSpending,
  totalOf,
} from '../context/index.ts';
import type { View } from '../ledger/index.ts';
import { messagesOf, readMessages, sourceName } from '../sessions/index.ts';

const figuresSchema = z.object({
  packets: z.int(),
  tokens: z.int(),
  redactions: z.int().describe('Secrets that were masked'),
  wouldMask: z.int().describe("Secrets that were sent unmasked, in the gateway's observe mode"),
  withheld: z
    .int()
    .describe('Tool results, lines and diffs of forbidden and localOnly files that were kept from a model'),
  wouldWithhold: z.int().describe('The same kinds of content, where observe mode let them through'),
  packs: z.int(),
  packBytes: z.int(),
});
type Figures = z.infer<typeof figuresSchema>;

export const statsSchema = z.object({
  totals: figuresSchema.extend(spendingSchema.shape),
  days: z
    .array(figuresSchema.extend({ ...spendingSchema.shape, date: z.string() }))
    .describe('Figures for each day in UTC, oldest first. Days without activity are omitted'),
  models: z.array(modelSpendingSchema).describe('Tokens and cost by day and model, oldest first'),
  budgets: z
    .array(budgetStateSchema)
    .describe("The current state of the budgets for this profile and for the caller's key"),
  observed: z
    .array(z.object({ taskType: z.string(), calls: z.int() }))
    .describe('The task types that still send raw prompts'),
  sources: z
    .array(z.object({ source: z.string(), uses: z.int() }))
    .describe("The most used sources in the period's latest packets and messages"),
  withheldFiles: z
    .array(z.object({ path: z.string().nullable(), reason: z.string(), wentOut: z.boolean(), packets: z.int() }))
    .describe(
      "The forbidden and localOnly files in the period's latest 200 requests that contained any. `wentOut` is true in observe mode",
    ),
  damagedPackets: z.int().optional().describe('With markDamaged: how many packets `sources` leaves out as damaged'),
});
export type Stats = z.infer<typeof statsSchema>;

const ZERO_FIGURES: Figures = {
  packets: 0,
  tokens: 0,
  redactions: 0,
  wouldMask: 0,
  withheld: 0,
  wouldWithhold: 0,
  packs: 0,
  packBytes: 0,
};
const MAX_SOURCES = 10;
// Only the latest packets and messages are counted, because their sources are in payloads that must be read one by one.
const PACKETS_TO_READ = 200;
const MESSAGES_TO_READ = 2000;

const day = sql<number>`created_at / ${sql.lit(DAY)}`.as('day');
const withheldIf = (observed: 0 | 1) => totalOf(`case when observed = ${observed} then withheld else 0 end`);
const count = sql<number>`count(*)`;

/** Computes a profile's usage and spending figures for a period. */
export async function statsOf(
  view: View,
  config: Config,
  caller: Caller,
  { since = 0, until = Number.MAX_SAFE_INTEGER }: { since?: number | undefined; until?: number | undefined },
): Promise<Stats> {
  const { db, profile } = view;
  const inPeriod = sql<boolean>`profile = ${profile} and created_at >= ${since} and created_at < ${until}`;
  const packets = db.selectFrom('packets').where(inPeriod);
  const calls = db.selectFrom('model_calls').where(inPeriod);
  const observed = await calls
    .select(['task_type as taskType', count.as('calls')])
    .where('observed', '=', 1)
    .groupBy('task_type')
    .execute();
  const rows = [
    ...(await calls
      .select([day, totalOf('would_mask').as('wouldMask')])
      .select([withheldIf(0).as('withheld'), withheldIf(1).as('wouldWithhold')])
      .groupBy('day')
      .execute()),
    ...(await packets
      .select([day, count.as('packets'), totalOf('tokens').as('tokens'), totalOf('redactions').as('redactions')])
      .groupBy('day')
      .execute()),
    ...(await db
      .selectFrom('packs')
      .where(inPeriod)
      .select([day, count.as('packs'), totalOf('bytes').as('packBytes')])
      .groupBy('day')
      .execute()),
  ];
  const byDay = new Map<number, Figures>();
  for (const { day, ...figures } of rows) byDay.set(day, { ...(byDay.get(day) ?? ZERO_FIGURES), ...figures });
  const models = await spendingByModel(view, inPeriod);
  const modelsByDate = groupBy(models, ({ date }) => date);
  const days = [...byDay]
    .sort(([a], [b]) => a - b)
    .map(([day, figures]) => ({ date: isoDate(day * DAY), ...figures }))
    .map((figures) => ({ ...figures, ...sumSpending(modelsByDate.get(figures.date) ?? []) }));
  const totals = { ...ZERO_FIGURES, ...sumSpending(models) };
  for (const name of figuresSchema.keyof().options) totals[name] = sum(days, (figures) => figures[name]);

  const uses = new Map<string, number>();
  const counted = new Set<string>();
  let damagedPackets = 0;
  for (const { id } of await packets
    .select('id')
    .where('hash', 'is not', null)
    .orderBy('seq', 'desc')
    .limit(PACKETS_TO_READ)
    .execute()) {
    const manifest = await readManifestUnlessDamaged(view, id);
    if (!manifest) damagedPackets++;
    const { items = [] } = manifest ?? {};
    for (const name of new Set(
      items.flatMap((item) => shownPathOf(item) ?? (item.kind === 'memory' ? `memory ${item.id}` : [])),
    ))
      increment(uses, name);
    counted.add(id);
  }
  const cited = await messagesOf(view)
    .where(inPeriod)
    .where('extras_id', 'is not', null)
    .orderBy('id', 'desc')
    .limit(MESSAGES_TO_READ)
    .execute();
  for (const { usedSources } of await readMessages(view, cited)) {
    if (usedSources.some((source) => source.type === 'packet' && counted.has(source.id))) continue;
    for (const name of new Set(usedSources.filter(({ type }) => type !== 'packet').map(sourceName)))
      increment(uses, name);
  }
  const withholding = await packets
    .select('id')
    .where('hash', 'is not', null)
    .where('id', 'in', calls.select('packet_id').where('withheld', '>', 0))
    .orderBy('seq', 'desc')
    .limit(PACKETS_TO_READ)
    .execute();
  const sources = [...uses].sort(([a, x], [b, y]) => y - x || compareText(a, b)).slice(0, MAX_SOURCES);
  return {
    ...(damagedPackets > 0 && { damagedPackets }),
    totals,
    days,
    models,
    budgets: await budgetStatesOf(view, caller, budgetsFor(config, caller)),
    observed: observed.sort((a, b) => compareText(a.taskType, b.taskType)),
    sources: sources.map(([source, uses]) => ({ source, uses })),
    withheldFiles: await withheldFilesOf(
      view,
      withholding.map(({ id }) => id),
    ),
  };
}

async function withheldFilesOf(view: View, packetIds: readonly string[]): Promise<Stats['withheldFiles']> {
  const packets = new Map<string, number>();
  for (const id of packetIds) {
    const { wouldWithhold, withheld = wouldWithhold ?? [] } =
      (await readManifestUnlessDamaged(view, id))?.receipt ?? {};
    const files = withheld.map(({ path, reason }) =>
      JSON.stringify({ path, reason, wentOut: wouldWithhold !== undefined }),
    );
    for (const file of new Set(files)) increment(packets, file);
  }
  return [...packets]
    .sort(([a, x], [b, y]) => y - x || compareText(a, b))
    .map(([file, count]) => ({ ...JSON.parse(file), packets: count }));
}
