// A legal hold is in force from the ledger entry that places it until an entry lifts it. While in force, it also has a
// sealed row, so that deleting its entry from the database does not lift it.
import * as z from 'zod';
import { DocketError, newId, shortId } from '../base/index.ts';
import { type Journal, lastProfileErasure, type View, verifiedRows } from '../ledger/index.ts';
import { entriesOfType } from './entries.ts';

const PLACED = 'hold.placed';
const LIFTED = 'hold.lifted';
const DEFERRED = 'erasure.deferred';

export const holdSchema = z.object({
  id: z.string(),
  reason: z.string(),
  actor: z.string(),
  keyId: z.string().nullable().describe('The API key that placed the hold. Null if the operator placed it'),
  placedAt: z.string(),
  liftedAt: z.string().nullable(),
});
export type Hold = z.infer<typeof holdSchema>;

/** Lists every hold that the profile has had, newest first. */
export async function holdsOf(view: View): Promise<Hold[]> {
  const placed = await entriesOfType(view, PLACED);
  if (placed.length === 0) return [];
  const lifted = new Map((await entriesOfType(view, LIFTED)).map(({ subject, at }) => [subject, at]));
  const textOf = await view.payloads.get(placed.flatMap(({ payload }) => payload?.id ?? []));
  return placed.map(({ subject, payload, caller, details, at }) => ({
    id: subject,
    reason: textOf(payload?.id ?? 0).replace(`${subject} `, ''),
    actor: caller.actor,
    keyId: typeof details.keyId === 'string' ? details.keyId : null,
    placedAt: at,
    liftedAt: lifted.get(subject) ?? null,
  }));
}

export const holdInForce = async (view: View): Promise<Pick<Hold, 'id'> | undefined> =>
  (await verifiedRows(view, 'holds')).sort((a, b) => b.seq - a.seq)[0];

export async function assertNotHeld(view: View): Promise<void> {
  const hold = await holdInForce(view);
  if (!hold) return;
  throw new DocketError(
    'forbidden',
    `Nothing was erased, because the profile "${view.profile}" is under a legal hold`,
    {
      hint: `Whoever placed it, or the operator, can end it: docket holds lift ${shortId(hold.id)}`,
      details: { holdId: hold.id },
    },
  );
}

export async function placeHold(journal: Journal, reason: string): Promise<Hold> {
  const { caller, profileServices, profile, nextSeq } = journal;
  // The profile must exist, because a hold on a mistyped name would protect nothing.
  if (nextSeq === 1) throw new DocketError('not_found', `There is no profile "${profile}"`);
  const id = newId();
  // Equal texts share one payload. Adding the id makes this text unique, so erasing a message cannot erase it too.
  const payload = await journal.payloads.putOne(`${id} ${profileServices.redact(reason).text}`, nextSeq);
  const keyId = caller.key?.id ?? null;
  journal.append({ type: PLACED, subject: id, details: { keyId }, payload });
  await journal.rows.insert('holds', [{ profile, id, seq: nextSeq }]);
  const placedAt = new Date(journal.now).toISOString();
  return { id, reason: profileServices.redact(reason).text, actor: caller.actor, keyId, placedAt, liftedAt: null };
}

/**
 * Lifts a hold. Only the operator or the key that placed it may do so: any owner can erase, so a hold that any owner
 * could lift would prevent nothing. `isLast` is true if no other hold is in force.
 */
export async function liftHold(journal: Journal, prefix: string): Promise<{ hold: Hold; isLast: boolean }> {
  const holds = await holdsOf(journal);
  const [hold, other] = holds.filter(({ id }) => id.startsWith(prefix.toLowerCase()));
  if (!hold) throw new DocketError('not_found', `The profile "${journal.profile}" has no hold ${prefix}`);
  if (other)
    throw new DocketError('invalid_input', `Several holds start with ${prefix}`, { hint: 'Give more of the id.' });
  const { key } = journal.caller;
  if (key && key.id !== hold.keyId)
    throw new DocketError('forbidden', 'Only the operator, or the key that placed a hold, can lift it');
  if (hold.liftedAt) throw new DocketError('conflict', `Hold ${shortId(hold.id)} has been lifted already`);
  journal.append({ type: LIFTED, subject: hold.id });
  await journal.rows.delete('holds', { id: hold.id });
  return {
    hold: { ...hold, liftedAt: new Date(journal.now).toISOString() },
    isLast: holds.every((one) => one === hold || one.liftedAt !== null),
  };
}

/**
 * Records the packets that an erasure in the parent profile would have erased, so that they are erased when the hold is
 * lifted.
 */
export async function deferPackets(journal: Journal, ids: readonly string[]): Promise<void> {
  const known = await deferredPackets(journal);
  const packets = ids.filter((id) => !known.has(id));
  if (packets.length === 0) return;
  const payload = await journal.payloads.putOne(JSON.stringify({ seq: journal.nextSeq, packets }), journal.nextSeq);
  journal.append({ type: DEFERRED, subject: 'inherited', details: { packets: packets.length }, payload });
}

/** Returns the ids of the packets whose erasure a legal hold has deferred. */
export async function deferredPackets(view: View): Promise<Set<string>> {
  const erasedAt = await lastProfileErasure(view);
  const lists = (await entriesOfType(view, DEFERRED)).flatMap(
    ({ seq, payload }) => (seq > erasedAt && payload?.id) || [],
  );
  const textOf = await view.payloads.get(lists);
  return new Set(lists.flatMap((id) => JSON.parse(textOf(id)).packets));
}
