import { DocketError, plural, sum } from '../../../base/index.ts';
import { writeExport } from '../../../export/index.ts';
import { DAMAGE_HINT } from '../../../ledger/index.ts';
import { withClient } from '../client.ts';
import { type GlobalOptions, print } from '../output.ts';

export async function exportProfile(options: GlobalOptions, given: string): Promise<void> {
  const { result, fault } = await withClient(options, async ({ lineage, ledger }) => ({
    result: await writeExport(lineage.export, given),
    fault: (await ledger.verify()).fault,
  }));
  print(options, result, ({ profile, counts, folder }) => [
    `Exported ${plural(sum(Object.values(counts), Number), 'record')} of "${profile}" to ${folder}. Its README.md describes the files.`,
  ]);
  // The export is still written, since it may be the way to rescue a damaged store.
  if (fault)
    throw new DocketError('storage_error', `The export may not be what Docket recorded. ${fault.message}`, {
      hint: DAMAGE_HINT,
    });
}
