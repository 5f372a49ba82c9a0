import { sign } from 'node:crypto';
import * as z from 'zod';
import { canonicalJson, DocketError, isoTime, tryParseJson } from '../base/index.ts';
import { checkpointSchema, hashSchema, hasValidSignature, isSignedBy, signatureSchema } from './checkpoint.ts';
import { DAMAGE_HINT } from './damage.ts';
import { withLeaves } from './entry-rows.ts';
import { readHead } from './head.ts';
import type { Ledger } from './ledger.ts';
import { Frontier, leafHash, nodeHash, subtreesCovering } from './merkle.ts';
import { readEntries } from './read-entries.ts';
import type { View } from './view.ts';

const ENTRIES_PER_PAGE = 1000;

/** The first line of a ledger export. The entries follow, one on each line. */
const headerSchema = z.strictObject({
  type: z.literal('docket.ledger'),
  version: z.literal(1),
  since: z.string().nullable(),
  until: z.string().nullable(),
  first: z.int().positive(),
  last: z.int().nonnegative(),
  before: z.array(hashSchema).describe('The roots of the complete subtrees before the first entry'),
  after: z
    .array(hashSchema)
    .describe('The roots of the complete subtrees after the last entry, up to the size of the checkpoint'),
  checkpoint: checkpointSchema,
  signature: signatureSchema.describe('The signature of the other fields, which keeps the period from being narrowed'),
});

export const isPeriodHeader = (line: string): boolean => /"type":\s*"docket\.ledger"/.test(line.slice(0, 20_000));

export interface ExportPeriod {
  since?: number | undefined;
  until?: number | undefined;
}

/**
 * Yields the lines of a ledger export, each with its line break. Entries never change, so the pages need no common
 * snapshot.
 */
export async function* exportPeriod(
  ledger: Ledger,
  profile: string,
  { since, until }: ExportPeriod,
): AsyncGenerator<string> {
  const header = await ledger.read(profile, async (view) => {
    const head = await readHead(view);
    if (!head.isGenuine)
      throw new DocketError('storage_error', "The ledger's latest signature does not hold", { hint: DAMAGE_HINT });
    const checkpoint = head.checkpoint();
    if (!checkpoint) throw new DocketError('not_found', `The profile "${profile}" has no entries`);
    const range = await view.db
      .selectFrom('ledger_entries')
      .select(({ fn }) => [fn.min<number | null>('seq').as('first'), fn.max<number | null>('seq').as('last')])
      .where('profile', '=', profile)
      .where('at', '>=', since ?? 0)
      .where('at', '<', until ?? Number.MAX_SAFE_INTEGER)
      .executeTakeFirstOrThrow();
    const [first, last] = [range.first ?? checkpoint.size + 1, range.last ?? checkpoint.size];
    const roots = (from: number, to: number) =>
      Promise.all(
        subtreesCovering(from, to).map(async ({ start, width }) =>
          (await subtreeRoot(view, start, width)).toString('hex'),
        ),
      );
    return {
      type: 'docket.ledger',
      version: 1,
      first,
      last,
      checkpoint,
      since: since === undefined ? null : isoTime(since),
      until: until === undefined ? null : isoTime(until),
      before: await roots(0, first - 1),
      after: await roots(last, checkpoint.size),
    };
  });
  const signature = sign(null, Buffer.from(canonicalJson(header)), ledger.keys.signingKey).toString('hex');
  yield `${JSON.stringify({ ...header, signature })}\n`;
  for (let from = header.first; from <= header.last; from += ENTRIES_PER_PAGE) {
    const seqs = Array.from({ length: Math.min(ENTRIES_PER_PAGE, header.last - from + 1) }, (_, at) => from + at);
    for (const entry of await ledger.read(profile, (view) => readEntries(view, seqs)))
      yield `${canonicalJson(entry)}\n`;
  }
}

/**
 * Computes the root of a complete subtree. Each left child is stored as the `peak` of its last leaf, so only the right
 * edge must be hashed.
 */
async function subtreeRoot(view: View, start: number, width: number): Promise<Buffer> {
  const entries = view.db
    .selectFrom('ledger_entries')
    .select(['leaf', 'template_id', 'seal', 'peak'])
    .where('profile', '=', view.profile);
  const row = await entries.where('seq', '=', start + Math.ceil(width / 2)).executeTakeFirstOrThrow();
  if (width > 1) return nodeHash(row.peak, await subtreeRoot(view, start + width / 2, width / 2));
  const [entry] = await withLeaves(view, [row]);
  return leafHash(entry?.leaf ?? '');
}

export interface PeriodCheck {
  problems: string[];
  publicKey: string | undefined;
  entries: number;
}

/**
 * Verifies a ledger export without a store. The exports of several profiles may follow each other, if one key signed
 * them all.
 */
export async function checkPeriod(lines: Iterable<string> | AsyncIterable<string>): Promise<PeriodCheck> {
  let header: z.infer<typeof headerSchema> | undefined;
  let tree = new Frontier();
  const graft = (roots: string[], to: number) => {
    for (const [at, { width }] of subtreesCovering(tree.size, to).entries())
      tree.append(Buffer.from(roots[at] ?? '', 'hex'), width);
  };
  const problemAtEnd = (): string | undefined => {
    if (!header) return 'The file is empty';
    if (tree.size !== header.last) return `The entries should end at ${header.last}, and end at ${tree.size}`;
    graft(header.after, header.checkpoint.size);
    return tree.root().toString('hex') === header.checkpoint.root ? undefined : 'An entry was changed';
  };
  let [number, entries] = [0, 0];
  const result = (problem?: string) => ({
    problems: problem ? [problem] : [],
    publicKey: header?.checkpoint.publicKey,
    entries,
  });
  for await (const line of lines) {
    number++;
    if (line.trim() === '') continue;
    const value = Object(tryParseJson(line.trim()));
    if (header && value.type !== 'docket.ledger') {
      if (value.seq !== tree.size + 1) return result(`Line ${number} should hold entry ${tree.size + 1}, and does not`);
      tree.append(leafHash(line.trim()));
      entries++;
      continue;
    }
    const problem = header && problemAtEnd();
    if (problem) return result(problem);
    const signer = header?.checkpoint.publicKey;
    header = headerSchema.safeParse(value).data;
    if (!header || !isSignedBy(signer ?? header.checkpoint.publicKey, header) || !hasValidSignature(header.checkpoint))
      return result('The header was changed');
    tree = new Frontier();
    graft(header.before, header.first - 1);
  }
  return result(problemAtEnd());
}
