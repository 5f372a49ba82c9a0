import * as z from 'zod';
import { type Caller, DocketError, isoTime, operationFactory, type RunOperation } from '../base/index.ts';
import { verifyLedger } from '../ledger/index.ts';
import type { WorkflowServices } from '../workflows/index.ts';
import { PARTS, type PartName, type ProfileExportLine } from './parts.ts';
import { recordReaders } from './records.ts';

const operation = operationFactory<WorkflowServices>();

const lineOf = (line: ProfileExportLine): string => `${JSON.stringify(line)}\n`;

async function* linesOf(services: WorkflowServices, caller: Caller): AsyncGenerator<string> {
  const readers = recordReaders(services, caller);
  const counts = {} as Record<PartName, number>;
  for (const part of Object.keys(PARTS) as PartName[]) {
    counts[part] = 0;
    for await (const record of readers[part]()) {
      counts[part]++;
      yield lineOf({ part, record });
    }
  }
  const exportedAt = isoTime(services.ledger.clock());
  // Damage is reported and not thrown, because an export may be the only way to rescue a damaged store.
  const { fault } = await verifyLedger(services.ledger, caller.profile, { onThisThread: true });
  yield lineOf({ part: 'end', record: { profile: caller.profile, exportedAt, counts, fault } });
}

const exportProfile = operation({
  name: 'lineage.export',
  summary: 'Exports everything stored about the profile as JSON Lines. The last line reports any damage in `fault`.',
  role: 'owner',
  readOnly: true,
  input: z.strictObject({}),
  output: z.custom<AsyncIterable<string>>(),
  async handle(services, caller) {
    if (caller.remote)
      throw new DocketError('forbidden', 'An export holds localOnly content, so a remote caller cannot have it');
    await services.ledger.write(caller, async (journal) => {
      if (journal.nextSeq === 1) throw new DocketError('not_found', `There is no profile "${caller.profile}"`);
      // An auditor's export gets no entry here, because it has already been recorded on the ledger as a read.
      if (caller.role !== 'auditor') journal.append({ type: 'profile.exported', subject: caller.profile });
    });
    return linesOf(services, caller);
  },
});

const planSchema = z.object({
  parts: z.array(z.object({ name: z.string(), description: z.string(), records: z.int() })),
});
export type ExportPlan = z.infer<typeof planSchema>;

const plan = operation({
  name: 'lineage.exportPlan',
  summary: 'Counts the records that an export would contain, without returning them.',
  role: 'owner',
  readOnly: true,
  input: z.strictObject({}),
  output: planSchema,
  async handle(services, caller) {
    const readers = recordReaders(services, caller);
    const parts: ExportPlan['parts'] = [];
    for (const [name, description] of Object.entries(PARTS)) {
      let records = 0;
      for await (const _ of readers[name as PartName]()) records++;
      parts.push({ name, description, records });
    }
    return { parts };
  },
});

/** The methods of `client.lineage` that export a whole profile. */
export interface ExportApi {
  /**
   * Counts the records that an export would contain. It reads them all, so it takes about as long as the export.
   *
   * @example
   * const { parts } = await client.lineage.exportPlan();
   */
  exportPlan(): Promise<ExportPlan>;
  /**
   * Exports everything stored about the profile, as lines of JSON that include their line breaks. The last line has the
   * part `end`. Its record's `fault` is null if the profile verifies, and otherwise describes the damage.
   *
   * @example
   * import { writeFile } from 'node:fs/promises';
   *
   * await writeFile('profile.jsonl', await client.lineage.export());
   */
  export(): Promise<AsyncIterable<string>>;
}

export const exportApi = (run: RunOperation<WorkflowServices>): ExportApi => ({
  export: () => run(exportProfile, {}),
  exportPlan: () => run(plan, {}),
});

export const EXPORT_OPERATIONS = [exportProfile, plan];
