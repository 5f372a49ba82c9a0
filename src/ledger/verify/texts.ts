import { sql } from 'kysely';
import { hmac } from '../../base/index.ts';
import { bytesIn, type Tables } from '../../store/index.ts';
import { erasedBy, lastProfileErasure } from '../erasures.ts';
import type { View } from '../view.ts';
import { type Fault, fault } from './fault.ts';

/** The number of texts that are read at once. It is small because a text can be megabytes long. */
const TEXTS_PER_READ = 100;

const payloadsOf = ({ db, profile }: View) => db.selectFrom('payloads').where('profile', '=', profile);

/** Returns the id of the last text that was stored up to an entry. Ids and entries grow together, so a bisection finds it. */
export async function lastTextUpTo(view: View, seq: number): Promise<number> {
  let [low, high] = [0, await view.payloads.lastId()];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    const row = await payloadsOf(view).select('seq').where('id', '=', middle).executeTakeFirst();
    if (row && row.seq <= seq) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * Checks that each text with an id above `after` and up to `last` matches its commitment, or was erased by an entry.
 */
export async function checkTexts(view: View, after: number, last: number): Promise<Fault | undefined> {
  const wipe = await lastProfileErasure(view);
  const erasures = new Map<number, Set<number>>();
  const isErased = async ({ id, seq, erased_seq: by }: Tables['payloads']): Promise<boolean> => {
    if (by === null || seq < wipe) return by !== null;
    if (!erasures.has(by)) erasures.set(by, await erasedBy(view, by));
    return erasures.get(by)?.has(id) ?? false;
  };
  for (let first = after + 1; first <= last; first += TEXTS_PER_READ) {
    const ids = Array.from({ length: Math.min(TEXTS_PER_READ, last - first + 1) }, (_, at) => first + at);
    const rows = new Map((await view.payloads.rows(ids)).map((row) => [row.id, row]));
    for (const id of ids) {
      const row = rows.get(id);
      if (!row) return fault(await seqAfter(view, id), 'changed', 'holds a text that was removed');
      if (!isCommitted(row) && !(await isErased(row)))
        return fault(row.seq, 'changed', 'holds a text that was changed');
    }
  }
  const refilled = await payloadsOf(view)
    .select('seq')
    .where((row) => row.between('id', after + 1, last))
    .where('erased_seq', 'is not', null)
    .where('body', 'is not', null)
    .executeTakeFirst();
  return refilled && fault(refilled.seq, 'changed', 'holds a text in place of one that was erased');
}

/**
 * Checks a text against its commitment. Successful decryption is not enough, since someone who has the keys could
 * encrypt another text.
 */
export const isCommitted = ({ body, salt, commitment }: Tables['payloads']): boolean =>
  body !== null && salt !== null && hmac(bytesIn(salt), body).equals(bytesIn(commitment));

/**
 * Finds the number of the entry that stored a missing payload. An entry's own payload is stored after the texts that it
 * refers to, so the next payload belongs to the same entry.
 */
async function seqAfter(view: View, id: number): Promise<number> {
  return (await payloadsOf(view).select('seq').where('id', '>', id).orderBy('id').limit(1).executeTakeFirstOrThrow())
    .seq;
}

/** Lists, in order, the numbers of the entries that stored every `step`-th text. */
export async function entriesOfEveryNthText({ db, profile }: View, step: number): Promise<number[]> {
  const texts = db.selectFrom('payloads').select('seq').where('profile', '=', profile);
  const rows = await texts.where(sql<boolean>`id % ${sql.lit(step)} = 0`).execute();
  return rows
    .map(({ seq }) => seq)
    .filter(Number.isSafeInteger)
    .sort((a, b) => a - b);
}
