import * as z from 'zod';
import {
  DocketError,
  nameSchema,
  operationsOver,
  type Page,
  pageQueryShape,
  pageSchema,
  periodShape,
  type Run,
} from '../base/index.ts';
import { type Checkpoint, checkpointSchema, signCheckpoint } from './checkpoint.ts';
import { entrySchema, type LedgerEntry } from './entry.ts';
import { readHead } from './head.ts';
import type { Ledger } from './ledger.ts';
import { DAMAGE_HINT } from './payloads.ts';
import { exportPeriod } from './period.ts';
import { listEntries } from './read-entries.ts';
import { type LedgerVerdict, verdictSchema, verifyLedger } from './verify.ts';

interface Services {
  ledger: Ledger;
}

const operation = operationsOver<Services>();

const list = operation({
  name: 'ledger.list',
  summary: "Lists the profile's ledger entries, newest first.",
  role: 'system',
  input: z.strictObject({ type: nameSchema.optional(), ...pageQueryShape }),
  output: pageSchema(entrySchema),
  handle: ({ ledger }, { profile }, filter) => ledger.read(profile, (view) => listEntries(view, filter)),
});

const checkpoint = operation({
  name: 'ledger.checkpoint',
  summary: "Gives the latest signed checkpoint of the profile's ledger.",
  role: 'agent',
  input: z.strictObject({}),
  output: checkpointSchema,
  handle: ({ ledger }, { profile }) =>
    ledger.read(profile, async ({ db, now }) => {
      const head = await readHead(db, ledger.keys, profile);
      if (head.isGenuine) return head.checkpoint ?? signCheckpoint(ledger.keys, profile, head.frontier, now);
      throw new DocketError('storage_error', "The ledger's latest signature does not hold", { hint: DAMAGE_HINT });
    }),
});

const verify = operation({
  name: 'ledger.verify',
  summary: 'Checks every entry and stored text, and names the first entry at fault.',
  role: 'system',
  input: z.strictObject({ checkpoint: checkpointSchema.optional() }),
  output: verdictSchema,
  handle: ({ ledger }, { profile }, input) => verifyLedger(ledger, profile, input.checkpoint),
});

const exportLines = operation({
  name: 'ledger.export',
  summary: 'Gives the entries of a period as JSON Lines that verify without a store.',
  role: 'system',
  input: z.strictObject(periodShape),
  output: z.custom<AsyncIterable<string>>(),
  handle: async ({ ledger }, { profile }, period) => exportPeriod(ledger, profile, period),
});

export interface LedgerApi {
  /** The lines, each with its line break. */
  export(period?: z.input<typeof exportLines.input>): Promise<AsyncIterable<string>>;
  /** Newest first. */
  list(query?: z.input<typeof list.input>): Promise<Page<LedgerEntry>>;
  /** Keep it elsewhere: only a saved checkpoint shows that the end of the ledger was cut off. */
  checkpoint(): Promise<Checkpoint>;
  /** A fault is a result, not an error. */
  verify(options?: { checkpoint?: Checkpoint }): Promise<LedgerVerdict>;
}

export const ledgerApi = (run: Run<Services>): LedgerApi => ({
  list: (query = {}) => run(list, query),
  export: (period = {}) => run(exportLines, period),
  checkpoint: () => run(checkpoint, {}),
  verify: (options = {}) => run(verify, options),
});
