import { groupBy, isRecord } from '../base/index.ts';
import { type Redactor, redactNamed } from '../redact/index.ts';
import type { Journal } from './journal.ts';
import { ERASED, type PayloadRef } from './payloads.ts';
import type { View } from './view.ts';

/** The documents of one run or decision. They are erased together, and with any of its packets or sessions. */
export interface Attached {
  owner: string;
  payloads: number[];
  packets: string[];
  sessions: string[];
  createdAt: number;
}

/** Masks every string in a value, also one that is a secret only by its field's name. */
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

/** Stores a document that has been redacted, for the next entry. */
export async function attach(
  journal: Journal,
  owner: string,
  document: object,
  packets: readonly string[] = [],
): Promise<PayloadRef> {
  const { profile, caller, now, nextSeq: seq } = journal;
  // With its entry's number, so that nothing else has the same text and loses it when this is erased.
  const payload = await journal.payloads.putOne(JSON.stringify({ seq, document }), seq);
  const row = { profile, owner, session_id: caller.sessionId, created_at: now, payload_id: null, packet_id: null };
  await journal.rows.insert('attachments', [
    { ...row, payload_id: payload.id },
    ...packets.map((id) => ({ ...row, packet_id: id })),
  ]);
  return payload;
}

/** Gives a function that reads each, or gives undefined if it was erased. */
export async function readAttached<Document>(
  view: View,
  ids: Iterable<number>,
): Promise<(id: number) => Document | undefined> {
  const textOf = await view.payloads.get(ids);
  return (id) => {
    const json = textOf(id);
    return json === ERASED ? undefined : JSON.parse(json).document;
  };
}

export async function storedAttachments({ db, profile }: View): Promise<Attached[]> {
  const rows = await db.selectFrom('attachments').selectAll().where('profile', '=', profile).execute();
  return [...groupBy(rows, ({ owner }) => owner)].map(([owner, own]) => ({
    owner,
    payloads: own.flatMap((row) => row.payload_id ?? []),
    packets: own.flatMap((row) => row.packet_id ?? []),
    sessions: own.flatMap((row) => row.session_id ?? []),
    createdAt: own[0]?.created_at ?? 0,
  }));
}

/** The caller erases the payloads. */
export const dropAttachments = ({ rows }: Journal, owners: readonly string[]): Promise<void> =>
  rows.delete('attachments', { owner: owners });
