// A packet's references name what it held, such as `file:PATH` or `memory:ID`, and are stored as keyed hashes. Each can have
// an indexed row in `packet_references`. But a packet may have hundreds, and the index would put each on a different page.
// So those of a large packet are packed into one row of `packet_reference_lists`, and a lookup reads those rows too.
//
// Links to other packets are always indexed, because lineage follows them one step at a time.
import type { SelectQueryBuilder } from 'kysely';
import { sha256 } from '../base/index.ts';
import type { Journal, ProfileServices, View } from '../ledger/index.ts';
import { bytesIn, containsBytes, selectIn, type Tables } from '../store/index.ts';

/** A packet's references are packed into one row if there are more than this. */
const MAX_INDEXED = 8;
const HASH_BYTES = 8;
const ROWS_PER_PAGE = 2000;

/** The database searches the rows for up to this many references. For more, it is faster to read every row once. */
const MAX_SEARCHED_IN_SQL = 8;

/** Builds a reference from a message's text, for a message that a client has sent and that has no id yet. */
export const textReference = (text: string): string => `text:${sha256(text)}`;

const isLink = (reference: string): boolean => reference.startsWith('packet:');

const hashOf = ({ hashTerm }: ProfileServices, reference: string): number => hashTerm(`\0${reference}`);

function pack(hashes: readonly number[]): Buffer {
  const bytes = Buffer.alloc(hashes.length * HASH_BYTES);
  for (const [at, hash] of hashes.entries()) bytes.writeDoubleBE(hash, at * HASH_BYTES);
  return bytes;
}

/** Stores the references of the packet that the ledger entry `seq` records. */
export async function recordReferences(journal: Journal, seq: number, references: readonly string[]): Promise<void> {
  const { profile, profileServices, rows } = journal;
  const [indexed, listed] = [new Set<number>(), new Set<number>()];
  for (const reference of references)
    (references.length <= MAX_INDEXED || isLink(reference) ? indexed : listed).add(hashOf(profileServices, reference));
  await rows.insert(
    'packet_references',
    [...indexed].map((target) => ({ profile, target, seq })),
  );
  if (listed.size > 0) await rows.insert('packet_reference_lists', [{ profile, seq, targets: pack([...listed]) }]);
}

export async function eraseReferences({ rows }: Journal, seqs: readonly number[]): Promise<void> {
  await rows.delete('packet_references', { seq: seqs });
  await rows.delete('packet_reference_lists', { seq: seqs });
}

type Reader = Pick<View, 'db' | 'profile' | 'profileServices'>;

/** A query for the entry numbers of some packets. */
type PacketSeqs = SelectQueryBuilder<Tables, 'packets', { seq: number }>;

type OnMatch = (seq: number, hash: number) => void;

async function searchIndex(
  { db, profile }: Reader,
  hashes: number[],
  withinPackets: PacketSeqs | undefined,
  onMatch: OnMatch,
) {
  const own = db.selectFrom('packet_references').select(['seq', 'target']).where('profile', '=', profile);
  const rows = withinPackets ? own.where('seq', 'in', withinPackets) : own;
  for (const { seq, target } of await selectIn(hashes, (batch) => rows.where('target', 'in', batch).execute()))
    onMatch(seq, target);
}

async function searchLists(
  { db, profile }: Reader,
  hashes: number[],
  withinPackets: PacketSeqs | undefined,
  onMatch: OnMatch,
) {
  if (hashes.length === 0) return;
  let rows = db.selectFrom('packet_reference_lists').select(['seq', 'targets']).where('profile', '=', profile);
  if (withinPackets) rows = rows.where('seq', 'in', withinPackets);
  if (hashes.length <= MAX_SEARCHED_IN_SQL)
    rows = rows.where(({ or }) => or(hashes.map((hash) => containsBytes(db, 'targets', pack([hash])))));
  const wanted = new Set(hashes);
  for (let after: number | undefined = 0; after !== undefined; ) {
    const page: { seq: number; targets: Buffer }[] = await rows
      .where('seq', '>', after)
      .orderBy('seq')
      .limit(ROWS_PER_PAGE)
      .execute();
    for (const { seq, targets } of page) {
      const bytes = bytesIn(targets);
      for (let at = 0; at + HASH_BYTES <= bytes.length; at += HASH_BYTES) {
        const hash = bytes.readDoubleBE(at);
        if (wanted.has(hash)) onMatch(seq, hash);
      }
    }
    after = page[ROWS_PER_PAGE - 1]?.seq;
  }
}

/** Finds the packets that held any of the references, and the references that any of the packets held. */
async function search(view: Reader, references: readonly string[], withinPackets?: PacketSeqs) {
  const byHash = new Map(references.map((reference) => [hashOf(view.profileServices, reference), reference]));
  const found = { seqs: new Set<number>(), references: new Set<string>() };
  const onMatch: OnMatch = (seq, hash) => {
    found.seqs.add(seq);
    found.references.add(byHash.get(hash) ?? '');
  };
  const listed = [...byHash].flatMap(([hash, reference]) => (isLink(reference) ? [] : hash));
  await Promise.all([
    searchIndex(view, [...byHash.keys()], withinPackets, onMatch),
    searchLists(view, listed, withinPackets, onMatch),
  ]);
  return found;
}

/** Returns the entry numbers of the packets that held any of these references. */
export const packetsHolding = async (view: Reader, references: readonly string[]): Promise<Set<number>> =>
  (await search(view, references)).seqs;

/** Returns those of the references that at least one of these packets held. */
export const referencesHeld = async (
  view: Reader,
  references: readonly string[],
  withinPackets: PacketSeqs,
): Promise<Set<string>> => (await search(view, references, withinPackets)).references;
