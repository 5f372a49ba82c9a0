// A fact is an archival item. Its timeline is its earlier wordings, and the facts that it has superseded.
import * as z from 'zod';
import type { Page } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { hasValue, isConversationRecord, itemOf, itemSchema, type MemoryItem } from './model.ts';
import { listItems } from './reading.ts';
import { earlierFacts } from './retrieve.ts';
import { currentRevisions, hydrate, revisionsOf } from './revisions.ts';

export const factSchema = itemSchema.extend({
  earlier: z
    .array(itemSchema)
    .describe('The earlier wordings of the fact and the facts that it superseded, the latest first'),
});

export async function listFacts(
  view: View,
  page: { limit: number; cursor?: number | null | undefined },
): Promise<Page<z.infer<typeof factSchema>>> {
  const { items, nextCursor } = await listItems(
    view,
    { ...page, tier: 'archival' },
    (value) => !isConversationRecord(value),
  );
  const revisions = await currentRevisions(
    view,
    items.map(({ id }) => id),
  );
  const facts = [];
  for (const item of items) {
    const revision = revisions.get(item.id);
    const match = hasValue(revision) ? [{ profile: view.profile, revision, hits: [], age: 1, score: 0 }] : [];
    const superseded = (await earlierFacts(view, match)).map((fact) => itemOf(fact.revision, view.profile));
    facts.push({ ...item, earlier: [...(await earlierWordings(view, item)), ...superseded] });
  }
  return { items: facts, nextCursor };
}

/**
 * Lists an item's earlier wordings. A version that only pinned or tagged the item has no new wording, and is left out.
 */
async function earlierWordings(view: View, { id, version }: MemoryItem): Promise<MemoryItem[]> {
  if (version === 1) return [];
  const rows = await revisionsOf(view).where('target', '=', id).where('from_seq', 'is not', null).execute();
  const versions = (
    await hydrate(
      view,
      rows.sort((a, b) => b.id - a.id),
    )
  ).filter(hasValue);
  return versions
    .filter(({ value }, at) => at > 0 && value.content !== versions[at - 1]?.value.content)
    .map((revision) => itemOf(revision, view.profile));
}
