// Reading a text that was tampered with is normally an error. A list that is shown to a person can mark the text as
// damaged instead, so that the other rows stay readable.
import * as z from 'zod';
import { DocketError } from '../base/index.ts';
import type { ValuesInRows } from '../store/index.ts';
import { DAMAGED } from './damage.ts';
import type { LedgerEntry } from './entry.ts';
import { type PayloadRef, Payloads } from './payloads.ts';
import type { View } from './view.ts';

export const damageShape = {
  markDamaged: z.boolean().optional().describe(`Gives "${DAMAGED}" for a text that was changed, instead of failing`),
};

/**
 * The field in which a page of ledger entries lists the damaged ones. They are listed separately, because a damaged
 * entry has no readable fields from which to build a row.
 */
export const damagedEntriesShape = {
  damagedEntries: z
    .array(z.int())
    .optional()
    .describe(
      'With markDamaged: the numbers of the ledger entries whose records were left out because they are damaged',
    ),
};

export type WithDamagedEntries<Result> = Result & { damagedEntries?: number[] | undefined };

/** Separates the intact entries from the placeholders that `readEntries` returns for damaged ones. */
export function separateDamaged(entries: readonly LedgerEntry[]): WithDamagedEntries<{ intact: LedgerEntry[] }> {
  const damagedEntries = entries.flatMap(({ type, seq }) => (type === DAMAGED ? seq : []));
  return {
    intact: entries.filter(({ type }) => type !== DAMAGED),
    ...(damagedEntries.length > 0 && { damagedEntries }),
  };
}

function marked(error: unknown): string {
  if (error instanceof DocketError && error.code === 'storage_error') return DAMAGED;
  throw error;
}

class MarkingPayloads extends Payloads {
  override async get(ids: Iterable<number> | ValuesInRows): Promise<(id: number) => string> {
    const textOf = await super.get(ids);
    return (id) => {
      try {
        return textOf(id);
      } catch (error) {
        return marked(error);
      }
    };
  }

  override committed(reference: PayloadRef): Promise<string> {
    return super.committed(reference).catch(marked);
  }
}

/** Returns a view that reads a changed text as `DAMAGED`, if the input asks for that. It is only for reading. */
export const markingDamage = (view: View, { markDamaged }: { markDamaged?: boolean | undefined }): View =>
  markDamaged ? { ...view, payloads: new MarkingPayloads(view) } : view;

export const marksDamage = ({ payloads }: View): boolean => payloads instanceof MarkingPayloads;
