import { DocketError, plural, sum } from '../../../base/index.ts';
import { writeExport } from '../../../export/index.ts';
import { DAMAGE_HINT } from '../../../ledger/index.ts';
import { withClient } from '../client.ts';
import { type GlobalOptions, print } from '../output.ts';

export async function exportProfile(options: GlobalOptions, given: string): Promise<void> {
  const result = await withClient(options, ({ lineage }) => writeExport(lineage.export, given));
  print(options, result, ({ profile, counts, folder }) => [
    `Exported ${plural(sum(Object.values(counts), Number), 'record')} of "${profile}" to ${folder}. Its README.md describes the files.`,
  ]);
  if (result.fault)
    throw new DocketError('storage_error', `The export may not be what Docket recorded. ${result.fault.message}`, {
      hint: DAMAGE_HINT,
    });
}
