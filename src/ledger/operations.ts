import * as z from 'zod';
import {
  DocketError,
  nameSchema,
  operationFactory,
  type Page,
  pageQueryShape,
  pageSchema,
  periodShape,
  type RunOperation,
} from '../base/index.ts';
import { type Checkpoint, checkpointSchema, signCheckpoint } from './checkpoint.ts';
import { DAMAGE_HINT } from './damage.ts';
import { AUDIT_READ, entrySchema, type LedgerEntry } from './entry.ts';
import { exportPeriod } from './export.ts';
import { readHead } from './head.ts';
import type { Ledger } from './ledger.ts';
import { damageShape } from './marked-damage.ts';
import { lastEntry, listEntries } from './read-entries.ts';
import { withPersonalFields } from './recorded-caller.ts';
import { type LedgerVerdict, verdictSchema, verifyLedger } from './verify/verify.ts';

interface Services {
  ledger: Ledger;
}

const operation = operationFactory<Services>();

const list = operation({
  name: 'ledger.list',
  summary: "Lists the profile's ledger entries, newest first.",
  role: 'system',
  readOnly: true,
  input: z.strictObject({ type: nameSchema.optional(), ...pageQueryShape, ...damageShape }),
  output: pageSchema(entrySchema),
  handle: ({ ledger }, { profile }, filter) =>
    ledger.read(profile, async (view) => {
      const { items, nextCursor } = await listEntries(view, filter);
      return { items: await Promise.all(items.map((entry) => withPersonalFields(view, entry))), nextCursor };
    }),
});

const latest = operation({
  name: 'ledger.latest',
  summary: "Returns the number of the last entry, apart from auditors' reads. Poll it to detect changes.",
  role: 'agent',
  readOnly: true,
  unaudited: true,
  input: z.strictObject({}),
  output: z.object({ seq: z.int() }),
  handle: ({ ledger }, { profile }) =>
    ledger.read(profile, async (view) => ({ seq: (await lastEntry(view, '!=', AUDIT_READ))?.seq ?? 0 })),
});

const checkpoint = operation({
  name: 'ledger.checkpoint',
  summary: "Returns the latest signed checkpoint of the profile's ledger.",
  role: 'agent',
  readOnly: true,
  input: z.strictObject({}),
  output: checkpointSchema,
  handle: ({ ledger }, { profile }) =>
    ledger.read(profile, async (view) => {
      const head = await readHead(view);
      if (head.isGenuine) return head.checkpoint() ?? signCheckpoint(ledger.keys, profile, head.frontier, view.now);
      throw new DocketError('storage_error', "The ledger's latest signature does not hold", { hint: DAMAGE_HINT });
    }),
});

const verify = operation({
  name: 'ledger.verify',
  summary: 'Checks every entry, stored text and row, and names the first entry at fault.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({
    checkpoint: checkpointSchema.optional(),
    incremental: z.boolean().optional().describe('Skips the entries and texts up to the checkpoint'),
  }),
  output: verdictSchema,
  handle: ({ ledger }, { profile }, input) => verifyLedger(ledger, profile, input),
});

const exportLines = operation({
  name: 'ledger.export',
  summary: 'Returns the entries of a period as JSON Lines that verify without a store.',
  role: 'system',
  readOnly: true,
  input: z.strictObject(periodShape),
  output: z.custom<AsyncIterable<string>>(),
  handle: async ({ ledger }, { profile }, period) => exportPeriod(ledger, profile, period),
});

/** Reads and verifies the ledger, which is the profile's signed, append-only record of everything that happened. */
export interface LedgerApi {
  /**
   * Exports the entries of a period as lines of JSON that include their line breaks. The default period is all time.
   * `verifyLedgerExport` checks the lines without a store.
   *
   * @example
   * import { writeFile } from 'node:fs/promises';
   *
   * await writeFile('ledger.jsonl', await client.ledger.export({ since: '2025-01-01' }));
   */
  export(period?: z.input<typeof exportLines.input>): Promise<AsyncIterable<string>>;
  /**
   * Lists ledger entries, newest first. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.ledger.list({ limit: 20 });
   */
  list(query?: z.input<typeof list.input>): Promise<Page<LedgerEntry>>;
  /**
   * Returns the number of the last entry, ignoring auditors' reads. Poll it to detect changes.
   *
   * @example
   * const { seq } = await client.ledger.latest();
   */
  latest(): Promise<{ seq: number }>;
  /**
   * Returns the latest signed checkpoint. Store it outside Docket, because only a saved checkpoint can show that
   * entries were removed from the end of the ledger.
   *
   * @example
   * import { writeFile } from 'node:fs/promises';
   *
   * await writeFile('checkpoint.json', JSON.stringify(await client.ledger.checkpoint()));
   */
  checkpoint(): Promise<Checkpoint>;
  /**
   * Checks the profile's entries, texts and rows. Damage is reported in `fault`, not as an error. By default everything
   * is checked; `incremental` skips the entries and texts up to `checkpoint`.
   *
   * @example
   * const { ok, fault } = await client.ledger.verify();
   * if (!ok) console.error(fault?.message);
   */
  verify(options?: { checkpoint?: Checkpoint; incremental?: boolean }): Promise<LedgerVerdict>;
}

export const ledgerApi = (run: RunOperation<Services>): LedgerApi => ({
  list: (query = {}) => run(list, query),
  export: (period = {}) => run(exportLines, period),
  latest: () => run(latest, {}),
  checkpoint: () => run(checkpoint, {}),
  verify: (options = {}) => run(verify, options),
});

export const LEDGER_OPERATIONS = [list, latest, checkpoint, verify, exportLines];
