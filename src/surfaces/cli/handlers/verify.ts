import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { type Verification, verifyLedgerExport, verifyPack } from '../../../index.ts';
import { isLedgerExport } from '../../../packs/index.ts';
import { readFileOrStdin } from '../input.ts';
import { type GlobalOptions, print } from '../output.ts';

const TOO_LARGE_FOR_A_STRING = 500_000_000;

export async function verify(options: GlobalOptions & { key?: string }, file: string): Promise<void> {
  const result = await check(file, options.key);
  if (!result.ok) process.exitCode = 1;
  print(options, result, ({ ok, problems, signer, summary }) => [
    ok ? `Verified: ${summary}.` : 'It does not verify:',
    ...problems.map((problem) => `  ${problem}.`),
    ...(signer ? [`Signer: ${signer}`] : []),
    ...(ok && !options.key
      ? ['This shows that it is unchanged since that key signed it. To check whose key it is, add --key.']
      : []),
  ]);
}

async function check(file: string, key: string | undefined): Promise<Verification> {
  // A file that is too large for a string is verified line by line as a ledger export, because no pack gets that large.
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > TOO_LARGE_FOR_A_STRING)
    return verifyLedgerExport((await open(file)).readLines(), { key });
  const { text } = await readFileOrStdin(file);
  return isLedgerExport(text) ? verifyLedgerExport(text, { key }) : verifyPack(text, { key });
}
