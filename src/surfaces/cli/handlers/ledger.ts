import { pipeline } from 'node:stream/promises';
import { DocketError, plural, readDocument, shortId, validate } from '../../../base/index.ts';
import { type Checkpoint, checkpointSchema, fingerprintOf, type LedgerVerdict } from '../../../ledger/index.ts';
import { type AllProfilesOptions, printForProfiles } from '../all-profiles.ts';
import { inEveryProfile, storeSelectionOf, withClient } from '../client.ts';
import {
  type GlobalOptions,
  type PageOptions,
  type PeriodOptions,
  printPage,
  printStatus,
  toJson,
  toSeconds,
} from '../output.ts';

export async function listEntries(options: PageOptions & { type?: string }): Promise<void> {
  const { type, limit, cursor } = options;
  const page = await withClient(options, ({ ledger }) => ledger.list({ type, limit, cursor }));
  printPage(options, page, ['SEQ', 'AT', 'TYPE', 'SUBJECT', 'ACTOR', 'DETAILS'], (entry) => [
    String(entry.seq),
    toSeconds(entry.at),
    entry.type,
    /^[0-9a-f]{24}$/.test(entry.subject) ? shortId(entry.subject) : entry.subject,
    entry.caller.actor,
    Object.entries(entry.details)
      .flatMap(([name, value]) => (value === null ? [] : `${name}=${value}`))
      .join(' '),
  ]);
}

export async function verifyLedger(
  options: AllProfilesOptions & { checkpoint?: string; incremental?: boolean },
): Promise<void> {
  if (options.allProfiles && options.checkpoint)
    throw new DocketError(
      'invalid_input',
      'A checkpoint belongs to one profile, so it cannot be used with --all-profiles',
    );
  const checkpoint = options.checkpoint === undefined ? undefined : await readCheckpoint(options.checkpoint);
  const verdicts = await printForProfiles(
    options,
    ({ ledger }) => ledger.verify({ checkpoint, incremental: options.incremental }),
    (verdict) => [
      describeVerdict(verdict, checkpoint !== undefined),
      ...(verdict.ok && !options.allProfiles
        ? [`This is the profile "${storeSelectionOf(options).profile}". --all-profiles checks every profile.`]
        : []),
    ],
  );
  if (verdicts.some(({ ok }) => !ok)) process.exitCode = 1;
  else if (verdicts.length === 0 && !process.exitCode) printStatus('The store has no profiles. Check --home.');
}

function describeVerdict({ fault, size, root, checkedAfter }: LedgerVerdict, hasCheckpoint: boolean): string {
  if (fault?.kind === 'missing') return `${fault.message}. Check --profile and --home.`;
  if (fault) return `The ledger does not verify. ${fault.message}.`;
  const extent = checkedAfter === undefined ? '' : ` after entry ${checkedAfter}`;
  const relation = hasCheckpoint ? ' and extends the checkpoint' : '';
  return `The ledger verifies${extent}${relation}: ${plural(size, 'entry', 'entries')}, root ${root}`;
}

export async function printCheckpoint(options: GlobalOptions): Promise<void> {
  const checkpoint = await withClient(options, ({ ledger }) => ledger.checkpoint());
  process.stdout.write(toJson(checkpoint));
  printStatus(`Signer: ${fingerprintOf(checkpoint.publicKey)}`);
}

export async function exportPeriod(options: PeriodOptions & AllProfilesOptions): Promise<void> {
  await (options.allProfiles ? inEveryProfile : withClient)(options, async ({ ledger }) =>
    pipeline(await ledger.export({ since: options.since, until: options.until }), process.stdout, { end: false }),
  );
}

async function readCheckpoint(path: string): Promise<Checkpoint> {
  const { value, origin } = await readDocument(path);
  return validate(checkpointSchema, value, origin);
}
