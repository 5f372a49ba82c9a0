import { pipeline } from 'node:stream/promises';
import { callerFactory, DocketError, parseJsonLines, plural, validate } from '../../../base/index.ts';
import {
  type AppliedErasures,
  applyErasures,
  erasureRecordOf,
  erasureRecordSchema,
  isEmptyRecord,
  withOneScrub,
} from '../../../lineage/index.ts';
import { profileNames, withCore } from '../client.ts';
import { type ConfirmOptions, previewThenRun } from '../confirm.ts';
import { describeErasure } from '../describe-erasure.ts';
import { readFileOrStdin } from '../input.ts';
import { type GlobalOptions, printStatus } from '../output.ts';

export async function exportRecord(options: GlobalOptions): Promise<void> {
  let count = 0;
  await withCore(options, {}, async (core) => {
    const lines = async function* () {
      for (const profile of await profileNames(core)) {
        const record = await core.ledger.read(profile, erasureRecordOf);
        if (isEmptyRecord(record)) continue;
        count++;
        yield `${JSON.stringify(record)}\n`;
      }
    };
    await pipeline(lines, process.stdout, { end: false });
  });
  printStatus(`Recorded the erasures of ${plural(count, 'profile')}. Keep the record apart from your backups.`);
}

type Outcome = { profile: string } & (AppliedErasures | { refused: string });

export async function apply(options: ConfirmOptions, file: string): Promise<void> {
  const { text, name } = await readFileOrStdin(file);
  const records = parseJsonLines(text, name).map(({ line, value }) =>
    validate(erasureRecordSchema, value, { what: `${name}, line ${line}` }),
  );
  if (records.length === 0) throw new DocketError('invalid_input', `${name} lists no erasures`);
  await withCore(options, {}, (core) =>
    previewThenRun<Outcome[]>(options, 'Erase this permanently?', describe, (preview) =>
      withOneScrub(core, async (services) => {
        const outcomes: Outcome[] = [];
        for (const record of records) {
          const { profile } = record;
          const caller = callerFactory({ profile, role: 'owner', surface: 'cli' })();
          // A refusal because of a legal hold is reported and not thrown, so that it does not stop the erasures of
          // other profiles.
          const outcome = await applyErasures(services, caller, record, !preview).catch((error) => {
            if (!(error instanceof DocketError && error.details?.holdId)) throw error;
            process.exitCode = 3;
            return { refused: error.message };
          });
          outcomes.push({ profile, ...outcome });
        }
        return outcomes;
      }),
    ),
  );
}

const describe = (outcomes: Outcome[]): string[] =>
  outcomes.flatMap((outcome) => [`Profile ${outcome.profile}`, ...linesOf(outcome).map((line) => `  ${line}`)]);

function linesOf(outcome: Outcome): string[] {
  if ('refused' in outcome) return [`${outcome.refused}.`];
  if (!outcome.known) return ['This store has no such profile, or another of that name.'];
  return [...(outcome.profileErased ? ['The whole profile is erased.'] : []), ...describeErasure(outcome)];
}
