// An idempotency key lets a client repeat an append without storing its messages twice.
import { DocketError, instantOf } from '../base/index.ts';
import type { Journal, View } from '../ledger/index.ts';
import type { Tables } from '../store/index.ts';
import { messagesOf, readMessages } from './message-store.ts';
import type { Message, NewMessage } from './model.ts';
import type { SessionRow } from './session-store.ts';

export const hashOfKey = ({ profileServices }: View, key: string): number =>
  profileServices.hashTerm(`\0append:${key}`);

export const rowsOfKey = ({ rows }: View, session_id: string, key_hash: number) =>
  rows.find('append_keys', { session_id, key_hash });

/** Builds the row that records an append's idempotency key. */
export function keyRowOf(
  journal: Journal,
  session: SessionRow,
  key: string,
  given: readonly NewMessage[],
): Tables['append_keys'] {
  const { profile, profileServices, nextSeq: seq } = journal;
  const request = JSON.stringify(given, (field, value) =>
    field === 'createdAt' && value ? instantOf(value, 0) : value,
  );
  return {
    profile,
    session_id: session.id,
    key_hash: hashOfKey(journal, key),
    request_hash: profileServices.hashTerm(`\0request:${request}`),
    seq,
  };
}

/** Returns the messages of the earlier append that used this idempotency key, if there is one. */
export async function earlierAppend(
  journal: Journal,
  { session_id, key_hash, request_hash }: Tables['append_keys'],
): Promise<Message[] | undefined> {
  const [earlier] = await rowsOfKey(journal, session_id, key_hash);
  if (!earlier) return undefined;
  // An erasure sets the stored hash to 0, because the hash could confirm a guess at the erased text.
  if (earlier.request_hash !== request_hash && earlier.request_hash !== 0) {
    throw new DocketError('conflict', 'That idempotency key was used for other messages', {
      hint: 'Give each append a key of its own.',
    });
  }
  const rows = await messagesOf(journal).where('seq', '=', earlier.seq).execute();
  return readMessages(
    journal,
    rows.sort((a, b) => a.id - b.id),
  );
}
