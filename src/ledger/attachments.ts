import { groupBy, isRecord } from '../base/index.ts';
import { type Redactor, redactNamed } from '../redact/index.ts';
import { DAMAGED } from './damage.ts';
import type { Journal } from './journal.ts';
import { ERASED, type PayloadRef } from './payloads.ts';
import type { View } from './view.ts';

/**
 * The JSON documents that are attached to one run or guard decision. They are erased together, and also when one of the
 * listed packets or sessions is erased.
 */
export interface Attachments {
  owner: string;
  payloads: number[];
  packets: string[];
  sessions: string[];
  createdAt: number;
}

/**
 * Masks the secrets in every string of a value, including a string that is a secret only because of its field's name.
 */
export function maskAll<Value>(value: Value, redact: Redactor): Value {
  const visit = (inner: unknown, key = ''): unknown => {
    if (typeof inner === 'string') return redactNamed(redact, key, inner).text;
    if (Array.isArray(inner)) return inner.map((item) => visit(item));
    return isRecord(inner)
      ? Object.fromEntries(Object.entries(inner).map(([name, item]) => [redact(name).text, visit(item, name)]))
      : inner;
  };
  return visit(JSON.parse(JSON.stringify(value) ?? 'null')) as Value;
}

/** Stores a JSON document for the next ledger entry. The document must already be redacted. */
export async function attach(
  journal: Journal,
  owner: string,
  document: object,
  packets: readonly string[] = [],
): Promise<PayloadRef> {
  const { profile, caller, now, nextSeq: seq } = journal;
  // The entry's number makes the text unique, so that erasing this payload cannot remove a text that something else
  // shares.
  const payload = await journal.payloads.putOne(JSON.stringify({ seq, document }), seq);
  const row = { profile, owner, session_id: caller.sessionId, created_at: now, payload_id: null, packet_id: null };
  await journal.rows.insert('attachments', [
    { ...row, payload_id: payload.id },
    ...packets.map((id) => ({ ...row, packet_id: id })),
  ]);
  return payload;
}

interface AttachedReader<Document> {
  /** Returns the document with this payload id, or undefined if it was erased or is marked as damaged. */
  (id: number): Document | undefined;
  /** Returns the placeholder to show for a document that was erased or is damaged. */
  placeholderOf(id: number): string;
}

export async function readAttached<Document>(view: View, ids: Iterable<number>): Promise<AttachedReader<Document>> {
  const textOf = await view.payloads.get(ids);
  const read = (id: number) => {
    const json = textOf(id);
    return json === ERASED || json === DAMAGED ? undefined : JSON.parse(json).document;
  };
  return Object.assign(read, { placeholderOf: (id: number) => (textOf(id) === DAMAGED ? DAMAGED : ERASED) });
}

/** Returns the numbers of the entries that attached a document on behalf of a session, in order. */
export async function attachedInSession({ db, profile }: View, sessionId: string): Promise<number[]> {
  const ids = db
    .selectFrom('attachments')
    .select('payload_id')
    .where('profile', '=', profile)
    .where('session_id', '=', sessionId);
  const rows = await db
    .selectFrom('payloads')
    .select('seq')
    .where('profile', '=', profile)
    .where('id', 'in', ids)
    .orderBy('seq')
    .execute();
  return rows.map(({ seq }) => seq);
}

export async function storedAttachments({ db, profile }: View): Promise<Attachments[]> {
  const rows = await db.selectFrom('attachments').selectAll().where('profile', '=', profile).execute();
  return [...groupBy(rows, ({ owner }) => owner)].map(([owner, own]) => ({
    owner,
    payloads: own.flatMap((row) => row.payload_id ?? []),
    packets: own.flatMap((row) => row.packet_id ?? []),
    sessions: own.flatMap((row) => row.session_id ?? []),
    createdAt: own[0]?.created_at ?? 0,
  }));
}

/** Deletes the owners' attachment rows. The caller must erase the payloads. */
export const dropAttachments = ({ rows }: Journal, owners: readonly string[]): Promise<void> =>
  rows.delete('attachments', { owner: owners });
