// When the provider stores the history, a tool result arrives without its call. The session cannot always show what the
// call read, since a retry may land in another session and `metadataOnly` stores no arguments. Calls that read a
// restricted path are therefore recorded by id.
import type { Ledger, View } from '../../ledger/index.ts';
import { selectIn } from '../../store/index.ts';
import { keyedHash } from './conversations.ts';

export async function recordRestrictedCall(ledger: Ledger, profile: string, id: string): Promise<void> {
  await ledger.writeDerived(profile, ({ rows, profileServices }) =>
    rows.insertMissing('barred_calls', [{ profile, call_hash: keyedHash(profileServices, 'call', id) }]),
  );
}

export async function restrictedAmong(
  { db, profile, profileServices }: View,
  ids: readonly string[],
): Promise<string[]> {
  const idOf = new Map(ids.map((id) => [keyedHash(profileServices, 'call', id), id]));
  const rows = await selectIn([...idOf.keys()], (hashes) =>
    db
      .selectFrom('barred_calls')
      .select('call_hash')
      .where('profile', '=', profile)
      .where('call_hash', 'in', hashes)
      .execute(),
  );
  return rows.flatMap(({ call_hash }) => idOf.get(call_hash) ?? []);
}
