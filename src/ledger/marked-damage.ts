// Reading a text that was tampered with is normally an error. A list for people can mark the text instead, so that its
// other rows stay readable.
import * as z from 'zod';
import { DocketError } from '../base/index.ts';
import { DAMAGED } from './damage.ts';
import { type PayloadRef, Payloads } from './payloads.ts';
import type { View } from './view.ts';

export const damageShape = {
  markDamaged: z.boolean().optional().describe(`Gives "${DAMAGED}" for a text that was changed, instead of failing`),
};

function marked(error: unknown): string {
  if (error instanceof DocketError && error.code === 'storage_error') return DAMAGED;
  throw error;
}

class MarkingPayloads extends Payloads {
  override async get(ids: Iterable<number>): Promise<(id: number) => string> {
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
