import { post } from '../api/request.ts';
import type { Erasable, Erasure } from '../api/types.ts';
import { plural } from '../ui/format.ts';

export const erase = (kind: Erasable, id: string, { dryRun = false } = {}) =>
  post<Erasure>('/erasures', { kind, id, dryRun });

/** Describes what an erasure deletes, such as "2 messages". The list is empty if it deletes nothing. */
export function describeErased({ sessions, messages, items, documents, packets, runs, packs }: Erasure): string[] {
  const counts = {
    session: sessions,
    message: messages,
    'memory item': items.length,
    document: documents.length,
    packet: packets,
    run: runs,
    'context pack': packs.length,
  };
  return Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? plural(count, noun) : []));
}

export const ErasurePlan = ({ plan }: { plan: Erasure }) => (
  <>
    <p>
      {describeErased(plan).length > 0
        ? `This erases ${describeErased(plan).join(', ')}.`
        : 'Nothing is left to erase.'}
    </p>
    {plan.shared > 0 && (
      <p>The text of {plan.shared} of them is kept, because another message or item has the same text.</p>
    )}
    {plan.held > 0 && (
      <p>{plural(plan.held, 'packet')} of other profiles will stay until their legal hold is lifted.</p>
    )}
  </>
);

export const PermanentWarning = () => (
  <p className="callout warning">This cannot be undone. The ledger will show only that something was erased.</p>
);
