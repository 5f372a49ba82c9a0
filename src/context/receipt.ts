import { groupBy, increment, plural, sum } from '../base/index.ts';
import { findPlaceholders, type Redactor } from '../redact/index.ts';
import type { Exclusion, ItemOrigin, PacketItem, Receipt } from './packet.ts';
import type { Rendering } from './render.ts';
import type { TaskPlan } from './resolve-task.ts';
import { SECTIONS_WITHOUT_ITEMS } from './sections.ts';
import type { Cost, Selection } from './selection.ts';
import type { Candidate } from './source.ts';

const RUNNERS_UP = 25;
const EXAMPLES_PER_REASON = 10;

export function itemsOf({ shown }: Rendering, { redact }: TaskPlan): PacketItem[] {
  const bySection = new Map<string, PacketItem[]>();
  for (const [index, { part, candidate, tokens }] of shown.entries()) {
    if (!candidate || SECTIONS_WITHOUT_ITEMS.has(part.section)) continue;
    const { kind, origin = {}, score, reason } = candidate;
    const items = bySection.get(part.section) ?? [];
    bySection.set(part.section, items);
    items.push({
      kind,
      ...masked(origin, redact),
      tokens,
      score: rounded(score),
      ...signalsOf(candidate),
      reason: redact(reason).text,
      part: index,
    });
  }
  return [...bySection.values()].flatMap((items) => items.sort((a, b) => b.score - a.score));
}

export function receiptOf(
  rendering: Rendering,
  items: PacketItem[],
  selections: readonly Selection[],
  plan: TaskPlan,
): Receipt {
  const { counter, redact, task } = plan;
  const left = {
    tokens: task.maxTokens - rendering.tokens,
    items: (task.maxItems ?? Number.POSITIVE_INFINITY) - rendering.items,
  };
  const leftOut = new Map<string, number>();
  const excluded = selections.flatMap((selection) => [
    ...runnersUp(selection, left, leftOut),
    ...examplesOf(ruledOut(selection, plan), leftOut),
  ]);
  const bySection = groupBy(rendering.shown.entries(), ([, { part }]) => part.section);
  const noRoomNotes = items.length === 0 && leftOut.has('budget') ? ['The budget has no room for any match.'] : [];
  const itemParts = new Set(items.map(({ part }) => part));
  const folded = selections.find(({ section }) => section.offer.folded)?.section.offer.folded;
  const unscanned = rendering.shown.filter(({ part }) => part.replay?.metadata).length;
  return {
    tokenizer: counter.name,
    estimated: counter.margin !== undefined,
    margin: counter.margin ?? null,
    sections: [...bySection].map(([name, entries]) => ({
      name,
      tokens: sum(entries, ([, { tokens }]) => tokens),
      items: entries.filter(([index]) => itemParts.has(index)).length,
    })),
    excluded: excluded.map((exclusion) => masked(exclusion, redact)),
    leftOut: Object.fromEntries(leftOut),
    unmatched: selections.flatMap(({ section }) => section.offer.unmatched ?? []),
    redactions: redactionsIn(rendering.text),
    localOnly: selections.some(holdsLocalOnly),
    ...(unscanned > 0 && { unscanned }),
    ...(folded && { folded }),
    notes: [...new Set([...plan.notes, ...noRoomNotes, ...selections.flatMap(notesOf)])].map(
      (note) => redact(note).text,
    ),
  };
}

const notesOf = ({ chosen, section: { offer } }: Selection): string[] => [
  ...(offer.notes ?? []),
  ...[...chosen].flatMap(({ notes }) => notes ?? []),
];

const holdsLocalOnly = ({ chosen, section: { offer } }: Selection): boolean =>
  [...chosen].some(
    ({ localOnly, origin }) => localOnly || (origin?.path !== undefined && offer.isLocalOnly?.(origin.path)),
  );

function runnersUp(selection: Selection, left: Cost, leftOut: Map<string, number>): Exclusion[] {
  const listed: Exclusion[] = [];
  for (const candidate of selection.candidates) {
    if (selection.chosen.has(candidate) || selection.isCovered(candidate)) continue;
    const reason = selection.obstacleFor(candidate, left);
    increment(leftOut, reason);
    if (listed.length >= RUNNERS_UP && !candidate.named) continue;
    const size = plural(selection.sizeOf(candidate).body, 'token');
    const detail = reason === 'budget' ? `its ${size} did not fit` : 'the item limit was reached';
    listed.push({ ...exclusionOf(candidate, reason), detail });
  }
  return listed;
}

function ruledOut({ section: { offer } }: Selection, { task }: TaskPlan): Exclusion[] {
  const withheld = task.local ? [] : offer.candidates.filter(({ localOnly }) => localOnly);
  return [...(offer.excluded ?? []), ...withheld.map((candidate) => exclusionOf(candidate, 'local_only'))];
}

function examplesOf(exclusions: Exclusion[], leftOut: Map<string, number>): Exclusion[] {
  return [...groupBy(exclusions, ({ reason }) => reason)].flatMap(([reason, all]) => {
    increment(leftOut, reason, all.length);
    return all.filter(({ named }, index) => named || index < EXAMPLES_PER_REASON);
  });
}

function exclusionOf(candidate: Candidate, reason: string): Exclusion {
  const { kind, score, named, required } = candidate;
  // The name and heading are dropped. Erasing a document finds only the packets that contained it, so other packets'
  // receipts must have none of its words.
  const { name: _, heading: __, ...origin } = candidate.origin ?? {};
  const scored = { score: rounded(score), ...signalsOf(candidate) };
  return { kind, ...origin, reason, ...scored, ...((named || required) && { named: true }) };
}

function signalsOf({ signals }: Candidate): Pick<PacketItem, 'signals'> {
  if (!signals) return {};
  // Adding 0 turns -0, which JSON does not keep, into 0.
  const parts = Object.entries(signals).map(([name, part = 0]) => [name, rounded(part) + 0]);
  return { signals: Object.fromEntries(parts) };
}

/**
 * Counts the placeholders in the packet's text. Reading them from the text also counts secrets that were masked before
 * they were stored.
 */
function redactionsIn(text: string): Receipt['redactions'] {
  const bySecret = groupBy(findPlaceholders(text), ({ fingerprint }) => fingerprint);
  return [...bySecret].flatMap(([fingerprint, places]) =>
    fingerprint && places[0] ? { kind: places[0].kind, fingerprint, count: places.length } : [],
  );
}

/** Masks every string field, because a path, a symbol or a detail can hold a secret just as a body can. */
function masked<Fields extends ItemOrigin>(fields: Fields, redact: Redactor): Fields {
  const mask = (value: unknown): unknown =>
    typeof value === 'string' ? redact(value).text : Array.isArray(value) ? value.map(mask) : value;
  const result: Partial<Fields> = {};
  for (const key in fields) if (fields[key] !== undefined) result[key] = mask(fields[key]) as Fields[typeof key];
  return result as Fields;
}

const rounded = (score: number): number => (Number.isFinite(score) ? Math.round(score * 10_000) / 10_000 : 0);
