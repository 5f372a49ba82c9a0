import * as z from 'zod';
import { groupBy, nameSchema, timeSchema } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { changesOf, commitsOf } from '../commits/commit.ts';
import { confidenceSchema, contentSchema, messageSchema, namespaceSchema } from '../edits.ts';
import { type MemoryValue, metadataSchema, provenanceSchema, type Revision, snapshotOf, tierSchema } from '../model.ts';
import { hydrate, revisionsOf } from '../revisions.ts';

const valueSchema = z.strictObject({
  content: contentSchema,
  title: z.string().max(500).nullable(),
  tags: z.array(nameSchema).max(100),
  key: nameSchema.nullable(),
  tier: tierSchema.nullable(),
  namespace: namespaceSchema,
  confidence: confidenceSchema,
  pinned: z.boolean(),
  createdAt: timeSchema,
  updatedAt: timeSchema,
  expiresAt: timeSchema.nullable(),
  validFrom: timeSchema.optional(),
  validUntil: timeSchema.nullish(),
  metadata: metadataSchema.optional(),
  hides: z.array(nameSchema).optional(),
  provenance: provenanceSchema.extend({ actor: nameSchema }),
});

const itemIdSchema = z.string().regex(/^[0-9a-f]{24}$/, "must be an item's id");
const stateShape = {
  version: z
    .int()
    .positive()
    .max(2 ** 30),
  value: valueSchema.nullable(),
  supersededBy: itemIdSchema.nullable(),
};
const targetShape = {
  target: z.string().regex(/^([0-9a-f]{24}|block:[a-z][a-z0-9_]{0,39})$/, "must be an item's id or block:NAME"),
  ...stateShape,
};

export const HEADER = { type: 'docket.memory', version: 1 } as const;

/** A line of an export. */
export const lineSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal(HEADER.type), version: z.literal(1, 'is from a newer Docket') }),
  z
    .strictObject({ type: z.literal('memory'), ...targetShape, history: z.array(z.strictObject(stateShape)) })
    .refine(
      ({ target, value }) => !value || target.startsWith('block:') === (value.tier === null),
      'only items have a tier',
    ),
  z.strictObject({
    type: z.literal('quarantined'),
    message: messageSchema,
    changes: z.array(z.strictObject(targetShape)),
  }),
]);
export type ExportLine = z.output<typeof lineSchema>;

/** Converts a value for export. Unused fields are left out, so that version 0.1.0 can still import the item. */
function exported(value: MemoryValue) {
  const { validFrom, validUntil, metadata: _, ...fields } = snapshotOf(value);
  const { metadata, hides } = value;
  return {
    ...fields,
    ...(value.validFrom !== undefined && { validFrom }),
    ...(validUntil && { validUntil }),
    metadata,
    hides,
  };
}

const stateOf = ({ version = 1, value, supersededBy = null }: Pick<Revision, 'value'> & Partial<Revision>) => ({
  version,
  value: value && exported(value),
  supersededBy,
});

/** Exports every block and item with all its versions, and the commits that wait for review. */
export async function exportMemory(view: View): Promise<string> {
  const lines: unknown[] = [HEADER];
  const applied = await hydrate(
    view,
    await revisionsOf(view).where('from_seq', 'is not', null).where('erased_seq', 'is', null).orderBy('id').execute(),
  );
  for (const [target, revisions] of groupBy(applied, ({ target }) => target)) {
    const history = revisions.map(stateOf);
    lines.push({ type: 'memory', target, ...history.pop(), history });
  }
  for (const { id, message_id } of await commitsOf(view).where('status', '=', 'quarantined').orderBy('seq').execute()) {
    const message = (await view.payloads.get([message_id]))(message_id);
    const changes = (await changesOf(view, id)).map(({ target, revision }) => ({ target, ...stateOf(revision) }));
    lines.push({ type: 'quarantined', message, changes });
  }
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}
