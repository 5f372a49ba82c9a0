import type { Ledger } from '../ledger.ts';
import type { SealedTable } from '../tables.ts';
import { checkEntries } from './entries.ts';
import type { Fault } from './fault.ts';
import { checkTable } from './rows.ts';
import { checkTexts } from './texts.ts';

/** A part of a verification that needs no other part, so that any thread can run it. */
export type VerificationCheck =
  { kind: 'entries' | 'texts'; after: number; last: number } | { kind: 'table'; table: SealedTable };

export type CheckRunner = (check: VerificationCheck) => Promise<Fault | undefined>;

/** Runs one check in a transaction of its own, so that a long verification blocks nobody and uses little memory. */
export const runCheck = (ledger: Ledger, profile: string, check: VerificationCheck): Promise<Fault | undefined> =>
  ledger.read(profile, (view) => {
    if (check.kind === 'table') return checkTable(view, check.table);
    return check.kind === 'entries'
      ? checkEntries(ledger, view, check.after, check.last)
      : checkTexts(view, check.after, check.last);
  });

/** Returns the first fault that each kind of check finds. A kind's later checks are skipped once one has failed. */
export async function runChecks(
  checks: Iterator<VerificationCheck> & Iterable<VerificationCheck>,
  runners: readonly CheckRunner[],
): Promise<Partial<Record<VerificationCheck['kind'], Fault>>> {
  const faults: Partial<Record<VerificationCheck['kind'], Fault>> = {};
  const work = async (run: CheckRunner) => {
    for (const check of checks) {
      const found = faults[check.kind] ? undefined : await run(check);
      if (found && found.seq < (faults[check.kind]?.seq ?? Number.POSITIVE_INFINITY)) faults[check.kind] = found;
    }
  };
  await Promise.all(runners.map(work));
  return faults;
}
